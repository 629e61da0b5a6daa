warplog_library(evaluation
  SOURCES backends.cpp demand.cpp evaluator.cpp evaluator_facts.cpp fresh_run.cpp iteration.cpp query_context.cpp
          restoration.cpp results.cpp scheduler.cpp scratch.cpp
          execution/chain_linker.cpp execution/contests.cpp execution/dense_blocks.cpp
          execution/device_chooser.cpp execution/executor.cpp
          execution/host_answers.cpp execution/launch_buffers.cpp execution/launcher.cpp execution/mail_server.cpp
          execution/responders.cpp execution/sizing.cpp execution/stratum_run.cpp execution/watchdog.cpp
          execution/attempts.cpp execution/slices.cpp execution/spilling.cpp execution/work_budget.cpp
          storage/catalog_spilling.cpp storage/range_reader.cpp storage/row_reading.cpp
          maintenance/aggregates.cpp maintenance/changes.cpp maintenance/run_changes.cpp maintenance/update.cpp
          observation/launch_recorder.cpp observation/observer.cpp observation/profiler.cpp
          observation/progress_meter.cpp observation/step_tallies.cpp observation/trace_range.cpp
          storage/catalog_removal.cpp storage/removed_rows.cpp storage/stored_relation_removal.cpp
          storage/catalog.cpp storage/catalog_statistics.cpp storage/derived_relation.cpp storage/intern_table.cpp
          storage/first_rows.cpp
          storage/key_table.cpp storage/keyed_index.cpp storage/memo.cpp storage/ordered_index.cpp storage/row_set.cpp
          storage/sorted_rows.cpp storage/stored_relation.cpp storage/symbol_keys.cpp storage/symbol_ranks.cpp
  PUBLIC warplog_interface warplog_planner warplog_symbols warplog_functions
  PRIVATE warplog_io warplog_support warplog_cpu $<TARGET_NAME_IF_EXISTS:warplog_gpu> warplog_fmt)
