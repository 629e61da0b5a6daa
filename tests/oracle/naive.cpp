#include "tests/oracle/naive.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <span>
#include <stdexcept>
#include <utility>

#include "tests/oracle/components.hpp"
#include "tests/oracle/functions.hpp"

namespace warplog::oracle {
namespace {

/// Deriving a row takes about as long as looking at this many.
constexpr std::uint64_t kRowsPerDerivation = 10;

constexpr std::size_t kMaxRounds = 100;

struct OverBudget {};

class NaiveEvaluator {
 public:
  NaiveEvaluator(const Program& program, std::uint64_t row_budget)
      : relations_(program.relations), row_budget_(row_budget) {
    for (const Relation& relation : program.relations) rows_.emplace_back(relation.facts.begin(), relation.facts.end());
    for (std::size_t number = 0; number < rows_.size(); ++number) settle(number);
  }

  NaiveEvaluator(const Program& program, Solution solution, const Solution& premises)
      : relations_(program.relations),
        rows_(std::move(solution)),
        premises_(&premises),
        row_budget_(~std::uint64_t{0}) {}

  bool derives(const Rule& rule, std::size_t relation, const Row& row) {
    bool found = false;
    bindings_.assign(rule.variable_count, nullptr);
    search(rule.body, [&] {
      for (const Atom& head : rule.heads)
        found = found || (head.relation == relation && evaluate_each(head.terms) == row);
    });
    return found;
  }

  void saturate(const Stratum& stratum) {
    for (bool changed = true; changed;) {
      changed = false;
      for (const Rule& rule : stratum) changed |= apply(rule);
    }
  }

  /// Adds to `flipping` the rows that come and go if it oscillates.
  void iterate(const Component& component, Solution& flipping) {
    std::vector<Solution> states{Solution(rows_.size())};
    while (states.size() <= kMaxRounds) {
      Solution next(rows_.size());
      for (const std::size_t number : component.relations) {
        rows_[number] = states.back()[number];
        next[number].insert(relations_[number].facts.begin(), relations_[number].facts.end());
      }
      for (const Rule& rule : component.rules) derive(rule, next);
      const std::span<const Solution> cycle(std::ranges::find(states, next), states.end());
      for (const Solution& state : cycle) {
        for (const std::size_t number : component.relations) {
          std::ranges::set_symmetric_difference(state[number], next[number],
                                                std::inserter(flipping[number], flipping[number].end()));
        }
      }
      if (!cycle.empty()) return;
      states.push_back(std::move(next));
    }
    throw OverBudget{};
  }

  Solution take_solution() { return std::move(rows_); }

 private:
  /// Called once for each way in which the literals so far hold.
  using Continuation = std::function<void()>;

  void derive(const Rule& rule, Solution& derived) {
    bindings_.assign(rule.variable_count, nullptr);
    search(rule.body, [&] {
      for (const Atom& head : rule.heads) {
        spend_rows(kRowsPerDerivation);
        derived[head.relation].insert(evaluate_each(head.terms));
      }
    });
  }

  bool apply(const Rule& rule) {
    Solution derived(rows_.size());
    derive(rule, derived);
    bool changed = false;
    for (const Atom& head : rule.heads) {
      Rows& rows = rows_[head.relation];
      const Rows before = rows;
      rows.merge(derived[head.relation]);
      settle(head.relation);
      changed |= rows != before;
    }
    return changed;
  }

  void settle(std::size_t number) {
    const Relation& relation = relations_[number];
    if (relation.is_equivalence) close_equivalence(rows_[number]);
    if (relation.subsumption) remove_dominated(*relation.subsumption, rows_[number]);
  }

  void close_equivalence(Rows& pairs) {
    for (std::size_t size = 0; std::exchange(size, pairs.size()) != pairs.size();) {
      for (const Row& pair : Rows(pairs)) {
        pairs.insert({pair[1], pair[0]});
        for (auto next = pairs.lower_bound({pair[1]}); next != pairs.end() && next->front() == pair[1]; ++next) {
          spend_rows(kRowsPerDerivation);
          pairs.insert({pair[0], next->back()});
        }
      }
    }
  }

  void remove_dominated(const Subsumption& subsumption, Rows& rows) {
    Conjunction condition{subsumption.dominating};
    condition.insert(condition.end(), subsumption.body.begin(), subsumption.body.end());
    Rows kept;
    for (const Row& row : rows) {
      bindings_.assign(subsumption.variable_count, nullptr);
      bool is_dominated = false;
      if (match_each(subsumption.dominated.terms, row)) search(condition, [&] { is_dominated = true; });
      if (!is_dominated) kept.insert(row);
    }
    rows = std::move(kept);
  }

  void spend_rows(std::uint64_t count) {
    if (count > row_budget_) throw OverBudget{};
    row_budget_ -= count;
  }

  void search(std::span<const Literal> literals, const Continuation& found) {
    if (literals.empty()) return found();
    const Continuation rest = [&] { search(literals.subspan(1), found); };
    std::visit([&](const auto& literal) { satisfy(literal, rest); }, literals.front());
  }

  void satisfy(const Atom& atom, const Continuation& found) {
    const auto before = bindings_;
    for (const Row& row : (premises_ == nullptr ? rows_ : *premises_)[atom.relation]) {
      spend_rows(1);
      if (match_each(atom.terms, row)) found();
      bindings_ = before;
    }
  }

