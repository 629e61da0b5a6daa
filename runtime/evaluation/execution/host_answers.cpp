#include "runtime/evaluation/execution/host_answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "relational/errors.hpp"
#include "runtime/evaluation/storage/sorted_rows.hpp"
#include "runtime/io/dictionary.hpp"
#include "support/parallel.hpp"

namespace warplog::runtime {
namespace {

using relational::Answer;

/// Workers ask in any order, which should not show in the numbers of new symbols or in a functor's side effects.
std::vector<u64> in_order(const RequestBatch& requests) {
  std::vector<u64> order(requests.count);
  if (!requests.order.empty()) {
    std::ranges::transform(requests.order, order.begin(), &relational::RowRef::row);
    return order;
  }
  std::iota(order.begin(), order.end(), 0);
  const std::size_t arity = requests.values.size() / requests.count;
  std::ranges::sort(order, [&](u64 a, u64 b) {
    return std::ranges::lexicographical_compare(requests.values.subspan(a * arity, arity),
                                                requests.values.subspan(b * arity, arity));
  });
  return order;
}

/// In the order of their columns, but for those of records.
std::vector<Value> sorted_bindings(Catalog& catalog, RelationId bindings) {
  if (catalog.rows(bindings) == 0) return {};
  const StoredRelation& relation = catalog.relation(bindings);
  const auto order =
      sort_rows(catalog.backend(), relation.rows(), relation.ranges(), catalog.schema()[bindings].columns,
                catalog.ranks(), SymbolOrder::ByOccurrence, Records::Ignore);
  const auto sorted = Tensor<Value>::uninitialised(catalog.backend(), order.rows(), relation.rows().arity());
  catalog.backend().run(relational::GatherRows{relation.rows(), order.view(), sorted.view()});
  return sorted.to_host();
}

bool differ_only_in_records(std::span<const frontend::Kind> kinds, const Value* a, const Value* b) {
  for (std::size_t column = 0; column < kinds.size(); ++column)
    if (kinds[column] != frontend::Kind::Record && a[column] != b[column]) return false;
  return true;
}

}  // namespace

bool HostAnswers::serves(RelationId memo) const {
  const planner::Responder& responder = *catalog_.schema()[memo].responder;
  return std::holds_alternative<planner::Calls>(responder) || std::holds_alternative<planner::LatticeJoin>(responder);
}

bool HostAnswers::uses_records(RelationId memo) const {
  const auto* const calls = std::get_if<planner::Calls>(catalog_.schema()[memo].responder.get());
  if (calls == nullptr) return true;
  const frontend::Call& call = calls->back().call;
  return call.function == frontend::Function::User && host_.functions.declaration(call.functor).is_stateful;
}

void HostAnswers::answer(RelationId memo, const RequestBatch& requests, std::span<Answer> answers) {
  const planner::Signature& signature = catalog_.schema()[memo];
  if (const auto* lattice = std::get_if<planner::LatticeJoin>(signature.responder.get())) {
    std::optional<LatticeTable>& table = catalog_.memo(memo).lattice;
    join(table ? *table : table.emplace(signature.columns.size(), lattice->functors), requests, answers);
  } else {
    call_in_turn(std::get<planner::Calls>(*signature.responder), requests, answers);
  }
  catalog_.charge_host_memory();
}

void HostAnswers::call_in_turn(const planner::Calls& calls, const RequestBatch& requests, std::span<Answer> answers) {
  if (calls.size() == 1) return call(calls.front().call, requests, answers);
  const HostReservation reservation(catalog_, requests.values.size_bytes() + calls.size() * answers.size_bytes());
  std::vector<std::vector<Answer>> results;
  std::vector<Value> arguments;
  for (const auto& [next, operands] : calls) {
    arguments.clear();
    for (u64 request = 0; request < requests.count; ++request)
      for (const auto [number, is_result] : operands)
        arguments.push_back(is_result ? results[number][request].value : requests[request][number]);
    // After an interruption, the missing results would pass for symbols.
    if (watchdog_.has_fired()) return;
    call(next, {arguments, requests.count, requests.order}, results.emplace_back(requests.count));
  }
  std::ranges::copy(results.back(), answers.begin());
}

void HostAnswers::call(const frontend::Call& call, const RequestBatch& requests, std::span<Answer> answers) {
  // Bounds the texts that wait to be interned.
  constexpr std::size_t kWindow = std::size_t{1} << 17;
  Allowance allowance{[&] { return watchdog_.has_fired(); }};
  const std::vector<u64> order = in_order(requests);
  // The first call compiles its pattern, which the others are likely to share.
  const bool is_shared =
      call.function != frontend::Function::User && order.size() > catalog_.storage().tuning.calls_for_one_thread;
  for (std::span<const u64> rest = order; !rest.empty() && !watchdog_.has_fired();) {
    call_once(call, requests[rest.front()], answers[rest.front()], allowance);
    const std::size_t others = is_shared ? std::min(rest.size() - 1, kWindow) : 0;
    if (others > 0) call_in_parallel(call, requests, rest.subspan(1, others), answers, allowance);
    rest = rest.subspan(1 + others);
  }
}

void HostAnswers::call_once(const frontend::Call& call, std::span<const Value> arguments, Answer& answer,
                            Allowance& allowance) {
  catalog_.charge_host_memory(host_.functions.bytes_needed(call, arguments));
  allowance.bytes = catalog_.backend().pool().available();
  if (const std::optional<Value> value = host_.functions.evaluate(call, arguments, allowance)) answer = {*value, 1};
  if (allowance.peak_bytes > allowance.bytes) {
    throw relational::OutOfMemory(
        fmt::format("no room to backtrack in the pattern {:?}", host_.symbols.text(arguments.front())));
  }
  if (allowance.peak_bytes > 0) catalog_.charge_host_memory(std::exchange(allowance.peak_bytes, 0));
}

/// All threads work out the answers and look their texts up. One then interns the new texts, in order.
void HostAnswers::call_in_parallel(const frontend::Call& call, const RequestBatch& requests, std::span<const u64> order,
                                   std::span<Answer> answers, Allowance& allowance) {
  using Kind = HostFunctions::Preview::Kind;
  constexpr std::size_t kPart = 2048;
  constexpr std::size_t kMostBytesOfCall = 1024;
  constexpr std::size_t kMostBytesOfPart = kPart * 256;
  constexpr std::size_t kAhead = 8;
  struct Pending {
    u64 request = 0;
    u64 hash = 0;
    std::optional<std::size_t> length;  ///< Of its text, if that is known.
  };
  struct Part {
    std::string texts;
    std::vector<Pending> pending;
  };
  std::vector<Part> parts(relational::divide_up(order.size(), kPart));
  SymbolTable& symbols = host_.symbols;
  in_parallel(host_.threads, order.size(), kPart, [&](std::size_t begin, std::size_t end) {
    auto& [texts, pending] = parts[begin / kPart];
    for (const u64 request : order.subspan(begin, end - begin)) {
      if (watchdog_.has_fired()) return;
      const std::size_t start = texts.size();
      const bool fits =
          start < kMostBytesOfPart && host_.functions.bytes_needed(call, requests[request]) <= kMostBytesOfCall;
      const auto [kind, value] =
          fits ? host_.functions.preview(call, requests[request], texts) : HostFunctions::Preview{};
      if (kind == Kind::Unknown) pending.push_back({request});
      if (kind == Kind::Value) answers[request] = {value, 1};
      if (kind != Kind::Text) continue;
      const std::string_view text = std::string_view(texts).substr(start);
      const u64 hash = SymbolTable::hash_of(text);
      if (const auto symbol = symbols.pins_interned() ? std::nullopt : symbols.find(text, hash)) {
        answers[request] = {*symbol, 1};
        texts.resize(start);
      } else {
        pending.push_back({request, hash, text.size()});
      }
    }
  });
  for (const auto& [texts, pending] : parts) {
    catalog_.charge_host_memory(2 * texts.size());
    std::string_view rest = texts;
    for (std::size_t at = 0; at < pending.size() && !watchdog_.has_fired(); ++at) {
      if (at + kAhead < pending.size()) symbols.prefetch(pending[at + kAhead].hash);
      const auto& [request, hash, length] = pending[at];
      if (!length) call_once(call, requests[request], answers[request], allowance);
      if (length)
        answers[request] = {symbols.intern(std::exchange(rest, rest.substr(*length)).substr(0, *length), hash), 1};
    }
  }
}

void HostAnswers::join(LatticeTable& table, const RequestBatch& requests, std::span<Answer> answers) {
  const std::vector<u64> order = in_order(requests);
  std::vector<std::size_t> keys(requests.count);
  for (const u64 request : order) {
    if (watchdog_.has_fired()) return;
    keys[request] = table.add(requests[request], host_.functions);
  }
  for (const u64 request : order) {
    const std::span<const Value> values = table.values_of(keys[request]);
    answers[request] = {values.size() == 1 ? values.front() : catalog_.records().intern(values), 1};
  }
}

void HostAnswers::fold(const planner::Aggregation& aggregation, const RequestBatch& requests,
                       std::span<Answer> answers) {
  const std::vector<frontend::Kind>& kinds = catalog_.schema()[aggregation.bindings].columns;
  const HostReservation reservation(catalog_, catalog_.rows(aggregation.bindings) * (kinds.size() + 1) * sizeof(Value));
  const std::vector<Value> bindings = sorted_bindings(catalog_, aggregation.bindings);
  for (u64 request = 0; request < requests.count; ++request)
    answers[request] = {requests[request][aggregation.initial_column], 1};

  const Dictionary dictionary(host_.types, host_.symbols, catalog_.records());
  const auto type = std::span(host_.functions.declaration(aggregation.functor).parameters).last(1);
  std::vector<Value> ties;
  for (std::size_t at = 0; at < bindings.size() && !watchdog_.has_fired(); ties.clear()) {
    const Value* const first = &bindings[at];
    for (; at < bindings.size() && differ_only_in_records(kinds, first, &bindings[at]); at += kinds.size())
      ties.push_back(bindings[at + kinds.size() - 1]);
    // The numbers of records vary from run to run, so their content decides.
    std::ranges::sort(
        ties, [&](const Value& a, const Value& b) { return std::is_lt(dictionary.compare(type, {&a, 1}, {&b, 1})); });
    Value& result = answers[static_cast<u64>(*first)].value;
    for (const Value value : ties)
      result = host_.functions.call_functor(aggregation.functor, std::array{result, value});
    catalog_.charge_host_memory();
  }
}

}  // namespace warplog::runtime
