warplog_library(evaluation
  SOURCES backends.cpp catalog.cpp chain_linker.cpp evaluator.cpp host_answers.cpp index.cpp inquiry.cpp launch_recorder.cpp launcher.cpp
          profiler.cpp progress_meter.cpp relation.cpp responders.cpp scratch.cpp sorted_rows.cpp storage.cpp
          stratum_run.cpp symbol_ranks.cpp trace_range.cpp update.cpp watchdog.cpp
  PUBLIC warplog_interface warplog_planner warplog_symbols warplog_functions
  PRIVATE warplog_io warplog_cpu $<TARGET_NAME_IF_EXISTS:warplog_gpu> warplog_fmt)
