# The command sets the guard.
warplog_library(call_guard HEADERS call_guard.hpp)

warplog_library(functions
  SOURCES answer_cache.cpp backtracking.cpp deep_stack.cpp host_functions.cpp lattice_table.cpp pattern.cpp souffle_tables.cpp
          user_functors.cpp
  PUBLIC warplog_souffle_headers warplog_symbols
  PRIVATE warplog_interface ffi::ffi warplog_fmt re2::re2 Threads::Threads ${CMAKE_DL_LIBS})
