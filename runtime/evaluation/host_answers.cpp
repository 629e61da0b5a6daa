#include "runtime/evaluation/host_answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "relational/errors.hpp"
#include "runtime/evaluation/sorted_rows.hpp"
#include "runtime/io/dictionary.hpp"

namespace warplog::runtime {
namespace {

using relational::Answer;
using relational::RowsView;

/// Requests in the host's memory.
class RequestBatch {
 public:
  RequestBatch(RunContext& context, RowsView requests)
      : arity_(requests.arity()),
        reservation_(context, requests.words.rows() * ((arity_ + 1) * sizeof(Value) + sizeof(Answer))),
        values_(requests.words.rows() * arity_),
        order_(requests.words.rows()) {
    context.backend().download(values_.data(), requests.words.data(), requests.words.bytes());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_,
                      [&](u64 a, u64 b) { return std::ranges::lexicographical_compare((*this)[a], (*this)[b]); });
  }

  [[nodiscard]] u64 size() const { return order_.size(); }
  std::span<const Value> operator[](u64 request) const { return std::span(values_).subspan(request * arity_, arity_); }
  /// Workers ask in any order, which should not show in the numbers of new symbols or in a functor's side effects.
  [[nodiscard]] const std::vector<u64>& in_order() const { return order_; }

 private:
  u32 arity_;
  HostReservation reservation_;
  std::vector<Value> values_;
  std::vector<u64> order_;
};

/// Lets the work read every record and make new ones. Only those that a side lacks travel.
template <class Work>
void with_records(RunContext& context, const Work& work) {
  context.catalog.export_records();
  work();
  context.catalog.import_records();
  context.charge_host_memory();
}

/// The bindings, in the order of their columns. Records among them go last, by the content of the value.
std::vector<Value> sorted_bindings(RunContext& context, const planner::Aggregation& aggregation) {
  if (context.catalog.rows(aggregation.bindings) == 0) return {};
  const Relation& relation = context.catalog.relation(aggregation.bindings);
  const std::vector<frontend::Kind>& kinds = context.schedule.relations[aggregation.bindings].columns;
  const auto order = sort_rows(context.backend(), relation.rows(), relation.ranges(), kinds, context.ranks,
                               SymbolOrder::ByOccurrence, Records::Ignore);
  const auto sorted = Tensor<Value>::uninitialised(context.backend(), order.rows(), relation.rows().arity());
  context.backend().run(relational::GatherRows{relation.rows(), order.view(), sorted.view()});
  return sorted.to_host();
}

bool differ_only_in_records(std::span<const frontend::Kind> kinds, const Value* a, const Value* b) {
  for (std::size_t column = 0; column < kinds.size(); ++column)
    if (kinds[column] != frontend::Kind::Record && a[column] != b[column]) return false;
  return true;
}

}  // namespace

std::vector<Answer> answer_calls(RunContext& context, const frontend::Call& call, RowsView requests) {
  const RequestBatch batch(context, requests);
  std::vector<Answer> answers(batch.size());
  const auto call_all = [&] {
    Allowance allowance{[&] { return context.watchdog->has_fired(); }};
    for (const u64 request : batch.in_order()) {
      if (context.watchdog->has_fired()) break;
      context.charge_host_memory(context.functions.bytes_needed(call, batch[request]));
      allowance.bytes = context.backend().pool().available();
      if (const std::optional<Value> value = context.functions.evaluate(call, batch[request], allowance))
        answers[request] = {*value, 1};
      if (allowance.peak_bytes > allowance.bytes) {
        throw relational::OutOfMemory(
            fmt::format("no room to backtrack in the pattern {:?}", context.symbols.text(batch[request].front())));
      }
      if (allowance.peak_bytes > 0) context.charge_host_memory(std::exchange(allowance.peak_bytes, 0));
    }
    context.charge_host_memory();
  };
  const bool is_stateful =
      call.function == frontend::Function::User && context.functions.declaration(call.functor).is_stateful;
  is_stateful ? with_records(context, call_all) : call_all();
  return answers;
}

std::vector<Answer> fold_with_functor(RunContext& context, const planner::Aggregation& aggregation, RowsView requests) {
  const RequestBatch batch(context, requests);
  const std::vector<frontend::Kind>& kinds = context.schedule.relations[aggregation.bindings].columns;
  const HostReservation reservation(context,
                                    context.catalog.rows(aggregation.bindings) * (kinds.size() + 1) * sizeof(Value));
  const std::vector<Value> bindings = sorted_bindings(context, aggregation);
  std::vector<Answer> answers(batch.size());
  for (u64 request = 0; request < batch.size(); ++request)
    answers[request] = {batch[request][aggregation.initial_column], 1};

  with_records(context, [&] {
    const Dictionary dictionary(context.types, context.symbols, context.catalog.records());
    const auto type = std::span(context.functions.declaration(aggregation.functor).parameters).last(1);
    std::vector<Value> ties;
    for (std::size_t at = 0; at < bindings.size() && !context.watchdog->has_fired(); ties.clear()) {
      const Value* const first = &bindings[at];
      for (; at < bindings.size() && differ_only_in_records(kinds, first, &bindings[at]); at += kinds.size())
        ties.push_back(bindings[at + kinds.size() - 1]);
      // The numbers of records vary from run to run.
      std::ranges::sort(
          ties, [&](const Value& a, const Value& b) { return std::is_lt(dictionary.compare(type, {&a, 1}, {&b, 1})); });
      Value& result = answers[static_cast<u64>(*first)].value;
      for (const Value value : ties)
        result = context.functions.call_functor(aggregation.functor, std::array{result, value});
      context.charge_host_memory();
    }
  });
  return answers;
}

std::vector<Answer> join_lattice_values(RunContext& context, const planner::LatticeJoin& join, RelationId memo,
                                        RowsView requests) {
  const RequestBatch batch(context, requests);
  std::optional<LatticeTable>& known = context.catalog.lattice(memo);
  LatticeTable& table = known ? *known : known.emplace(requests.arity(), join.functors);
  std::vector<Answer> answers(batch.size());
  with_records(context, [&] {
    std::vector<std::size_t> keys(batch.size());
    for (const u64 request : batch.in_order()) {
      if (context.watchdog->has_fired()) return;
      keys[request] = table.add(batch[request], context.functions);
    }
    for (const u64 request : batch.in_order()) {
      const std::span<const Value> values = table.values_of(keys[request]);
      answers[request] = {values.size() == 1 ? values.front() : context.catalog.records().intern(values), 1};
    }
  });
  return answers;
}

}  // namespace warplog::runtime
