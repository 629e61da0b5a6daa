warplog_library(symbols SOURCES symbol_table.cpp HEADERS symbol_table.hpp)

add_subdirectory(evaluation)
