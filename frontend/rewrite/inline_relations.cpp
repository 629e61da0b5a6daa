// An inline relation is the union of two parts. Its facts, and the clauses that bind their own variables, can be stored
// like any relation's. The other clauses mean something only where they are used, so they must be unfolded there.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/rule_size.hpp"
#include "frontend/rewrite/marks.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/rewrite/unfold.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Clause;
using syntax::Condition;
using syntax::Expression;

/// What could be stored is unfolded only while the rule that uses it stays within these.
constexpr std::size_t kFewClauses = 8;
constexpr std::size_t kFewConditions = 24;

/// What must be unfolded may give one rule so many conditions, over all its clauses.
constexpr std::size_t kMaxConditions = 100'000;

/// A fact is tested faster as a row than as a clause. One with a variable, like a head with a wildcard, is wrong
/// wherever it is used, and `check_safety` must see it.
bool must_be_stored(const Clause& clause) {
  bool has_wildcard = false;
  syntax::walk_scope(clause.head.arguments,
                     [&](const Expression& part) { has_wildcard |= part.form == Expression::Form::Wildcard; });
  return has_wildcard || (clause.body.size() == 1 && clause.body.front().span.end == 0);
}

bool can_be_stored(const Clause& clause) {
  if (must_be_stored(clause)) return true;
  Names used;
  add_variables(clause.head.arguments, used);
  add_variables(clause.body, used);
  const Names bound = bound_variables(clause.body, {}, [&](const Expression& aggregate, const Names& so_far) {
    return std::ranges::all_of(all_variables(aggregate),
                               [&](const std::string& name) { return so_far.contains(name) || !used.contains(name); });
  });
  return std::ranges::includes(bound, used);
}

std::size_t count_conditions(const Alternatives& alternatives) {
  std::size_t count = 0;
  for (const Conjunction& conjunction : alternatives) count += std::max<std::size_t>(conjunction.size(), 1);
  return count;
}

/// Nothing if it would be too large.
std::optional<Alternatives> conjoin(Alternatives left, const Alternatives& right) {
  if (count_conditions(left) * right.size() + count_conditions(right) * left.size() > kMaxConditions) return {};
  Alternatives both;
  for (Conjunction& first : left) {
    for (const Conjunction& second : right) {
      Conjunction& joined = both.emplace_back();
      if (&second == &right.back()) {
        joined.swap(first);
      } else {
        joined = first;
      }
      joined.insert(joined.end(), second.begin(), second.end());
    }
  }
  return both;
}

bool is_few(const Alternatives& alternatives, std::size_t clauses_so_far) {
  return clauses_so_far * alternatives.size() <= kFewClauses &&
         std::ranges::all_of(alternatives, [](const Conjunction& body) { return body.size() <= kFewConditions; });
}

struct Definition {
  std::vector<Clause> storable;
  std::vector<Clause> open;
  bool is_read = false;  ///< Whether any use needs the storable clauses' rows.
};

class Inliner {
 public:
  Inliner(Unit& unit, Marks is_inline)
      : unit_(&unit), is_inline_(std::move(is_inline)), definitions_(is_inline_.size()) {}

  void run() && {
    const auto order = strongly_connected_components(dependencies_among(*unit_, is_inline_));
    std::vector<std::vector<Clause>> written(is_inline_.size());
    std::vector<Clause> users;
    for (Clause& clause : std::exchange(unit_->clauses, {})) {
      (is_inline_[clause.head.relation] ? written[clause.head.relation] : users).push_back(std::move(clause));
    }
    for (const std::vector<Node>& component : order) define(component.front(), std::move(written[component.front()]));
    for (Clause& clause : users) std::ranges::move(expand(std::move(clause)), std::back_inserter(unit_->clauses));
    for (Definition& definition : definitions_) {
      if (definition.is_read) std::ranges::move(definition.storable, std::back_inserter(unit_->clauses));
    }
  }

 private:
  void define(RelationId id, std::vector<Clause> written) {
    Definition& definition = definitions_[id];
    for (Clause& original : written) {
      for (Clause& clause : expand(std::move(original))) {
        (can_be_stored(clause) ? definition.storable : definition.open).push_back(std::move(clause));
      }
    }
    definition.is_read = unit_->is_draft() || std::ranges::any_of(definition.storable, must_be_stored);
    unit_->program.relations[id].is_inlined = unit_->is_draft() && !definition.open.empty();
  }

  [[nodiscard]] bool is_use(const Condition& condition) const {
    return condition.form == Condition::Form::Atom && is_inline_[condition.atom.relation];
  }

