#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/rewrite/marks.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Clause;
using syntax::Expression;

/// Counts in the rule as it is written, of which each clause is only one head and one alternative.
void warn_of_singletons(const Unit& unit) {
  struct Uses {
    Span first;
    bool is_repeated = false;
    bool is_in_atom = false;
  };
  std::map<std::pair<std::uint32_t, std::string_view>, Uses> by_rule;
  for (const Clause& clause : unit.clauses) {
    const auto note_uses = [&](bool is_in_atom) {
      return [&, is_in_atom](const Expression& part) {
        if (part.form != Expression::Form::Variable || part.name.text.starts_with('_')) return;
        Uses& uses = by_rule.try_emplace({clause.span.begin, part.name.text}, Uses{part.span}).first->second;
        uses.is_repeated |= part.span.begin != uses.first.begin;
        uses.is_in_atom |= is_in_atom;
      };
    };
    walk(clause, note_uses(false));
    // Anywhere else, a lone variable is unbound, which is an error, or names a value only to ask that there be one.
    walk(clause, [&](const syntax::Condition& condition) {
      if (condition.is_positive_atom()) syntax::walk_scope(condition, note_uses(true));
    });
  }
  for (const auto& [key, uses] : by_rule) {
    if (uses.is_repeated || !uses.is_in_atom) continue;
    unit.reporter.warning("var-appears-once", uses.first, fmt::format("variable '{}' occurs only once", key.second),
                          {fmt::format("if that is meant, write '_' or '_{}'", key.second)});
  }
}

struct Usage {
  bool is_filled = false;
  bool is_read = false;
  bool is_subsumed = false;
};

std::vector<Usage> find_usage(const Unit& unit) {
  std::vector<Usage> usage(unit.signatures.size());
  for (RelationId id = 0; id < usage.size(); ++id) {
    const std::optional<RelationId> watched = unit.signatures[id].delta_of;
    usage[id].is_filled = watched || unit.program.relations[id].fact_count > 0;
    if (watched) usage[*watched].is_read = true;
  }
  for (const Directive& directive : unit.program.directives) {
    Usage& of_relation = usage[directive.relation];
    (directive.action == Directive::Action::Input ? of_relation.is_filled : of_relation.is_read) = true;
  }
  for (const Clause& clause : unit.clauses) {
    Usage& of_head = usage[clause.head.relation];
    (clause.subsumes ? of_head.is_subsumed : of_head.is_filled) = true;
    walk(clause,
         [&](const syntax::Atom& atom) { usage[atom.relation].is_read |= atom.relation != clause.head.relation; });
  }
  return usage;
}

void warn_of_relations(const Unit& unit) {
  const std::vector<Usage> usage = find_usage(unit);
  const Marks is_suppressed = listed_in_pragma(unit, "suppress-warnings");
  const Marks can_delete = with_qualifier(unit, "btree_delete");
  const bool has_outputs = std::ranges::any_of(
      unit.program.directives, [](const Directive& directive) { return directive.action != Directive::Action::Input; });

  for (RelationId id = 0; id < usage.size(); ++id) {
    if (is_suppressed[id]) continue;
    const std::string& name = unit.program.relations[id].name;
    const auto warn = [&](std::string_view warning, std::string_view finding) {
      unit.reporter.warning(warning, unit.signatures[id].declaration, fmt::format("relation '{}' {}", name, finding));
    };
    // An instance seldom needs all that its component offers.
    const bool is_of_instance = name.find('.') != std::string::npos;
    if (!usage[id].is_filled) {
      warn("no-rules-nor-facts", "has no facts, rules or '.input', so it is empty");
    } else if (!usage[id].is_read && has_outputs && !is_of_instance) {
      warn("unused-relation", "is neither written out nor read by another's rules");
    }
    if (can_delete[id] && !usage[id].is_subsumed)
      warn("no-subsumptive-rule", "is 'btree_delete', but has no '<=' rule");
  }
}

}  // namespace

void check_usage(Unit& unit) {
  // After an error, clauses are missing, and with them the uses that they make.
  if (!unit.reporter.has_errors()) {
    warn_of_singletons(unit);
    warn_of_relations(unit);
  }
  check_plans(unit);
  check_inlining(unit);
}

}  // namespace warplog::frontend
