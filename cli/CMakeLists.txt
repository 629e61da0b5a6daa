warplog_executable(warplog
  SOURCES arguments.cpp batch.cpp interruption.cpp main.cpp progress_line.cpp report.cpp
          proofs.cpp settings.cpp terminal_text.cpp
          repl/commands.cpp repl/completion.cpp repl/entry_splitter.cpp repl/explaining.cpp repl/line_editor.cpp
          repl/line_source.cpp repl/macros.cpp repl/repl.cpp repl/screen.cpp repl/statement.cpp repl/table.cpp
          repl/tokens.cpp repl/workspace.cpp
  PRIVATE warplog_runtime warplog_fmt CLI11::CLI11 edit::edit nlohmann_json::nlohmann_json)
