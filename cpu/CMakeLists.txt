warplog_library(cpu
  SOURCES allocator.cpp backend.cpp control_groups.cpp loop.cpp threads.cpp tiles.cpp
  HEADERS backend.hpp control_groups.hpp
  PUBLIC warplog_relational
  PRIVATE Taskflow::Taskflow)
# The loops over lanes need unswitching and vectorising.
set_source_files_properties(loop.cpp PROPERTIES COMPILE_OPTIONS -O3)
