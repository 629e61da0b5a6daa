#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/hash_index.hpp"

namespace warplog::runtime {

/// The answers that a functor has given, by their arguments.
class AnswerCache {
 public:
  using Value = frontend::Value;
  /// Judges the arguments, which are followed by the answer.
  using EntryTest = std::function<bool(std::span<const Value> entry)>;

  /// Calls `compute` unless the answer is known. If that throws, nothing is remembered.
  Value answer(std::span<const Value> arguments, const std::function<Value()>& compute);

  /// Keeps the entries that pass the test. A very large cache also drops those unused since the last sweep.
  void sweep(const EntryTest& is_valid);

  [[nodiscard]] std::size_t bytes() const;

 private:
  std::vector<Value> entries_;
  std::vector<bool> is_used_;
  HashIndex index_;
};

}  // namespace warplog::runtime
