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
  Value substr_outside(std::string_view text, Value start, Value length) {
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

bool HostFunctions::is_bound(std::uint32_t functor) const { return state_->functors.is_bound(functor); }

HostFunctions::~HostFunctions() = default;

const frontend::Functor& HostFunctions::declaration(std::uint32_t functor) const {
  return state_->functors.declaration(functor);
}
SouffleSymbols& HostFunctions::souffle_symbols() { return state_->functors.souffle_symbols; }
SouffleRecords& HostFunctions::souffle_records() { return state_->functors.souffle_records; }

Value HostFunctions::call_functor(std::uint32_t functor, std::span<const Value> arguments) {
  return state_->functors.call(functor, arguments);
}

HostFunctions::Preview HostFunctions::preview(const frontend::Call& call, std::span<const Value> arguments,
                                              std::string& text) const {
  const auto argument = [&](std::size_t i) { return state_->symbols.text(arguments[i]); };
  const auto answer = [](std::optional<Value> value) {
    return value ? Preview{Preview::Kind::Value, *value} : Preview{Preview::Kind::NoAnswer};
  };
  switch (call.function) {
    case Function::Cat:
      for (const Value part : arguments) text += state_->symbols.text(part);
      return {Preview::Kind::Text};
    case Function::Strlen:
      return answer(argument(0).size());
    case Function::Substr:
      if (static_cast<std::size_t>(arguments[1]) > argument(0).size()) return {};
      // A negative length reaches to the end.
      text += argument(0).substr(static_cast<std::size_t>(arguments[1]), static_cast<std::size_t>(arguments[2]));
      return {Preview::Kind::Text};
    case Function::ToString:
      text += spell(call.kind, arguments[0]);
      return {Preview::Kind::Text};
    case Function::FromString:
      return answer(leading_numeral(argument(0), call.kind));
    case Function::Contains:
      return answer(argument(1).find(argument(0)) == std::string_view::npos ? 0 : 1);
    case Function::Match:
      if (const auto known = state_->patterns.find(arguments[0]);
          known != state_->patterns.end() && known->second && known->second->is_linear()) {
        Allowance unused;
        return answer(known->second->matches_all_of(argument(1), unused));
      }
      return {};
    case Function::User:
      return {};
  }
  throw std::invalid_argument("not a function");
}

std::optional<Value> HostFunctions::evaluate(const frontend::Call& call, std::span<const Value> arguments,
                                             Allowance& allowance) {
  if (call.function == Function::User) return call_functor(call.functor, arguments);
  if (call.function == Function::Match)
    return state_->match(arguments[0], state_->symbols.text(arguments[1]), allowance);
  state_->joined.clear();
  const Preview found = preview(call, arguments, state_->joined);
  if (found.kind == Preview::Kind::Unknown)
    return state_->substr_outside(state_->symbols.text(arguments[0]), arguments[1], arguments[2]);
  if (found.kind == Preview::Kind::Text) return state_->symbols.intern(state_->joined);
  return found.kind == Preview::Kind::Value ? std::optional(found.value) : std::nullopt;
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
