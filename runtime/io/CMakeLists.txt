# The command writes its reports with this too.
warplog_library(staging
  SOURCES byte_writer.cpp pending_change.cpp staged_file.cpp
  HEADERS byte_writer.hpp pending_change.hpp staged_file.hpp
  PRIVATE warplog_interface warplog_fmt zlib::zlib)

warplog_library(io
  SOURCES arrow_batch.cpp arrow_numbers.cpp arrow_reader.cpp bad_fact.cpp column_guess.cpp content_order.cpp
          dictionary.cpp file_types.cpp format.cpp heading.cpp input_bytes.cpp isolated_thread.cpp json_formats.cpp
          modules.cpp parquet_format.cpp rdf_format.cpp row_splitter.cpp saved_text.cpp sqlite_connection.cpp
          sqlite_format.cpp symbol_check.cpp text_formats.cpp text_formatter.cpp text_reader.cpp text_writer.cpp
          transfer.cpp value_parser.cpp
  PUBLIC warplog_interface warplog_staging warplog_symbols
  PRIVATE warplog_fmt warplog_module_interfaces warplog_nanoarrow nlohmann_json::nlohmann_json re2::re2 sqlite::sqlite
          zlib::zlib ${CMAKE_DL_LIBS})

include(GNUInstallDirs)
set_source_files_properties(modules.cpp PROPERTIES COMPILE_DEFINITIONS "WARPLOG_LIBDIR=\"${CMAKE_INSTALL_LIBDIR}\"")
