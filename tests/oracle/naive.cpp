#include "tests/oracle/naive.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>

namespace warplog::oracle {
namespace {

template <typename Integer>
Integer apply_to_integers(Operator op, Integer left, Integer right) {
  // Arithmetic wraps around, which C++ promises only for unsigned types.
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  switch (op) {
    case Operator::Add:
      return static_cast<Integer>(a + b);
    case Operator::Subtract:
      return static_cast<Integer>(a - b);
    case Operator::Min:
      return std::min(left, right);
    case Operator::Max:
      return std::max(left, right);
    case Operator::Multiply:
      return static_cast<Integer>(a * b);
    case Operator::BitAnd:
      return left & right;
    case Operator::BitOr:
      return left | right;
    case Operator::BitXor:
      return left ^ right;
    case Operator::Divide:
      return left / right;
    case Operator::Modulo:
      return left % right;
    case Operator::ShiftLeft:
      return static_cast<Integer>(a << b);
    case Operator::ShiftRight:
      return left >> b;
  }
  throw std::logic_error("not an operator");
}

Value apply_operator(Operator op, const Value& left, const Value& right) {
  if (const auto* a = std::get_if<std::int64_t>(&left)) return apply_to_integers(op, *a, std::get<std::int64_t>(right));
  if (const auto* a = std::get_if<std::uint64_t>(&left))
    return apply_to_integers(op, *a, std::get<std::uint64_t>(right));
  if (op == Operator::Min) return std::min(left, right);
  if (op == Operator::Max) return std::max(left, right);
  if (op == Operator::Add) return std::get<double>(left) + std::get<double>(right);
  if (op == Operator::Subtract) return std::get<double>(left) - std::get<double>(right);
  throw std::logic_error("not an operator on floats");
}

bool holds(Comparator op, const Value& left, const Value& right) {
  switch (op) {
    case Comparator::Equal:
      return left == right;
    case Comparator::NotEqual:
      return left != right;
    case Comparator::Less:
      return left < right;
    case Comparator::LessEqual:
      return left <= right;
    case Comparator::Greater:
      return left > right;
    case Comparator::GreaterEqual:
      return left >= right;
  }
  throw std::logic_error("not a comparator");
}

struct OverBudget {};

class NaiveEvaluator {
 public:
  NaiveEvaluator(const Program& program, std::uint64_t row_budget) : row_budget_(row_budget) {
    for (const Relation& relation : program.relations) rows_.emplace_back(relation.facts.begin(), relation.facts.end());
  }

  void saturate(const Stratum& stratum) {
    for (bool changed = true; changed;) {
      changed = false;
      for (const Rule& rule : stratum) changed |= apply(rule);
    }
  }

  Solution take_solution() { return std::move(rows_); }

 private:
  /// Called once for each way in which the literals so far hold.
  using Continuation = std::function<void()>;

  bool apply(const Rule& rule) {
    Solution derived(rows_.size());
    bindings_.assign(rule.variable_count, nullptr);
    search(rule.body, [&] {
      for (const Atom& head : rule.heads) {
        Row row;
        for (const Term& term : head.terms) row.push_back(evaluate(term));
        derived[head.relation].insert(std::move(row));
      }
    });
    bool changed = false;
    for (std::size_t relation = 0; relation < rows_.size(); ++relation) {
      for (const Row& row : derived[relation]) changed |= rows_[relation].insert(row).second;
    }
    return changed;
  }

  void search(std::span<const Literal> literals, const Continuation& found) {
    if (literals.empty()) return found();
    const Continuation rest = [&] { search(literals.subspan(1), found); };
    std::visit([&](const auto& literal) { satisfy(literal, rest); }, literals.front());
  }

  void satisfy(const Atom& atom, const Continuation& found) {
    const auto before = bindings_;
    for (const Row& row : rows_[atom.relation]) {
      if (row_budget_-- == 0) throw OverBudget{};
      if (std::ranges::equal(atom.terms, row, std::bind_front(&NaiveEvaluator::match, this))) found();
      bindings_ = before;
    }
  }

  void satisfy(const Negation& negation, const Continuation& found) {
    bool present = false;
    satisfy(negation.atom, [&] { present = true; });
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

  /// Binds an unbound variable to `value`, which must outlive the binding.
  bool match(const Term& term, const Value& value) {
    if (std::holds_alternative<Wildcard>(term)) return true;
    const auto* variable = std::get_if<Variable>(&term);
    if (variable == nullptr) return evaluate(term) == value;
    const Value*& binding = bindings_[variable->number];
    if (binding == nullptr) binding = &value;
    return *binding == value;
  }

  [[nodiscard]] Value evaluate(const Term& term) const {
    return std::visit([&](const auto& alternative) { return value_of(alternative); }, term);
  }
  static Value value_of(Wildcard /*unused*/) { throw std::logic_error("a wildcard has no value"); }
  static Value value_of(const Value& constant) { return constant; }
  [[nodiscard]] Value value_of(Variable variable) const { return *bindings_[variable.number]; }
  [[nodiscard]] Value value_of(const Operation& operation) const {
    return apply_operator(operation.op, evaluate(operation.operands[0]), evaluate(operation.operands[1]));
  }

  Solution rows_;
  std::vector<const Value*> bindings_;
  std::uint64_t row_budget_;
};

}  // namespace

std::optional<Solution> solve(const Program& program, std::uint64_t row_budget) {
  NaiveEvaluator evaluator(program, row_budget);
  try {
    for (const Stratum& stratum : program.strata) evaluator.saturate(stratum);
  } catch (const OverBudget&) {
    return std::nullopt;
  }
  return evaluator.take_solution();
}

}  // namespace warplog::oracle
