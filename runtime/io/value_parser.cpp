#include "runtime/io/value_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "runtime/io/bad_fact.hpp"
#include "runtime/numerals.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Value;

constexpr std::string_view kSpaces = " \t\n\v\f\r";

Value parse_number(std::string_view text, Kind kind) {
  Value value = 0;
  if (const std::errc error = parse_numeral(text, kind, value); error != std::errc{}) {
    throw BadFact::numeral(kind, text, error);
  }
  return value;
}

}  // namespace

Value ValueParser::parse(std::string_view field, const frontend::Column& column) {
  if (column.kind == Kind::Symbol) return dictionary_.intern(field);
  if (!column.type) return parse_number(field, column.kind);
  rest_ = field;
  return parse_compound(column);
}

Value ValueParser::parse_compound(const frontend::Column& column) {
  open_.clear();
  values_.clear();
  begin_value(column);
  while (!open_.empty()) {
    const Open innermost = open_.back();
    const std::size_t done = values_.size() - innermost.first_value;
    if (done < innermost.fields.size()) {
      if (done > 0) expect(',');
      begin_value(innermost.fields[done]);
      continue;
    }
    expect(innermost.closer());
    const Value packed = dictionary_.pack(*innermost.type, innermost.branch, std::span(values_).last(done));
    values_.resize(innermost.first_value);
    values_.push_back(packed);
    open_.pop_back();
  }
  skip_spaces();
  if (!rest_.empty()) throw BadFact::expected("the end of the field", rest_);
  return values_.back();
}

void ValueParser::begin_value(const frontend::Column& column) {
  skip_spaces();
  const frontend::ValueType* const type = dictionary_.type_of(column);
  if (type == nullptr) {
    values_.push_back(column.kind == Kind::Symbol ? take_symbol() : take_number(column.kind));
  } else if (type->form == frontend::ValueType::Form::Record) {
    begin_record(*type);
  } else {
    begin_branch(*type);
  }
}

void ValueParser::begin_record(const frontend::ValueType& type) {
  if (accept("nil")) {
    values_.push_back(frontend::kNil);
  } else if (accept("[")) {
    open_.push_back({&type, nullptr, type.fields, values_.size()});
  } else {
    throw BadFact::expected(fmt::format("a record of the type {}, or nil", type.name), rest_);
  }
}

void ValueParser::begin_branch(const frontend::ValueType& type) {
  const std::string_view found = rest_;
  const bool has_mark = accept("$");
  skip_spaces();
  const auto branch = std::ranges::find(type.branches, take_until("(),] \t\n\r"), &frontend::Branch::name);
  if (!has_mark || branch == type.branches.end()) {
    throw BadFact::expected(fmt::format("$ and a branch of the type {}", type.name), found);
  }
  if (branch->fields.empty()) {
    values_.push_back(dictionary_.pack(type, &*branch, {}));
  } else {
    expect('(');
    open_.push_back({&type, &*branch, branch->fields, values_.size()});
  }
}

Value ValueParser::take_symbol() {
  if (accept("\"")) return take_quoted_symbol();
  return dictionary_.intern(take_until(open_.back().branch == nullptr ? ",]" : ",)"));
}

/// A backslash stands for the byte after it, whatever that is.
Value ValueParser::take_quoted_symbol() {
  std::string text(take_until("\"\\"));
  while (rest_.size() > 1 && rest_[0] == '\\') {
    text += rest_[1];
    rest_.remove_prefix(2);
    text += take_until("\"\\");
  }
  expect('"');
  return dictionary_.intern(text);
}

Value ValueParser::take_number(Kind kind) { return parse_number(take_until(",])"), kind); }

std::string_view ValueParser::take_until(std::string_view stops) {
  const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
  rest_.remove_prefix(taken.size());
  return taken;
}

void ValueParser::skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size())); }

bool ValueParser::accept(std::string_view token) {
  if (!rest_.starts_with(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

void ValueParser::expect(char token) {
  skip_spaces();
  if (!accept({&token, 1})) throw BadFact::expected(fmt::format("'{}'", token), rest_);
}

}  // namespace warplog::runtime
