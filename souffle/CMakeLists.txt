# Soufflé's C++ interface, as functors and drivers include it.
warplog_library(souffle_headers)
