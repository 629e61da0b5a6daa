warplog_executable(warplog
  SOURCES abbreviations.cpp arguments.cpp batch.cpp functor_guard.cpp graph_flags.cpp inspection.cpp interruption.cpp
          main.cpp progress_line.cpp proofs.cpp report.cpp report_file.cpp settings.cpp terminal_text.cpp
          profile/chart.cpp profile/figures.cpp profile/html.cpp profile/json.cpp profile/page.cpp profile/summary.cpp
          repl/commands.cpp repl/completion.cpp repl/entry_splitter.cpp repl/explaining.cpp repl/line_editor.cpp
          repl/line_source.cpp repl/macros.cpp repl/repl.cpp repl/screen.cpp repl/statement.cpp repl/table.cpp
          repl/tokens.cpp repl/workspace.cpp
  PRIVATE warplog_call_guard warplog_runtime warplog_staging warplog_fmt CLI11::CLI11 edit::edit
          nlohmann_json::nlohmann_json)
