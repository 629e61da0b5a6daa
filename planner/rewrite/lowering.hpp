#pragma once

#include <map>
#include <tuple>

#include "planner/schema.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// Turns the front end's rules into the planner's. Records get their tables. Calls, aggregates and counters become
/// requests: a rule adds its arguments to a relation, and finds an answer there when it runs again.
class Lowering {
 public:
  /// Strata that the rules need before their own are added to `earlier`.
  Lowering(Schema& schema, std::vector<Stratum>& earlier, const Tuning& tuning)
      : schema_(schema), earlier_(earlier), tuning_(tuning) {}

  /// Takes a rule of the program or of a query through every rewrite, and adds it, with its guards, to a stratum whose
  /// relations are known.
  void add_written(Rule rule, Stratum& stratum);
  /// The same for a rule that already reads equivalence relations by their classes.
  void add(Rule rule, Stratum& stratum);

 private:
  void prepare_lookups(Rule& rule, Stratum& stratum);
  void lower(Rule& rule, frontend::Construction construction);
  void lower(Rule& rule, frontend::Call call);
  void lower(Rule& rule, frontend::Aggregate aggregate, const Stratum& stratum);
  void lower_counters(Rule& rule);
  void join_lattice_values(Rule& rule, RelationId memo);

  Schema& schema_;
  std::vector<Stratum>& earlier_;
  const Tuning& tuning_;
  /// All calls of a function with as many arguments share their answers.
  std::map<std::tuple<frontend::Function, u32, Kind, std::size_t>, RelationId> calls_;
};

}  // namespace warplog::planner
