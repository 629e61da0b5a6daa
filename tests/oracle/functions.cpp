#include "tests/oracle/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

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
    default:
      throw std::logic_error("not an operator on integers");
  }
}

Value apply_to_numbers(Operator op, const Value& left, const Value& right) {
  if (const auto* a = std::get_if<std::int64_t>(&left)) return apply_to_integers(op, *a, std::get<std::int64_t>(right));
  if (const auto* a = std::get_if<std::uint64_t>(&left))
    return apply_to_integers(op, *a, std::get<std::uint64_t>(right));
  if (op == Operator::Min) return std::min(left, right);
  if (op == Operator::Max) return std::max(left, right);
  if (op == Operator::Add) return std::get<double>(left) + std::get<double>(right);
  if (op == Operator::Subtract) return std::get<double>(left) - std::get<double>(right);
  throw std::logic_error("not an operator on floats");
}

template <typename Function>
Value visit_number(const Value& number, Function function) {
  if (const auto* real = std::get_if<double>(&number)) return function(*real);
  if (const auto* natural = std::get_if<std::uint64_t>(&number)) return function(*natural);
  return function(std::get<std::int64_t>(number));
}

double as_float(const Value& number) {
  return std::get<double>(visit_number(number, [](auto held) { return static_cast<double>(held); }));
}

Value absolute(const Value& number) {
  const Value zero = visit_number(number, [](auto held) { return decltype(held){0}; });
  return number < zero ? apply_to_numbers(Operator::Subtract, zero, number) : number;
}

/// Halves go away from zero, and no result is a negative zero.
Value whole(Operator op, const Value& number) {
  const auto* real = std::get_if<double>(&number);
  if (real == nullptr) return number;
  const double below = std::floor(*real);
  const double fraction = *real - below;
  const bool is_nearer_above = *real < 0 ? fraction > 0.5 : fraction >= 0.5;
  const bool goes_up = op == Operator::Ceil ? fraction > 0 : op == Operator::Round && is_nearer_above;
  return below + (goes_up ? 1.0 : 0.0);
}

}  // namespace

Value make_number(Type type, std::int64_t number) {
  if (type == Type::Float) return static_cast<double>(number);
  return type == Type::Number ? Value(number) : Value(static_cast<std::uint64_t>(number));
}

Value apply_operator(Operator op, const Row& operands) {
  switch (op) {
    case Operator::Concatenate:
      return std::get<std::string>(operands[0]) + std::get<std::string>(operands[1]);
    case Operator::Length:
      return static_cast<std::int64_t>(std::get<std::string>(operands[0]).size());
    case Operator::ToString:
      return visit_number(operands[0], [](auto number) { return std::to_string(number); });
    case Operator::ToFloat:
      return as_float(operands[0]);
    case Operator::Abs:
      return absolute(operands[0]);
    case Operator::Floor:
    case Operator::Ceil:
    case Operator::Round:
      return whole(op, operands[0]);
    case Operator::SquareRoot:
      return std::sqrt(as_float(operands[0]));
    case Operator::Exp:
      return std::exp(as_float(operands[0]));
    case Operator::Log:
      return std::log(as_float(operands[0]));
    default:
      return apply_to_numbers(op, operands[0], operands[1]);
  }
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
    case Comparator::Contains:
      return std::get<std::string>(right).find(std::get<std::string>(left)) != std::string::npos;
    case Comparator::Lacks:
      return !holds(Comparator::Contains, left, right);
  }
  throw std::logic_error("not a comparator");
}

std::vector<Value> range_elements(const Row& arguments) {
  const Value& begin = arguments[0];
  const Value& end = arguments[1];
  const bool has_step = arguments.size() == 3;
  const Value zero = visit_number(begin, [](auto number) { return decltype(number){0}; });
  const Value step = has_step ? arguments[2] : visit_number(begin, [](auto number) { return decltype(number){1}; });
  if (begin == end) return {};
  if (step == zero) return {begin};

  const bool ascends = has_step ? step > zero : begin < end;
  const Operator advance = has_step || ascends ? Operator::Add : Operator::Subtract;
  std::vector<Value> elements;
  for (Value next = begin; ascends ? next < end : next > end; next = apply_to_numbers(advance, next, step)) {
    elements.push_back(next);
  }
  return elements;
}

std::optional<Value> apply_fold(Fold fold, Type type, const std::vector<Value>& values) {
  if (fold == Fold::Count || fold == Fold::Sum) {
    return std::accumulate(values.begin(), values.end(), make_number(type, 0), [](const Value& sum, const Value& next) {
      return apply_to_numbers(Operator::Add, sum, next);
    });
  }
  if (values.empty()) return std::nullopt;
  if (fold == Fold::Min) return std::ranges::min(values);
  if (fold == Fold::Max) return std::ranges::max(values);
  double sum = 0;
  for (const Value& value : values) sum += as_float(value);
  return sum / static_cast<double>(values.size());
}

}  // namespace warplog::oracle