  void satisfy(const Negation& negation, const Continuation& found) {
    bool present = false;
    const Solution* const premises = std::exchange(premises_, nullptr);
    satisfy(negation.atom, [&] { present = true; });
    premises_ = premises;
    if (!present) found();
  }

  void satisfy(const Comparison& comparison, const Continuation& found) {
    const auto before = bindings_;
    const Value right = evaluate(comparison.right);
    const bool is_equality = comparison.op == Comparator::Equal;
    if (is_equality ? match(comparison.left, right) : holds(comparison.op, evaluate(comparison.left), right)) found();
    bindings_ = before;
  }

  void satisfy(const Disjunction& disjunction, const Continuation& found) {
    for (const Conjunction& alternative : disjunction.alternatives) search(alternative, found);
  }

  void satisfy(const Range& range, const Continuation& found) {
    for (const Value& element : range_elements(evaluate_each(range.arguments))) {
      spend_rows(1);
      satisfy(Comparison{Comparator::Equal, range.element, element}, found);
    }
  }

  void satisfy(const Aggregate& aggregate, const Continuation& found) {
    const auto is_atom = [](const Literal& literal) { return std::holds_alternative<Atom>(literal); };
    const bool folds_rows = std::ranges::count_if(aggregate.body, is_atom) == 1;
    Rows seen;
    std::vector<Value> targets;
    const Solution* const premises = std::exchange(premises_, nullptr);
    search(aggregate.body, [&] {
      if (folds_rows || seen.insert(bound_values()).second) targets.push_back(evaluate(aggregate.target));
    });
    premises_ = premises;
    const std::optional<Value> result = apply_fold(aggregate.fold, aggregate.type, targets);
    if (!result) return;

    const Comparison bind_result{Comparator::Equal, aggregate.result, *result};
    if (!aggregate.has_witnesses) return satisfy(bind_result, found);
    premises_ = nullptr;
    search(aggregate.body, [&] {
      premises_ = premises;
      if (evaluate(aggregate.target) == *result) satisfy(bind_result, found);
      premises_ = nullptr;
    });
    premises_ = premises;
  }

  [[nodiscard]] Row bound_values() const {
    Row values;
    for (const Value* binding : bindings_) {
      if (binding != nullptr) values.push_back(*binding);
    }
    return values;
  }

  bool match_each(const std::vector<Term>& terms, const Row& values) {
    return std::ranges::equal(terms, values, std::bind_front(&NaiveEvaluator::match, this));
  }

  /// Binds unbound variables to `value` or its parts, which must outlive the bindings.
  bool match(const Term& term, const Value& value) {
    if (std::holds_alternative<Wildcard>(term)) return true;
    if (const auto* pattern = std::get_if<Construction>(&term)) {
      const auto& compound = std::get<Compound>(value);
      return pattern->branch == compound.branch && match_each(pattern->fields, compound.fields);
    }
    if (const auto* constant = std::get_if<Value>(&term)) return *constant == value;
    const auto* variable = std::get_if<Variable>(&term);
    if (variable == nullptr) return evaluate(term) == value;
    const Value*& binding = bindings_[variable->number];
    if (binding == nullptr) binding = &value;
    return *binding == value;
  }

  [[nodiscard]] Value evaluate(const Term& term) const {
    return std::visit([&](const auto& alternative) { return value_of(alternative); }, term);
  }
  [[nodiscard]] Row evaluate_each(const std::vector<Term>& terms) const {
    Row values;
    for (const Term& term : terms) values.push_back(evaluate(term));
    return values;
  }
  static Value value_of(Wildcard /*unused*/) { throw std::logic_error("a wildcard has no value"); }
  static Value value_of(const Value& constant) { return constant; }
  [[nodiscard]] Value value_of(Variable variable) const { return *bindings_[variable.number]; }
  [[nodiscard]] Value value_of(const Operation& operation) const {
    return apply_operator(operation.op, evaluate_each(operation.operands));
  }
  [[nodiscard]] Value value_of(const Construction& construction) const {
    return Compound{construction.branch, evaluate_each(construction.fields)};
  }

  const std::vector<Relation>& relations_;
  Solution rows_;
  const Solution* premises_ = nullptr;  ///< If set, all that atoms may match.
  std::vector<const Value*> bindings_;
  std::uint64_t row_budget_;
};

}  // namespace

Outcome evaluate_program(const Program& program, std::uint64_t row_budget) {
  try {
    NaiveEvaluator evaluator(program, row_budget);
    Solution flipping(program.relations.size());
    for (const Stratum& stratum : program.strata) {
      if (stratum.empty() || !program.relations[stratum.front().heads.front().relation].iterates) {
        evaluator.saturate(stratum);
        continue;
      }
      for (const Component& component : components_of(stratum)) evaluator.iterate(component, flipping);
    }
    if (!std::ranges::all_of(flipping, &Rows::empty)) return {Outcome::Status::Oscillates, std::move(flipping)};
    return {Outcome::Status::Converged, evaluator.take_solution()};
  } catch (const OverBudget&) {
    return {};
  }
}

std::optional<Solution> solve(const Program& program, std::uint64_t row_budget) {
  Outcome outcome = evaluate_program(program, row_budget);
  if (outcome.status != Outcome::Status::Converged) return std::nullopt;
  return std::move(outcome.rows);
}

bool derives(const Program& program, const Solution& solution, const Rule& rule, const Solution& premises,
             std::size_t relation, const Row& row) {
  return NaiveEvaluator(program, solution, premises).derives(rule, relation, row);
}

}  // namespace warplog::oracle
