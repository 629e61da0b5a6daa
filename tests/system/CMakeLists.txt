warplog_tests(system GPU
  SOURCES case_file.cpp cases_test.cpp command_test.cpp database_test.cpp process.cpp random_test.cpp saved_files_test.cpp
          formats_test.cpp limits_test.cpp mishaps_test.cpp support.cpp library_test.cpp listener_test.cpp
          explanations_test.cpp random_programs.cpp random_proofs_test.cpp updates_test.cpp
          repl_terminal_test.cpp repl_test.cpp tutorial_test.cpp
          drawings_test.cpp profile_test.cpp
  PRIVATE warplog_oracle warplog_planner warplog_runtime nlohmann_json::nlohmann_json)
add_dependencies(system_tests warplog)

add_library(functors MODULE functors.cpp)
set_target_properties(functors PROPERTIES CXX_VISIBILITY_PRESET default)
warplog_tests(functions SOURCES functions_test.cpp PRIVATE warplog_functions)
target_compile_definitions(functions_tests PRIVATE WARPLOG_FUNCTOR_DIRECTORY="$<TARGET_FILE_DIR:functors>")
add_dependencies(functions_tests functors)
