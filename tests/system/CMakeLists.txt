# The linker may give the oracle these files' copies of its templates.
set(oracle_users random_proofs_test.cpp random_recursions_test.cpp random_searches_test.cpp
                 random_test.cpp updates_test.cpp)
set_source_files_properties(ending.cpp random_programs.cpp ${oracle_users} PROPERTIES COMPILE_OPTIONS -O2)

warplog_library(test_support
  SOURCES case_file.cpp ending.cpp process.cpp random_programs.cpp recursion_shapes.cpp search_shapes.cpp support.cpp
  PUBLIC warplog_oracle warplog_planner warplog_runtime warplog_fmt Catch2::Catch2)
target_compile_options(warplog_test_support PRIVATE -O0)

warplog_tests(system GPU
  SOURCES cases_test.cpp changes_test.cpp checkpoints_test.cpp iteration_test.cpp
          command_test.cpp database_test.cpp demand_test.cpp drawings_test.cpp
          explanations_test.cpp formats_test.cpp library_test.cpp limits_test.cpp listener_test.cpp mishaps_test.cpp outputs_test.cpp
          profile_test.cpp repl_terminal_test.cpp repl_test.cpp saved_files_test.cpp spilling_test.cpp
          ordered_queries_test.cpp
          functor_guard_test.cpp growth_test.cpp tutorial_test.cpp writing_limits_test.cpp ${oracle_users}
  PRIVATE warplog_test_support nlohmann_json::nlohmann_json)
add_dependencies(system_tests warplog functors)

add_library(functors MODULE functors.cpp stateful_functors.cpp)
target_link_libraries(functors PRIVATE warplog_souffle_headers)
set_target_properties(functors PROPERTIES CXX_VISIBILITY_PRESET default)
warplog_tests(functions SOURCES functions_test.cpp PRIVATE warplog_functions)
set_source_files_properties(cases_test.cpp ending.cpp functions_test.cpp functor_guard_test.cpp
  PROPERTIES COMPILE_DEFINITIONS WARPLOG_FUNCTOR_DIRECTORY="$<TARGET_FILE_DIR:functors>")
add_dependencies(functions_tests functors)
