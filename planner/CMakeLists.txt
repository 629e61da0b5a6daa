warplog_library(planner
  SOURCES dependencies.cpp schedule.cpp schedule_builder.cpp schema.cpp stratum.cpp
          demand/binding_passing.cpp demand/deferral.cpp demand/deferred_strata.cpp demand/factoring.cpp
          demand/magic_sets.cpp rewrite/aggregate_updates.cpp rewrite/best_first.cpp rewrite/choice.cpp rewrite/closures.cpp
          rewrite/derived_columns.cpp rewrite/division_guards.cpp rewrite/equivalence.cpp
          rewrite/folding.cpp rewrite/fused_calls.cpp
          rewrite/identifiers.cpp rewrite/independent_parts.cpp rewrite/lowering.cpp rewrite/renumbering.cpp
          rewrite/iteration.cpp rewrite/touched_groups.cpp rewrite/sequences.cpp rewrite/simplify.cpp rewrite/update_rules.cpp
          partition/pivots.cpp partition/reads.cpp partition/slicing.cpp
          stratum/chains.cpp stratum/distinct_rows.cpp stratum/early_projection.cpp stratum/encoder.cpp
          stratum/estimate.cpp stratum/feedback.cpp stratum/first_match.cpp stratum/improvements.cpp
          stratum/join_order.cpp stratum/layout.cpp
          stratum/pipeline.cpp stratum/plan.cpp stratum/products.cpp stratum/sampled_limits.cpp stratum/search.cpp
          stratum/print.cpp stratum/ranges.cpp stratum/sample.cpp stratum/shortest_run.cpp stratum/sieves.cpp
  PUBLIC warplog_frontend warplog_relational
  PRIVATE warplog_fmt)
