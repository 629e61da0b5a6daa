warplog_library(explain
  SOURCES classes.cpp conditions.cpp explainer.cpp print.cpp prover.cpp rounds.cpp spelling.cpp why_not.cpp
  PUBLIC warplog_exchange
  PRIVATE warplog_fmt)
