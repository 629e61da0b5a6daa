#include "runtime/io/dictionary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Value;
using Form = frontend::ValueType::Form;

[[noreturn]] void refuse_cast(std::string_view type) {
  throw OutputError(fmt::format("cannot write a value that was cast to {} but is not one", type));
}

std::strong_ordering compare_numbers(Kind kind, Value left, Value right) {
  if (kind == Kind::Float) return std::strong_order(std::bit_cast<double>(left), std::bit_cast<double>(right));
  if (kind == Kind::Unsigned) return static_cast<std::uint64_t>(left) <=> static_cast<std::uint64_t>(right);
  return left <=> right;
}

}  // namespace

Value Dictionary::pack(const frontend::ValueType& type, const frontend::Branch* branch, std::span<const Value> fields) {
  if (type.form == Form::Record) return records_.intern(fields);
  const Value number = branch - type.branches.data();
  if (type.form == Form::Enumeration) return number;
  return records_.intern(std::array{number, fields.size() == 1 ? fields[0] : records_.intern(fields)});
}

std::string_view Dictionary::text(Value symbol) const {
  if (!symbols_.contains(symbol)) refuse_cast("symbol");
  return symbols_.text(symbol);
}

Compound Dictionary::unpack(const frontend::ValueType& type, Value value, std::size_t depth) const {
  if (depth > records_.size()) refuse_cast(type.name);
  const auto fields_of = [&](Value record, std::size_t arity) {
    const std::span<const Value> fields = records_.fields(arity, record);
    if (fields.size() != arity) refuse_cast(type.name);
    return fields;
  };
  const auto branch_of = [&](Value number) {
    if (static_cast<std::size_t>(number) >= type.branches.size()) refuse_cast(type.name);
    return &type.branches[static_cast<std::size_t>(number)];
  };

  if (type.form == Form::Record) return {nullptr, type.fields, fields_of(value, type.fields.size())};
  if (type.form == Form::Enumeration) return {branch_of(value)};
  const std::span<const Value> pair = fields_of(value, 2);
  const frontend::Branch* const branch = branch_of(pair[0]);
  const std::size_t arity = branch->fields.size();
  return {branch, branch->fields, arity <= 1 ? pair.last(arity) : fields_of(pair[1], arity)};
}

// Equal records have one number, so the first fields that differ decide, and no stack is needed.
std::strong_ordering Dictionary::compare(std::span<const frontend::Column> columns, std::span<const Value> left,
                                         std::span<const Value> right) const {
  for (std::size_t depth = 0;; ++depth) {
    const auto [a, b] = std::ranges::mismatch(left, right);
    if (a == left.end()) return std::strong_ordering::equal;
    const frontend::Column& column = columns[static_cast<std::size_t>(a - left.begin())];
    if (column.kind == Kind::Symbol) return text(*a) <=> text(*b);
    const frontend::ValueType* const type = type_of(column);
    if (type == nullptr || is_nil(*type, *a) || is_nil(*type, *b)) return compare_numbers(column.kind, *a, *b);

    const Compound first = unpack(*type, *a, depth);
    const Compound second = unpack(*type, *b, depth);
    if (first.branch != second.branch) return first.branch <=> second.branch;
    columns = first.fields;
    left = first.values;
    right = second.values;
  }
}

}  // namespace warplog::runtime
