warplog_tests(system GPU
  SOURCES case_file.cpp cases_test.cpp command_test.cpp database_test.cpp process.cpp random_test.cpp support.cpp
  PRIVATE warplog_oracle warplog_planner warplog_runtime nlohmann_json::nlohmann_json)
add_dependencies(system_tests warplog)
