warplog_library(exchange
  SOURCES rows.cpp tensors.cpp values.cpp
  PUBLIC warplog_interface warplog_io warplog_evaluation
  PRIVATE warplog_fmt)
