warplog_library(cpu
  SOURCES allocator.cpp backend.cpp loop.cpp
  HEADERS backend.hpp
  PUBLIC warplog_relational
  PRIVATE OpenMP::OpenMP_CXX)
# The loops over lanes need unswitching and vectorising.
set_source_files_properties(loop.cpp PROPERTIES COMPILE_OPTIONS -O3)
