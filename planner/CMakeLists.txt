warplog_library(planner
  SOURCES division_guards.cpp estimate.cpp join_order.cpp layout.cpp pipeline.cpp plan.cpp print.cpp ranges.cpp
          sample.cpp simplify.cpp strata.cpp
  PUBLIC warplog_frontend warplog_relational
  PRIVATE fmt::fmt-header-only)
