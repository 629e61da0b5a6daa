#include "planner/stratum/shortest_run.hpp"

#include <algorithm>
#include <set>

#include "planner/stratum/estimate.hpp"

namespace warplog::planner {
namespace {

/// Routes multiply, and each does the work before its forks again.
constexpr std::size_t kMostRoutes = 24;
/// Measuring the runs costs as much as a few matches.
constexpr double kLeastRun = 16;

std::set<VariableId> unbound_variables(const Atom& atom, const Bindings& bindings) {
  std::set<VariableId> variables;
  for (const Term& term : atom.terms)
    if (term.is_variable() && !bindings.has(term)) variables.insert(term.variable());
  return variables;
}

/// The places in the order, from `first` on, of the atoms that could be expanded there to the same effect.
std::vector<std::size_t> rivals_of(std::size_t first, const JoinOrder& order, const Rule& rule,
                                   const Bindings& bindings) {
  const std::set<VariableId> wanted = unbound_variables(rule.body.atoms[order[first]], bindings);
  std::vector<std::size_t> places{first};
  for (std::size_t place = first + 1; place < order.size() && !wanted.empty(); ++place) {
    const Atom& atom = rule.body.atoms[order[place]];
    if (bindings.known_columns(atom) != 0 && unbound_variables(atom, bindings) == wanted) places.push_back(place);
  }
  return places;
}

std::vector<Route> forked(const std::vector<Route>& routes, const std::vector<std::size_t>& places) {
  std::vector<Route> result;
  for (const Route& route : routes) {
    Fork fork;
    for (const std::size_t place : places) fork.atoms.push_back(route.order[place]);
    for (const std::size_t place : places) {
      Route& branch = result.emplace_back(route);
      fork.chosen = route.order[place];
      branch.forks.push_back(fork);
      std::swap(branch.order[places.front()], branch.order[place]);
    }
  }
  return result;
}

}  // namespace

std::vector<Route> routes_by_shortest_run(const Variant& variant, const JoinOrder& order, const Stratum& stratum,
                                          Statistics& statistics, const Tuning& tuning) {
  std::vector<Route> routes{{order, {}}};
  // The dead leave their runs at no fixed time.
  if (order.size() < 3 || !stratum.deletion_rules.empty() || variant.has_late_delta(order)) return routes;
  const Rule& rule = *variant.rule;
  Estimate estimate(rule, stratum, statistics, tuning, variant.corrections);
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::vector<std::size_t> rivals = rivals_of(place, order, rule, estimate.bindings());
    const double before = estimate.rows();
    estimate.join(rule.body.atoms[order[place]]);
    const bool is_skewed = estimate.rows() >= std::max(tuning.skewed_work, kLeastRun * before);
    const bool pays = is_skewed || routes.size() > 1 || tuning.skewed_work == 0;
    if (place > 0 && rivals.size() > 1 && pays && routes.size() * rivals.size() <= kMostRoutes)
      routes = forked(routes, rivals);
    estimate.settle([](const auto& /*condition*/) {});
  }
  return routes;
}

}  // namespace warplog::planner
