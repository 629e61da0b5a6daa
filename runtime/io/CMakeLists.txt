warplog_library(io
  SOURCES bad_fact.cpp content_order.cpp dictionary.cpp format.cpp input_bytes.cpp row_splitter.cpp saved_text.cpp
          staged_file.cpp text_formats.cpp text_formatter.cpp text_reader.cpp transfer.cpp value_parser.cpp
  PUBLIC warplog_errors warplog_symbols
  PRIVATE warplog_fmt zlib::zlib)
