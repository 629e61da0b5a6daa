set(SOURCE_FILES
  parse/plain_facts.cpp
  rewrite/check_components.cpp
  rewrite/check_inlining.cpp
  rewrite/check_plans.cpp
  rewrite/check_usage.cpp
  rewrite/component_table.cpp
  rewrite/infer_declarations.cpp
  rewrite/inline_relations.cpp
  rewrite/instantiate_components.cpp
  rewrite/marks.cpp
  rewrite/unfold.cpp
  source/files.cpp
  source/original_lines.cpp
  source/preprocess.cpp
  source/run_command.cpp
  source/run_mcpp.cpp)
set(SOURCE_LIBRARIES mcpp::mcpp ${CMAKE_DL_LIBS})
