warplog_library(operators)
