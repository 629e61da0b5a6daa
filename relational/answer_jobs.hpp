// Jobs (see jobs.hpp) that answer the requests for aggregates and counters.
#pragma once

#include <array>

#include "relational/code.hpp"
#include "relational/relation.hpp"
#include "relational/row_order.hpp"

namespace warplog::relational {

/// Copies requests, each followed by its position.
struct NumberRequests {
  RowsView requests;
  TensorView<Value> numbered;

  [[nodiscard]] u64 size() const { return requests.words.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const {
    return {requests.words.data(), requests.columns.data(), numbered.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 row) {
      for (u32 column = 0; column < requests.arity(); ++column) numbered.row(row)[column] = requests.read(row, column);
      numbered.row(row)[requests.arity()] = static_cast<Value>(row);
    });
  }
};

/// Answers sorted requests with consecutive numbers.
struct CountOff {
  VectorView<const RowRef> sorted;
  Answer* answers;
  u64 first;

  [[nodiscard]] u64 size() const { return sorted.rows(); }
  [[nodiscard]] std::array<const void*, 2> buffers() const { return {sorted.data(), answers}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 at) { answers[sorted[at].row] = {static_cast<Value>(first + at), 1}; });
  }
};

using operators::Aggregator;

/// An aggregate's bindings start with the position of their request. The answers start as zeros.
struct Bindings {
  RowsView rows;
  u32 value_column;
  Aggregator aggregator;
  Domain domain;
  VectorView<Answer> answers;
  const Value* symbol_keys = nullptr;  ///< For the least or the greatest of symbols.

  /// Whether the order of the values matters.
  [[nodiscard]] WARPLOG_SHARED bool sums_floats() const {
    return aggregator == Aggregator::Mean || (aggregator == Aggregator::Sum && domain == Domain::Float);
  }
};

/// Folds the bindings in any order. Zero is neutral: an extreme number is kept as a key whose greatest wins, and an
/// extreme symbol, which its key does not tell, as its number plus 1.
struct FoldBindings {
  Bindings bindings;

  [[nodiscard]] u64 size() const { return bindings.rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 4> buffers() const {
    return {bindings.rows.words.data(), bindings.rows.columns.data(), bindings.answers.data(), bindings.symbol_keys};
  }

  [[nodiscard]] WARPLOG_SHARED u64 candidate(Value value) const {
    if (bindings.domain == Domain::Symbol) return static_cast<u64>(value) + 1;
    return extreme_key(bindings.aggregator == Aggregator::Min, bindings.domain, value);
  }

  [[nodiscard]] WARPLOG_SHARED bool beats(u64 challenger, u64 held) const {
    if (bindings.domain != Domain::Symbol || held == 0) return challenger > held;
    const bool is_min = bindings.aggregator == Aggregator::Min;
    return holds(Test::Less, Domain::Symbol, static_cast<Value>((is_min ? challenger : held) - 1),
                 static_cast<Value>((is_min ? held : challenger) - 1), bindings.symbol_keys);
  }

  WARPLOG_SHARED void offer(u64& cell, u64 challenger) const {
    if (bindings.domain != Domain::Symbol) return atomic::raise_to(cell, challenger);
    for (u64 held = atomic::load(cell); beats(challenger, held);) held = atomic::swap_if(cell, held, challenger);
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    const Aggregator aggregator = bindings.aggregator;
    const bool adds = aggregator == Aggregator::Count || aggregator == Aggregator::Sum;
    // A lane folds by itself for as long as its request stays the same, so one large group is not one hot cell.
    Local<Team, u64> requests;
    Local<Team, u64> partials;
    const auto publish = [&](u32 lane) {
      if (requests[lane] == kAbsent) return;
      Answer& answer = bindings.answers[requests[lane]];
      if (adds) atomic::add(reinterpret_cast<u64&>(answer.value), partials[lane]);
      if (!adds) offer(reinterpret_cast<u64&>(answer.value), partials[lane]);
      atomic::store(answer.exists, u64{1});
    };
    team.begin(Team::kLanes);
    team.each([&](u32 lane) { requests[lane] = kAbsent; });
    in_batches(team, begin, end, [&](u64 first) {
      team.each([&](u32 lane) {
        if (const auto request = static_cast<u64>(bindings.rows.read(first + lane, 0)); request != requests[lane]) {
          publish(lane);
          requests[lane] = request;
          partials[lane] = 0;
        }
        const Value value =
            aggregator == Aggregator::Count ? 1 : bindings.rows.read(first + lane, bindings.value_column);
        if (adds) partials[lane] += static_cast<u64>(value);
        if (!adds && beats(candidate(value), partials[lane])) partials[lane] = candidate(value);
      });
    });
    team.begin(Team::kLanes);
    team.each(publish);
  }
};

/// Adds each request's values one after the other, in the order of the sorted bindings.
struct SumInOrder {
  Bindings bindings;
  VectorView<const RowRef> sorted;

