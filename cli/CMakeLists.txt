# All but the REPL, which the `main` of generated C++ does without.
warplog_library(command
  SOURCES abbreviations.cpp arguments.cpp batch.cpp command.cpp functor_guard.cpp generation.cpp graph_flags.cpp
          inspection.cpp interruption.cpp library_entry.cpp phases.cpp progress_line.cpp proofs.cpp report.cpp report_file.cpp
          settings.cpp terminal_text.cpp
          profile/chart.cpp profile/figures.cpp profile/html.cpp profile/json.cpp profile/page.cpp profile/summary.cpp
  PUBLIC warplog_runtime warplog_standalone
  PRIVATE warplog_call_guard warplog_staging warplog_fmt CLI11::CLI11 nlohmann_json::nlohmann_json)

warplog_library(repl
  SOURCES repl/commands.cpp repl/completion.cpp repl/entry_splitter.cpp repl/explaining.cpp repl/line_editor.cpp
          repl/line_source.cpp repl/macros.cpp repl/query_clauses.cpp repl/repl.cpp repl/screen.cpp
          repl/statement.cpp repl/table.cpp repl/tokens.cpp repl/workspace.cpp
  PRIVATE warplog_command warplog_support warplog_fmt edit::edit)

warplog_executable(warplog SOURCES main.cpp PRIVATE warplog_repl warplog_command)

if(WARPLOG_HAS_MPI)
  warplog_executable(warplog-mpi SOURCES mpi/main.cpp mpi/rank_phases.cpp PRIVATE warplog_repl warplog_command warplog_cluster)
endif()
