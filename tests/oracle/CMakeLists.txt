# It links nothing of the engine's, so the two cannot share a mistake.
warplog_library(oracle SOURCES generator.cpp naive.cpp printer.cpp)
