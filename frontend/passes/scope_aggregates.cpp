// An aggregate shares a variable with the scope around it if that scope binds the variable without the aggregate's
// help, unless the variable stands in the aggregated value. A variable that the scope uses but only an aggregate's
// body binds is a witness: it ranges over the bindings at which a minimum or a maximum is reached.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/passes/bindings.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/rule_size.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

/// A clause or an aggregate.
struct Scope {
  std::vector<Condition>* body = nullptr;
  std::vector<Expression>* results = nullptr;  ///< The head's arguments, or the aggregated value.
  Names inherited;

  /// Those directly in it.
  [[nodiscard]] std::vector<Expression*> aggregates() const {
    std::vector<Expression*> found;
    const auto add = [&](Expression& expression) {
      if (expression.is_aggregate()) found.push_back(&expression);
    };
    syntax::walk_scope(*results, add);
    syntax::walk_scope(*body, add);
    return found;
  }

  /// Taking every aggregate but that one to have a value.
  [[nodiscard]] Names bound_without(const Expression* excluded) const {
    return bound_variables(*body, inherited, [&](const Expression& other, const Names&) { return &other != excluded; });
  }

  [[nodiscard]] Names unbound() const {
    Names names;
    add_variables(*results, names);
    add_variables(*body, names);
    for (const std::string& name : bound_without(nullptr)) names.erase(name);
    return names;
  }
};

Scope inside(Expression& aggregate, Names inherited) {
  return {&aggregate.body, &aggregate.operands, std::move(inherited)};
}

Names common(const Names& left, const Names& right) {
  Names both;
  std::ranges::set_intersection(left, right, std::inserter(both, both.end()));
  return both;
}

/// The variables that an aggregate sees of the scope around it. Those that are unbound there may be bound later, by
/// the use of an inline relation.
Names shared_with(const Expression& aggregate, const Scope& scope) {
  Names shared = scope.bound_without(&aggregate);
  if (aggregate.form == Expression::Form::Aggregate || aggregate.operands.size() == 2) {
    Names in_value;
    if (!aggregate.operands.empty()) add_variables(aggregate.operands.front(), in_value);
    for (const std::string& name : in_value) shared.erase(name);
  }
  shared.merge(scope.unbound());
  return shared;
}

struct Member {
  Expression* aggregate = nullptr;
  Names shared;
};

std::vector<Member> members_of(const Scope& scope) {
  std::vector<Member> members;
  for (Expression* aggregate : scope.aggregates()) members.push_back({aggregate, shared_with(*aggregate, scope)});
  return members;
}

bool is_extremum(const Expression& aggregate) {
  return aggregate.form == Expression::Form::Aggregate &&
         (aggregate.name.text == "min" || aggregate.name.text == "max");
}

class Scoper {
 public:
  explicit Scoper(Reporter& reporter) : reporter_(reporter) {}

  /// Says whether all is well.
  bool run(syntax::Clause& clause) && {
    resolve({&clause.body, &clause.head.arguments, {}});
    return !failed_;
  }

 private:
  void resolve(const Scope& scope) {
    if (scope.aggregates().empty()) return;
    hoist_initial_values(scope);
    name_ignored_results(*scope.body);
    while (!failed_ && bind_witnesses(scope)) {
    }
    if (failed_) return;

    const std::vector<Member> members = members_of(scope);
    for (const Member& member : members) {
      rename(*member.aggregate, [&](const std::string& name) { return !member.shared.contains(name); });
    }
    check_independence(members);
    for (const Member& member : members) resolve(inside(*member.aggregate, member.shared));
  }

  /// The initial value of a user's aggregate belongs to the scope around it.
  void hoist_initial_values(const Scope& scope) {
    std::vector<Expression*> aggregates = scope.aggregates();
    std::list<Condition> added;
    for (std::size_t at = 0; at < aggregates.size(); ++at) {
      if (aggregates[at]->form != Expression::Form::UserAggregate) continue;
      Expression& initial = aggregates[at]->operands.back();
      const Span span = initial.span;
      const Expression variable = variable_named(tagged("initial", ++tags_), span);
      syntax::walk_scope(added.emplace_back(equate(variable, std::exchange(initial, variable), span)),
                         [&](Expression& part) { aggregates.push_back(&part); });
    }
    std::ranges::move(added, std::back_inserter(*scope.body));
  }

  /// `_ = min x : { ... }` asks for the witnesses alone.
  void name_ignored_results(std::vector<Condition>& body) {
    for (Condition& condition : body) {
      if (!condition.is_equality() || std::ranges::none_of(condition.operands, &Expression::is_aggregate)) continue;
      for (Expression& side : condition.operands) {
        if (side.form == Expression::Form::Wildcard) side = variable_named(tagged("_", ++tags_), side.span);
      }
    }
  }

