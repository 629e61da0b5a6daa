#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "frontend/rewrite/marks.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Clause;
using syntax::Condition;

void check_order(const syntax::JoinOrder& order, const Clause& clause, Reporter& reporter) {
  const auto atoms = static_cast<std::size_t>(std::ranges::count_if(clause.body, &Condition::is_positive_atom));
  std::vector<std::uint64_t> positions(atoms);
  std::iota(positions.begin(), positions.end(), 1);
  if (order.atoms.size() != atoms) {
    reporter.error(order.span, fmt::format("this order has {}, but the rule has {}",
                                           counted(order.atoms.size(), "position"), counted(atoms, "positive atom")));
  } else if (!std::ranges::is_permutation(order.atoms, positions)) {
    reporter.error(order.span, fmt::format("this order must have each of the positions 1 to {} once", atoms));
  }
}

/// A recursive rule has a version for each atom of its own component.
void check_version(const syntax::JoinOrder& order, std::size_t versions, Reporter& reporter) {
  if (versions == 0) {
    reporter.error(order.span, "only a recursive rule can have a '.plan'");
  } else if (order.version >= versions) {
    reporter.error(
        order.span, fmt::format("this rule has no version {}", order.version),
        {fmt::format("it has {}, and a version for each, counted from 0", counted(versions, "recursive atom"))});
  }
}

std::vector<std::size_t> component_numbers(const Graph& graph) {
  const std::vector<std::vector<Node>> components = strongly_connected_components(graph);
  std::vector<std::size_t> numbers(graph.size());
  for (std::size_t number = 0; number < components.size(); ++number) {
    for (const RelationId member : components[number]) numbers[member] = number;
  }
  return numbers;
}

}  // namespace

/// Soufflé checks plans last, against what inlining has made of the rules that outputs need. Real programs therefore
/// have plans that fit no rule as it is written.
void check_plans(const Unit& unit) {
  if (unit.reporter.has_errors()) return;  // A clause that has been dropped may have closed a cycle.
  const Graph graph = dependencies_among(unit, Marks(unit.signatures.size(), true));
  const std::vector<std::size_t> component = component_numbers(graph);
  const Marks is_needed = reachable(graph, unit.outputs());
  const Marks is_inline = to_inline(unit);

  for (const Clause& clause : unit.clauses) {
    const RelationId head = clause.head.relation;
    bool is_as_written = is_needed[head];
    walk(clause, [&](const syntax::Atom& atom) { is_as_written &= !is_inline[atom.relation]; });
    if (!is_as_written) continue;
    const auto versions = std::ranges::count_if(clause.body, [&](const Condition& condition) {
      return condition.is_positive_atom() && component[condition.atom.relation] == component[head];
    });
    for (const syntax::JoinOrder& order : clause.plan) {
      check_order(order, clause, unit.reporter);
      check_version(order, static_cast<std::size_t>(versions), unit.reporter);
    }
  }
}

}  // namespace warplog::frontend
