warplog_library(exchange
  SOURCES arrow_export.cpp rows.cpp tensors.cpp values.cpp
  PUBLIC warplog_interface warplog_io warplog_evaluation
  PRIVATE warplog_fmt warplog_nanoarrow)
