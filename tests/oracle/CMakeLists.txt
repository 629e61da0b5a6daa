# It links nothing of the engine's, so the two cannot share a mistake.
warplog_library(oracle
  SOURCES functions.cpp generator.cpp naive.cpp printer.cpp rule_generator.cpp term_generator.cpp vocabulary.cpp)
