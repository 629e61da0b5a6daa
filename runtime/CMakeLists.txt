warplog_library(symbols
  SOURCES numerals.cpp record_table.cpp symbol_table.cpp
  HEADERS hash_index.hpp numerals.hpp record_table.hpp symbol_table.hpp
  PUBLIC warplog_frontend)

add_subdirectory(functions)
add_subdirectory(evaluation)

warplog_library(runtime
  SOURCES database.cpp fact_reader.cpp fact_writer.cpp receipt.cpp staged_file.cpp transfer.cpp version.cpp
  HEADERS database.hpp errors.hpp options.hpp receipt.hpp version.hpp
  PRIVATE warplog_evaluation warplog_frontend warplog_symbols fmt::fmt-header-only Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPLOG_VERSION="${PROJECT_VERSION}")
