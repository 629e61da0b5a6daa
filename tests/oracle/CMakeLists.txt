# It links nothing of the engine's, so the two cannot share a mistake.
warplog_library(oracle
  SOURCES components.cpp functions.cpp generator.cpp iteration_generator.cpp naive.cpp printer.cpp rule_generator.cpp
          term_generator.cpp vocabulary.cpp)

warplog_tests(oracle SOURCES iteration_test.cpp PRIVATE warplog_oracle warplog_frontend)