  /// Says whether it found any. The conditions that it adds may have witnesses of their own.
  bool bind_witnesses(const Scope& scope) {
    const Names unbound = scope.unbound();
    if (unbound.empty()) return false;
    std::vector<Condition> added;
    for (const Member& member : members_of(scope)) {
      // Its result is at hand now, and need not be worked out twice.
      if (auto result = export_witnesses(*member.aggregate, unbound, member.shared, added)) {
        *member.aggregate = std::move(*result);
      }
    }
    std::ranges::move(added, std::back_inserter(*scope.body));
    return !added.empty();
  }

  /// If `max v : { body }` has witnesses, adds `r = max v : { body }`, a copy of the body, and `v = r` for that copy,
  /// and gives `r`. If not, does so for the aggregates within it, which stay, since they bear on what it counts.
  std::optional<Expression> export_witnesses(Expression& aggregate, const Names& unbound, const Names& shared,
                                             std::vector<Condition>& added) {
    Names given = shared;
    for (const std::string& name : unbound) given.erase(name);
    const Scope inner = inside(aggregate, std::move(given));
    const Names witnesses = common(unbound, inner.bound_without(nullptr));
    if (witnesses.empty()) {
      for (const Member& nested : members_of(inner)) {
        export_witnesses(*nested.aggregate, unbound, common(shared, nested.shared), added);
      }
      return std::nullopt;
    }
    if (!is_extremum(aggregate)) {
      report_witness(aggregate, *witnesses.begin());
      return std::nullopt;
    }

    // The copies hold the aggregates within, whose witnesses are copied in turn.
    if (failed_) return std::nullopt;
    copied_ += body_length(aggregate);
    if (copied_ > kMaxBodyLength) {
      failed_ = true;
      reporter_.error(aggregate.span, fmt::format("witnesses add more than {} conditions to this rule", kMaxBodyLength),
                      {"move the inner aggregates into rules of their own"});
      return std::nullopt;
    }

    const Span span = aggregate.span;
    Expression result = variable_named(tagged(aggregate.name.text, ++tags_), span);
    Expression copy = aggregate;
    rename(copy, [&](const std::string& name) { return !shared.contains(name) && !witnesses.contains(name); });
    rename(aggregate, [&](const std::string& name) { return witnesses.contains(name); });
    added.push_back(equate(result, aggregate, span));
    std::ranges::move(copy.body, std::back_inserter(added));
    added.push_back(equate(std::move(copy.operands.front()), result, span));
    return result;
  }

  template <typename Predicate>
  void rename(Expression& aggregate, const Predicate& is_own) {
    const std::size_t tag = ++tags_;
    walk(aggregate, [&](Expression& expression) {
      std::string& name = expression.name.text;
      if (expression.form == Expression::Form::Variable && is_own(name)) name = tagged(name, tag);
    });
  }

  /// Soufflé refuses two aggregates of which each binds a variable that the other only tests.
  void check_independence(const std::vector<Member>& members) {
    std::vector<Names> binds;
    std::vector<Names> tests;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Scope alone = inside(*members[i].aggregate, {});
      binds.push_back(alone.bound_without(nullptr));
      tests.push_back(common(alone.unbound(), members[i].shared));
      for (std::size_t j = 0; j < i; ++j) {
        const Names forth = common(binds[j], tests[i]);
        const Names back = common(binds[i], tests[j]);
        if (forth.empty() || back.empty()) continue;
        failed_ = true;
        reporter_.error(members[i].aggregate->span, "this aggregate and an earlier one depend on each other",
                        {fmt::format("it takes '{}' from the other, which takes '{}' from it", untagged(*forth.begin()),
                                     untagged(*back.begin())),
                         "move one of them into a rule of its own"});
      }
    }
  }

  void report_witness(const Expression& aggregate, std::string_view witness) {
    failed_ = true;
    reporter_.error(
        aggregate.span,
        fmt::format("variable '{}' is bound only inside this '{}'", untagged(witness), aggregate.name.text),
        {"only 'min' and 'max' have witnesses: bind it outside too, to get a result for each of its values"});
  }

  Reporter& reporter_;
  std::size_t tags_ = 0;
  std::size_t copied_ = 0;  ///< Conditions, for witnesses.
  bool failed_ = false;
};

}  // namespace

void scope_aggregates(Unit& unit) {
  for (syntax::Clause& clause : std::exchange(unit.clauses, {})) {
    if (Scoper(unit.reporter).run(clause)) unit.clauses.push_back(std::move(clause));
  }
}

}  // namespace warplog::frontend