  std::vector<Clause> expand(Clause clause) {
    std::vector<Clause> clauses;
    if (is_too_long_) return clauses;
    if (std::ranges::none_of(clause.body, [&](const Condition& condition) { return is_use(condition); })) {
      clauses.push_back(std::move(clause));
      return clauses;
    }
    const auto uses = static_cast<std::size_t>(
        std::ranges::count_if(clause.body, [&](const Condition& condition) { return is_use(condition); }));
    const bool has_room = body_length(clause) + uses * kFewConditions <= kMaxBodyLength;
    std::optional<Alternatives> bodies = Alternatives{{}};
    for (const Condition& condition : clause.body) {
      const auto replacement =
          is_use(condition) ? replace(condition, bodies->size(), has_room) : Alternatives{{condition}};
      bodies = replacement ? conjoin(std::move(*bodies), *replacement) : std::nullopt;
      if (bodies) continue;
      if (!unit_->reporter.has_errors()) {
        unit_->reporter.error(
            clause.span, fmt::format("inlining makes more than {} conditions of this rule", kMaxConditions),
            {"an inline relation whose rules bind their own variables can be stored instead, and costs nothing here"});
      }
      return clauses;
    }
    for (Conjunction& body : *bodies) {
      if (body.empty()) body.push_back({.form = Condition::Form::True, .span = clause.span});
      clauses.push_back(
          {.head = clause.head, .body = std::move(body), .span = clause.span, .subsumes = clause.subsumes});
      if (body_length(clauses.back()) <= kMaxBodyLength) continue;
      unit_->reporter.error(clause.span,
                            fmt::format("inlining makes this rule longer than {} conditions", kMaxBodyLength));
      is_too_long_ = true;
      return {};
    }
    return clauses;
  }

  /// What a use means. Nothing if that cannot be said, or not within the limit.
  std::optional<Alternatives> replace(const Condition& use, std::size_t clauses_so_far, bool has_room) {
    Definition& definition = definitions_[use.atom.relation];
    const bool may_have_facts = unit_->is_draft() || unit_->program.relations[use.atom.relation].fact_count > 0;

    std::optional<Alternatives> stored;
    if (has_room && !may_have_facts && definition.storable.size() <= kFewClauses &&
        std::ranges::none_of(definition.storable, must_be_stored)) {
      stored = unfold_all(definition.storable, use, false);
    }
    if (!stored || !is_few(*stored, clauses_so_far)) {
      stored = Alternatives{{use}};
      definition.is_read = true;
    }

    std::optional<Alternatives> open = unfold_all(definition.open, use, true);
    if (!open) return std::nullopt;
    if (use.negated) return conjoin(std::move(*open), *stored);
    std::ranges::move(*stored, std::back_inserter(*open));
    return open;
  }

  std::optional<Alternatives> unfold_all(const std::vector<Clause>& clauses, const Condition& use, bool is_needed) {
    if (!use.negated) {
      Alternatives any;
      for (const Clause& clause : clauses) any.push_back(unfold(clause, use.atom, ++tags_));
      return any;
    }
    std::optional<Alternatives> none = Alternatives{{}};
    for (const Clause& clause : clauses) {
      const std::optional<Alternatives> failures = negate(unfold(clause, use.atom, ++tags_), use.atom);
      if (!failures && is_needed) report_negation(clause, use);
      none = failures ? conjoin(std::move(*none), *failures) : std::nullopt;
      if (!none || (!is_needed && none->size() > kFewClauses)) return std::nullopt;
    }
    return none;
  }

  void report_negation(const Clause& clause, const Condition& use) const {
    unit_->reporter.error(use.span, fmt::format("'{}' can be neither stored nor negated in place", use.atom.name.text),
                          {fmt::format("its rule at {} takes some values from its use, and searches for others",
                                       unit_->sources.where(clause.span))});
  }

  Unit* unit_;
  Marks is_inline_;
  std::vector<Definition> definitions_;  ///< By RelationId.
  std::size_t tags_ = 0;
  bool is_too_long_ = false;  ///< Stops all unfolding: the next rules of a chain would only grow as long again.
};

}  // namespace

void inline_relations(Unit& unit) {
  Marks is_inline = to_inline(unit);
  if (std::ranges::count(is_inline, true) == 0) return;
  if (!unit.reporter.has_errors()) {
    Inliner(unit, std::move(is_inline)).run();
    return;
  }
  // Unfolding needs sound clauses. Left as they are, these would only add errors of their unbound variables.
  std::erase_if(unit.clauses, [&](const Clause& clause) { return is_inline[clause.head.relation]; });
}

}  // namespace warplog::frontend
