#include "runtime/functions/host_functions.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "runtime/functions/pattern.hpp"
#include "runtime/functions/user_functors.hpp"
#include "runtime/numerals.hpp"

namespace warplog::runtime {
namespace {

using frontend::Function;
using frontend::Kind;
using frontend::Value;

/// Unlike a fact file, to_string gives a float six decimals.
std::string spell(Kind kind, Value value) {
  if (kind == Kind::Float) return fmt::format("{:f}", std::bit_cast<double>(value));
  return kind == Kind::Unsigned ? fmt::to_string(static_cast<std::uint64_t>(value)) : fmt::to_string(value);
}

/// What follows the numeral is ignored, as in Soufflé.
std::optional<Value> leading_numeral(std::string_view text, Kind kind) {
  Value value = 0;
  if (take_numeral(text, kind, value) != std::errc{}) return std::nullopt;
  return value;
}

}  // namespace

struct HostFunctions::State {
  Value cat(std::span<const Value> parts) {
    joined.clear();
    for (const Value part : parts) joined += symbols.text(part);
    return symbols.intern(joined);
  }

  /// A negative length reaches to the end.
  Value substr(std::string_view text, Value start, Value length) {
    if (static_cast<std::size_t>(start) <= text.size()) {
      return symbols.intern(text.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(length)));
    }
    if (!std::exchange(warned_of_substr, true)) {
      warnings.push_back(fmt::format("substr({:?}, {}, {}) starts outside its symbol; every such call gives \"\"", text,
                                     start, length));
    }
    return symbols.intern("");
  }

  std::optional<Value> match(Value source, std::string_view text, Allowance& allowance) {
    auto pattern = patterns.find(source);
    if (pattern == patterns.end()) pattern = patterns.emplace(source, compile(symbols.text(source))).first;
    if (!pattern->second) return -1;
    return pattern->second->matches_all_of(text, allowance);
  }

  std::unique_ptr<Pattern> compile(std::string_view source) {
    try {
      return std::make_unique<Pattern>(source);
    } catch (const std::regex_error& error) {
      warnings.push_back(
          fmt::format("the pattern {:?} is invalid, so neither match nor !match holds: {}", source, error.what()));
      return nullptr;
    }
  }

  SymbolTable& symbols;
  UserFunctors functors;
  std::unordered_map<Value, std::unique_ptr<Pattern>> patterns;  // By their symbols; null if invalid.
  std::string joined;                                            // Kept for its capacity.
  std::vector<std::string> warnings;
  bool warned_of_substr = false;
};

HostFunctions::HostFunctions(SymbolTable& symbols, RecordTable& records, FunctorLibraries libraries)
    : state_(new State{.symbols = symbols, .functors = UserFunctors(symbols, records, std::move(libraries))}) {}

void HostFunctions::bind(const frontend::FunctorSet& called, const frontend::Program& program) {
  state_->functors.bind(called, program);
}

void HostFunctions::supply(std::uint32_t functor, const frontend::Functor& declaration, SuppliedFunctor function) {
  state_->functors.supply(functor, declaration, std::move(function));
}

void HostFunctions::unbind(std::uint32_t first) { state_->functors.unbind(first); }

HostFunctions::~HostFunctions() = default;

const frontend::Functor& HostFunctions::declaration(std::uint32_t functor) const {
  return state_->functors.declaration(functor);
}
SouffleSymbols& HostFunctions::souffle_symbols() { return state_->functors.souffle_symbols; }
SouffleRecords& HostFunctions::souffle_records() { return state_->functors.souffle_records; }

Value HostFunctions::call_functor(std::uint32_t functor, std::span<const Value> arguments) {
  return state_->functors.call(functor, arguments);
}

std::optional<Value> HostFunctions::evaluate(const frontend::Call& call, std::span<const Value> arguments,
                                             Allowance& allowance) {
  const auto text = [&](std::size_t i) { return state_->symbols.text(arguments[i]); };
  switch (call.function) {
    case Function::Cat:
      return state_->cat(arguments);
    case Function::Strlen:
      return static_cast<Value>(text(0).size());
    case Function::Substr:
      return state_->substr(text(0), arguments[1], arguments[2]);
    case Function::ToString:
      return state_->symbols.intern(spell(call.kind, arguments[0]));
    case Function::FromString:
      return leading_numeral(text(0), call.kind);
    case Function::Contains:
      return text(1).find(text(0)) == std::string_view::npos ? 0 : 1;
    case Function::Match:
      return state_->match(arguments[0], text(1), allowance);
    case Function::User:
      return call_functor(call.functor, arguments);
  }
  throw std::invalid_argument("not a function");
}

std::size_t HostFunctions::bytes_needed(const frontend::Call& call, std::span<const Value> arguments) const {
  std::size_t length = 0;
  if (call.function == Function::Cat)
    for (const Value part : arguments) length += state_->symbols.text(part).size();
  // The text is joined, and then stored.
  return 2 * length;
}

void HostFunctions::sweep(bool has_freed) {
  std::erase_if(state_->patterns, [&](const auto& pattern) { return !state_->symbols.contains(pattern.first); });
  state_->functors.sweep(has_freed);
}

std::size_t HostFunctions::remembered_bytes() const {
  constexpr std::size_t kBytesPerPattern = 4096;
  return state_->patterns.size() * kBytesPerPattern + state_->functors.remembered_bytes();
}

std::vector<std::string> HostFunctions::take_warnings() { return std::exchange(state_->warnings, {}); }

}  // namespace warplog::runtime
