warplog_library(table_file
  SOURCES table_reader.cpp table_writer.cpp
  HEADERS table_file.hpp
  PUBLIC warplog_frontend warplog_staging
  PRIVATE warplog_interface warplog_fmt warplog_nanoarrow_ipc zlib::zlib Threads::Threads)
