#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "frontend/passes/bindings.hpp"
#include "frontend/rewrite/marks.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Atom;
using syntax::Clause;
using syntax::Condition;
using syntax::Expression;

void check_directives(const Unit& unit) {
  const Marks is_inline = with_qualifier(unit, "inline");
  for (const syntax::Directive& directive : unit.tree.scope.directives) {
    const auto found = unit.relation_ids.find(directive.relation.text);
    if (found == unit.relation_ids.end() || !is_inline[found->second]) continue;
    unit.reporter.error(unit.signatures[found->second].declaration,
                        fmt::format("'{}' cannot be inline, since a directive needs its rows", found->first),
                        {"the directive is at " + unit.sources.where(directive.relation.span)});
  }
}

void check_cycles(const Unit& unit, const Marks& is_inline) {
  const Graph graph = dependencies_among(unit, is_inline);
  for (const std::vector<Node>& cycle : strongly_connected_components(graph)) {
    if (cycle.size() == 1 && std::ranges::count(graph[cycle.front()], cycle.front()) == 0) continue;
    std::vector<std::string> notes;
    for (const RelationId id : std::span(cycle).subspan(1)) {
      notes.push_back(fmt::format("the recursion includes '{}', which is declared inline at {}",
                                  unit.program.relations[id].name,
                                  unit.sources.where(unit.signatures[id].declaration)));
    }
    unit.reporter.error(unit.signatures[cycle.front()].declaration,
                        fmt::format("'{}' cannot be inline, since it depends on itself through inline relations alone",
                                    unit.program.relations[cycle.front()].name),
                        std::move(notes));
  }
}

/// For each inline relation that has one, a variable that stands in a rule's body and not in its head.
std::map<RelationId, syntax::Name> own_variables(const Unit& unit, const Marks& is_inline) {
  std::map<RelationId, syntax::Name> found;
  for (const Clause& clause : unit.clauses) {
    if (!is_inline[clause.head.relation]) continue;
    Names in_head;
    for (const Expression& argument : clause.head.arguments) in_head.merge(all_variables(argument));
    walk(clause, [&](const Expression& part) {
      if (part.form == Expression::Form::Variable && !in_head.contains(part.name.text)) {
        found.try_emplace(clause.head.relation, part.name);
      }
    });
  }
  return found;
}

class UseCheck {
 public:
  UseCheck(const Unit& unit, const Marks& is_inline)
      : unit_(&unit), is_inline_(&is_inline), own_variables_(own_variables(unit, is_inline)) {}

  void check(const Clause& clause) const {
    if (is_inline(clause.head)) refuse_counters(clause, clause.head);
    for (const Condition& condition : clause.body) {
      if (condition.form != Condition::Form::Atom || !is_inline(condition.atom)) continue;
      refuse_counters(condition, condition.atom);
      if (condition.negated) check_negation(condition.atom);
    }
    walk(clause, [&](const Expression& aggregate) {
      for (const Condition& condition : aggregate.body) {
        walk(condition, [&](const Atom& atom) {
          if (is_inline(atom)) refuse(atom.span, atom, "it cannot stand in an aggregate");
        });
      }
    });
  }

 private:
  [[nodiscard]] bool is_inline(const Atom& atom) const { return (*is_inline_)[atom.relation]; }

  template <typename Node>
  void refuse_counters(const Node& node, const Atom& atom) const {
    walk(node, [&](const Expression& part) {
      if (part.is_intrinsic("autoinc")) refuse(part.span, atom, "its rules and arguments cannot hold 'autoinc'");
    });
  }

  void check_negation(const Atom& atom) const {
    if (const auto own = own_variables_.find(atom.relation); own != own_variables_.end()) {
      refuse(atom.span, atom,
             fmt::format("it cannot be negated while its rule at {} has the variable '{}' in the body alone",
                         unit_->sources.where(own->second.span), own->second.text));
    }
    syntax::walk_scope(atom.arguments, [&](const Expression& part) {
      if (part.form == Expression::Form::Wildcard) refuse(part.span, atom, "its negation cannot hold '_'");
    });
  }

  void refuse(Span span, const Atom& atom, std::string_view consequence) const {
    unit_->reporter.error(span, fmt::format("'{}' is inline, so {}", atom.name.text, consequence),
                          {"it is declared at " + unit_->sources.where(unit_->signatures[atom.relation].declaration)});
  }

  const Unit* unit_;
  const Marks* is_inline_;
  std::map<RelationId, syntax::Name> own_variables_;
};

}  // namespace

void check_inlining(const Unit& unit) {
  check_directives(unit);
  const Marks is_inline = to_inline(unit);
  if (std::ranges::count(is_inline, true) == 0) return;
  check_cycles(unit, is_inline);
  const UseCheck uses(unit, is_inline);
  for (const Clause& clause : unit.clauses) uses.check(clause);
}

}  // namespace warplog::frontend
