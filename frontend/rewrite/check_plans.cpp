#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "frontend/rewrite/marks.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/rewrite/surviving_clauses.hpp"
#include "frontend/walk.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Clause;
using syntax::Condition;
using Report = std::function<void(Span, std::string message, std::vector<std::string> notes)>;

void check_order(const syntax::JoinOrder& order, const Clause& clause, const Report& report) {
  const auto atoms = static_cast<std::size_t>(std::ranges::count_if(clause.body, &Condition::is_positive_atom));
  std::vector<std::uint64_t> positions(atoms);
  std::iota(positions.begin(), positions.end(), 1);
  if (order.atoms.size() != atoms) {
    report(order.span,
           fmt::format("this order has {}, but the rule has {}", counted(order.atoms.size(), "position"),
                       counted(atoms, "positive atom")),
           {});
  } else if (!std::ranges::is_permutation(order.atoms, positions)) {
    report(order.span, fmt::format("this order must have each of the positions 1 to {} once", atoms), {});
  }
}

/// A recursive rule has a version for each atom of its own component.
void check_version(const syntax::JoinOrder& order, std::size_t versions, const Report& report) {
  if (versions == 0) {
    report(order.span, "only a recursive rule can have a '.plan'", {});
  } else if (order.version >= versions) {
    report(order.span, fmt::format("this rule has no version {}", order.version),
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

/// Soufflé checks plans last, against what its optimiser has left of the rules. Real programs therefore have plans that
/// fit no rule as it is written.
void check_plans(const Unit& unit) {
  if (unit.reporter.has_errors()) return;  // A clause that has been dropped may have closed a cycle.
  if (std::ranges::all_of(unit.clauses, [](const Clause& clause) { return clause.plan.empty(); })) return;
  const std::vector<std::size_t> component =
      component_numbers(dependencies_among(unit, Marks(unit.signatures.size(), true)));
  const std::vector<bool> survives = surviving_clauses(unit);
  const Marks is_inline = to_inline(unit);
  const bool is_lenient = std::ranges::count(unit.tree.scope.pragmas, "lenient-plans", &syntax::Pragma::key) > 0;

  for (std::size_t number = 0; number < unit.clauses.size(); ++number) {
    const Clause& clause = unit.clauses[number];
    bool inlines = false;  // Its plan is then for other atoms.
    walk(clause, [&](const syntax::Atom& atom) { inlines |= is_inline[atom.relation]; });
    if (inlines) continue;
    const auto versions = std::ranges::count_if(clause.body, [&](const Condition& condition) {
      return condition.is_positive_atom() && component[condition.atom.relation] == component[clause.head.relation];
    });
    const bool is_error = survives[number] && (versions > 0 || !is_lenient);
    const Report report = [&](Span span, std::string message, std::vector<std::string> notes) {
      is_error ? unit.reporter.error(span, std::move(message), std::move(notes))
               : unit.reporter.warning("stale-plan", span, std::move(message), std::move(notes));
    };
    for (const syntax::JoinOrder& order : clause.plan) {
      check_order(order, clause, report);
      check_version(order, static_cast<std::size_t>(versions), report);
    }
  }
}

}  // namespace warplog::frontend
