warplog_library(symbols SOURCES symbol_table.cpp HEADERS symbol_table.hpp)

add_subdirectory(evaluation)

warplog_library(runtime
  SOURCES database.cpp fact_reader.cpp fact_writer.cpp numerals.cpp receipt.cpp staged_file.cpp transfer.cpp version.cpp
  HEADERS database.hpp errors.hpp options.hpp receipt.hpp version.hpp
  PRIVATE warplog_evaluation warplog_frontend warplog_symbols fmt::fmt-header-only Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPLOG_VERSION="${PROJECT_VERSION}")
