#include "runtime/exchange/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "frontend/wording.hpp"
#include "planner/bindings.hpp"
#include "planner/domain.hpp"
#include "relational/exchange_jobs.hpp"
#include "warplog/errors.hpp"

namespace warplog {
namespace {

void print(const Value& value, std::string& text, std::size_t depth);

void print(const std::vector<Value>& fields, std::string_view brackets, std::string& text, std::size_t depth) {
  text += brackets.front();
  for (const Value& field : fields) {
    if (&field != fields.data()) text += ", ";
    print(field, text, depth + 1);
  }
  text += brackets.back();
}

void print_symbol(std::string_view symbol, std::string& text) {
  constexpr std::string_view kSpecial = "\"\\\n\r\t";
  constexpr std::string_view kLetters = "\"\\nrt";
  text += '"';
  for (const char byte : symbol) {
    const std::size_t escape = kSpecial.find(byte);
    text += escape == std::string_view::npos ? std::string{byte} : std::string{'\\', kLetters[escape]};
  }
  text += '"';
}

void print(const Value& value, std::string& text, std::size_t depth) {
  if (depth > Value::kMaxDepth) {
    text += "...";
    return;
  }
  std::visit(planner::Overloaded{[&](Nil /*nil*/) { text += "nil"; },
                                 [&](std::integral auto number) { text += fmt::to_string(number); },
                                 [&](double number) {
                                   const std::string digits = fmt::to_string(number);
                                   text += digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
                                 },
                                 [&](const std::string& symbol) { print_symbol(symbol, text); },
                                 [&](const Record& record) { print(record.fields, "[]", text, depth); },
                                 [&](const Branch& branch) {
                                   text += "$" + branch.name;
                                   print(branch.fields, "()", text, depth);
                                 }},
             value.variant());
}

}  // namespace

std::string to_string(const Value& value) {
  std::string text;
  print(value, text, 0);
  return text;
}

std::string_view to_string(Type type) {
  constexpr std::array kNames{"number", "unsigned", "float", "symbol", "record", "algebraic"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace warplog

namespace warplog::runtime {
namespace {

using frontend::Kind;
using relational::Domain;
using Form = frontend::ValueType::Form;

[[noreturn]] void refuse(const Value& value, std::string_view expected) {
  constexpr std::size_t kMostBytes = 80;
  std::string found = to_string(value);
  if (found.size() > kMostBytes) found.replace(kMostBytes, found.size(), "...");
  throw InputError(fmt::format("expected {}, found {}", expected, found));
}

frontend::Value encode_number(const Value& value, Kind kind) {
  frontend::Value number = 0;
  const auto fits = [&](Domain domain, const auto* held) {
    return held != nullptr && relational::NumberFormat{domain}.read(held, 0, planner::domain_of(kind), number);
  };
  if (fits(Domain::Signed, std::get_if<std::int64_t>(&value.variant())) ||
      fits(Domain::Unsigned, std::get_if<std::uint64_t>(&value.variant())) ||
      fits(Domain::Float, std::get_if<double>(&value.variant())))
    return number;
  constexpr std::array kExpected{"a number (a signed 64-bit integer)", "an unsigned 64-bit integer",
                                 "a float, or an integer that one holds exactly"};
  refuse(value, kExpected.at(static_cast<std::size_t>(kind)));
}

frontend::Value encode_value(const Value& value, const frontend::Column& column, Dictionary& dictionary,
                             std::size_t depth) {
  const frontend::ValueType* const type = dictionary.type_of(column);
  if (type == nullptr && column.kind != Kind::Symbol) return encode_number(value, column.kind);
  if (type == nullptr) {
    const auto* const symbol = std::get_if<std::string>(&value.variant());
    if (symbol == nullptr || symbol->find('\0') != std::string::npos) refuse(value, "a symbol (text without NUL)");
    return dictionary.intern(*symbol);
  }

  if (depth == Value::kMaxDepth) throw InputError(fmt::format("it is nested more than {} deep", Value::kMaxDepth));
  const auto pack = [&](const std::vector<Value>& fields, const frontend::Branch* branch) {
    const std::vector<frontend::Column>& columns = branch == nullptr ? type->fields : branch->fields;
    if (fields.size() != columns.size())
      refuse(value, fmt::format("{} for {}", frontend::counted(columns.size(), "field"), type->name));
    std::vector<frontend::Value> values(fields.size());
    for (std::size_t at = 0; at < fields.size(); ++at)
      values[at] = encode_value(fields[at], columns[at], dictionary, depth + 1);
    return dictionary.pack(*type, branch, values);
  };
  if (type->form == Form::Record) {
    if (const auto* const record = std::get_if<Record>(&value.variant())) return pack(record->fields, nullptr);
    if (value != Nil{}) refuse(value, "nil or a record of " + type->name);
    return frontend::kNil;
  }
  if (const auto* const branch = std::get_if<Branch>(&value.variant())) {
    const auto declared = std::ranges::find(type->branches, branch->name, &frontend::Branch::name);
    if (declared != type->branches.end()) return pack(branch->fields, &*declared);
  }
  refuse(value, "a branch of " + type->name);
}

Value decode_value(frontend::Value value, const frontend::Column& column, const Dictionary& dictionary,
                   std::size_t depth) {
  const frontend::ValueType* const type = dictionary.type_of(column);
  if (type == nullptr) return is_symbol(column) ? dictionary.text(value) : decode_number(value, column.kind);
  if (is_nil(*type, value)) return Nil{};
  if (depth == Value::kMaxDepth)
    throw OutputError(fmt::format("a value of {} is nested more than {} deep; a file can hold it", type->name, depth));
  const Compound compound = dictionary.unpack(*type, value, depth);
  std::vector<Value> fields(compound.fields.size());
  for (std::size_t at = 0; at < fields.size(); ++at)
    fields[at] = decode_value(compound.values[at], compound.fields[at], dictionary, depth + 1);
  if (compound.branch == nullptr) return Record{std::move(fields)};
  return Branch{compound.branch->name, std::move(fields)};
}

}  // namespace

std::vector<Column> describe(std::span<const frontend::Column> columns, const Dictionary& dictionary) {
  static_assert(static_cast<int>(Kind::Record) == static_cast<int>(Type::Record));
  std::vector<Column> described;
  for (const frontend::Column& column : columns) {
    const frontend::ValueType* const type = dictionary.type_of(column);
    const bool has_branches = type != nullptr && type->form != Form::Record;
    described.push_back({column.name, has_branches ? Type::Algebraic : static_cast<Type>(column.kind)});
  }
  return described;
}

void encode(const Row& row, std::span<const frontend::Column> columns, Dictionary& dictionary,
            std::vector<frontend::Value>& values) {
  if (row.size() != columns.size())
    throw InputError(fmt::format("expected {}, found {}", frontend::counted(columns.size(), "value"), row.size()));
  for (std::size_t at = 0; at < row.size(); ++at) {
    try {
      values.push_back(encode_value(row[at], columns[at], dictionary, 0));
    } catch (const InputError& cause) {
      throw InputError(fmt::format("column {} ({}): {}", at + 1, columns[at].name, cause.what()));
    }
  }
}

Value decode(frontend::Value value, const frontend::Column& column, const Dictionary& dictionary) {
  return decode_value(value, column, dictionary, 0);
}

Value decode_number(frontend::Value value, Kind kind) {
  if (kind == Kind::Float) return std::bit_cast<double>(value);
  return kind == Kind::Unsigned ? Value(static_cast<std::uint64_t>(value)) : Value(value);
}

}  // namespace warplog::runtime
