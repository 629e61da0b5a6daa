warplog_library(interface)
