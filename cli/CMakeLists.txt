warplog_executable(warplog
  SOURCES arguments.cpp batch.cpp interruption.cpp main.cpp progress_line.cpp report.cpp
  PRIVATE warplog_runtime warplog_fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
