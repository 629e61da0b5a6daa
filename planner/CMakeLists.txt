warplog_library(planner
  SOURCES choice.cpp distinct_rows.cpp division_guards.cpp early_projection.cpp encoder.cpp equivalence.cpp estimate.cpp
          identifiers.cpp independent_parts.cpp join_order.cpp layout.cpp lowering.cpp pipeline.cpp plan.cpp print.cpp
          ranges.cpp renumbering.cpp sample.cpp shortest_run.cpp sieves.cpp simplify.cpp strata.cpp update_rules.cpp
  PUBLIC warplog_frontend warplog_relational
  PRIVATE warplog_fmt)