  [[nodiscard]] u64 size() const { return sorted.rows(); }
  [[nodiscard]] std::array<const void*, 4> buffers() const {
    return {bindings.rows.words.data(), bindings.rows.columns.data(), bindings.answers.data(), sorted.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    const auto request_at = [&](u64 at) { return bindings.rows.read(sorted[at].row, 0); };
    each_item(team, begin, end, [&](u64 first) {
      const Value request = request_at(first);
      if (first > 0 && request_at(first - 1) == request) return;
      double sum = 0;
      u64 at = first;
      for (; at < sorted.rows() && request_at(at) == request; ++at)
        sum += to_double(bindings.domain, bindings.rows.read(sorted[at].row, bindings.value_column));
      if (bindings.aggregator == Aggregator::Mean) sum /= static_cast<double>(at - first);
      bindings.answers[request] = {from_double(sum), 1};
    });
  }
};

/// Turns what was folded into values.
struct FinishAnswers {
  Bindings bindings;

  [[nodiscard]] u64 size() const { return bindings.answers.rows(); }
  [[nodiscard]] std::array<const void*, 1> buffers() const { return {bindings.answers.data()}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    const Aggregator aggregator = bindings.aggregator;
    each_item(team, begin, end, [&](u64 request) {
      Answer& answer = bindings.answers[request];
      const auto key = static_cast<u64>(answer.value);
      if (aggregator == Aggregator::Count || aggregator == Aggregator::Sum) answer.exists = 1;
      if (aggregator == Aggregator::Min || aggregator == Aggregator::Max)
        answer.value = bindings.domain == Domain::Symbol
                           ? answer.value - static_cast<Value>(answer.exists)
                           : from_extreme_key(aggregator == Aggregator::Min, bindings.domain, key);
    });
  }
};

/// Replaces the answers to requests that a memo has. Each row is a request, followed by its answer.
struct StoreAnswers {
  RowsView rows;
  Table requests;
  Answer* answers;
  Reply reply;  ///< How rules read them.
  Domain domain;
  bool exists;  ///< Otherwise they are left without one.

  [[nodiscard]] u64 size() const { return rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 6> buffers() const {
    return {rows.words.data(), rows.columns.data(), requests.fields, requests.slots, requests.rows.data(), answers};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    in_batches(team, begin, end, [&](u64 first) {
      const auto key = [&](u32 field) { return [&, field](u32 lane) { return rows.read(first + lane, field); }; };
      Local<Team, u64> codes;
      encode(team, requests, key, codes);
      team.each([&](u32 lane) {
        Value value = rows.read(first + lane, requests.field_count);
        if (reply == Reply::Least || reply == Reply::Greatest)
          value = static_cast<Value>(extreme_key(reply == Reply::Least, domain, value));
        const u64 slot = find_slot(requests, codes[lane], key, lane);
        answers[row_slot::row_of(requests.slots[slot])] = exists ? Answer{value, 1} : Answer{};
      });
    });
  }
};

}  // namespace warplog::relational
