warplog_executable(warplog
  SOURCES profile/chart.cpp profile/figures.cpp profile/html.cpp profile/json.cpp profile/page.cpp profile/summary.cpp
          graph_flags.cpp inspection.cpp report_file.cpp
          arguments.cpp batch.cpp interruption.cpp main.cpp progress_line.cpp report.cpp
  PRIVATE warplog_runtime warplog_fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
