warplog_library(io
  SOURCES bad_fact.cpp column_guess.cpp content_order.cpp dictionary.cpp format.cpp input_bytes.cpp json_formats.cpp
          row_splitter.cpp saved_text.cpp sqlite_format.cpp staged_file.cpp text_formats.cpp text_formatter.cpp
          text_reader.cpp transfer.cpp value_parser.cpp
  PUBLIC warplog_interface warplog_symbols
  PRIVATE warplog_fmt nlohmann_json::nlohmann_json sqlite::sqlite zlib::zlib)
