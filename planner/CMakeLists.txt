warplog_library(planner
  SOURCES choice.cpp division_guards.cpp early_projection.cpp encoder.cpp equivalence.cpp estimate.cpp
          independent_parts.cpp join_order.cpp layout.cpp lowering.cpp pipeline.cpp plan.cpp print.cpp
          ranges.cpp sample.cpp simplify.cpp distinct_rows.cpp identifiers.cpp renumbering.cpp shortest_run.cpp sieves.cpp strata.cpp
  PUBLIC warplog_frontend warplog_relational
  PRIVATE warplog_fmt)
