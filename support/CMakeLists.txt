warplog_library(support)
