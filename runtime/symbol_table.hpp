#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/hash_index.hpp"

namespace warplog::runtime {

/// Numbers texts densely from 0, in order of first occurrence. Any number of threads may read while none interns.
class SymbolTable {
 public:
  using Value = std::int64_t;

  SymbolTable() = default;
  /// Starts with a program's distinct constants, so that they keep the numbers that its rules use.
  explicit SymbolTable(std::span<const std::string> seed);

  // A copy's views would point into the original.
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;
  SymbolTable(SymbolTable&&) = default;
  SymbolTable& operator=(SymbolTable&&) = default;
  ~SymbolTable() = default;

  Value intern(std::string_view text);
  /// Interns another table's symbols in their order, and returns the numbers that they have here.
  std::vector<Value> intern_all(const SymbolTable& others);

  /// The view stays valid for as long as the table lives. A NUL byte follows it.
  [[nodiscard]] std::string_view text(Value symbol) const { return texts_[static_cast<std::size_t>(symbol)]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  /// About how much memory the table takes.
  [[nodiscard]] std::size_t bytes() const { return text_bytes_ + size() * kBytesPerSymbol; }

  /// For each symbol, its place among all of them in bytewise order of their texts.
  [[nodiscard]] std::vector<Value> ranks() const;

 private:
  static constexpr std::size_t kBytesPerSymbol = 64;

  Value intern(std::string_view text, std::uint64_t hash);
  std::string_view store(std::string_view text);

  std::vector<std::unique_ptr<char[]>> blocks_;  // NOLINT(*-avoid-c-arrays): bytes that never move, left uninitialised.
  std::span<char> room_;                         // What is left of the last block.
  std::vector<std::string_view> texts_;
  std::size_t text_bytes_ = 0;
  HashIndex index_;
};

}  // namespace warplog::runtime
