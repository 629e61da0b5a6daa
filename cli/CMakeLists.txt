warplog_executable(warplog
  SOURCES arguments.cpp batch.cpp interruption.cpp main.cpp report.cpp
  PRIVATE warplog_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
