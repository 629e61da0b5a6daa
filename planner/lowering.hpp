#pragma once

#include <map>
#include <tuple>

#include "planner/strata.hpp"

namespace warplog::planner {

/// Turns the front end's rules into the planner's. Records get their tables. Calls, aggregates and counters become
/// requests: a rule adds its arguments to a relation, and finds an answer there once the launch has been repeated.
class Lowering {
 public:
  explicit Lowering(Schedule& schedule) : schedule_(schedule) {}

  /// Adds the rule, with its guards, to a stratum whose relations are known.
  void add(Rule rule, Stratum& stratum);

 private:
  void lower(Rule& rule, frontend::Construction construction);
  void lower(Rule& rule, frontend::Call call);
  void lower(Rule& rule, frontend::Aggregate aggregate);
  void lower_counters(Rule& rule);
  void join_lattice_values(Rule& rule, RelationId memo);

  Schedule& schedule_;
  /// All calls of a function with as many arguments share their answers.
  std::map<std::tuple<frontend::Function, u32, Kind, std::size_t>, RelationId> calls_;
};

}  // namespace warplog::planner
