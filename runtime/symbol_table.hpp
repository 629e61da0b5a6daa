#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/hash_index.hpp"

namespace warplog::runtime {

/// Numbers texts from 0, in order of first occurrence until some are freed. Any number of threads may read while none
/// interns.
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

  /// The view stays valid until symbols are freed. A NUL byte follows it.
  [[nodiscard]] std::string_view text(Value symbol) const { return texts_[static_cast<std::size_t>(symbol)]; }
  /// All numbers are below this.
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  [[nodiscard]] bool contains(Value symbol) const {
    return static_cast<std::size_t>(symbol) < size() && text(symbol).data() != kFreed.data();
  }
  [[nodiscard]] bool has_text(std::string_view text) const;
  /// About how much memory the table takes.
  [[nodiscard]] std::size_t bytes() const {
    return stored_bytes_ + index_.size() * kBytesPerSymbol + (size() - index_.size()) * sizeof(std::string_view);
  }
  /// Changes whenever the symbols do.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  /// For each symbol, its place among all of them in bytewise order of their texts.
  [[nodiscard]] std::vector<Value> ranks() const;

  /// It will never be freed.
  void pin(Value symbol);
  /// While this is set, `intern` pins what it returns.
  void pin_interned(bool pins) { pins_interned_ = pins; }
  /// Frees the symbols that are neither live nor pinned. New ones get their numbers.
  void keep_only(const std::vector<bool>& is_live);
  /// From now on, a new symbol gets a higher number than any other.
  void keep_order();

 private:
  static constexpr std::size_t kBytesPerSymbol = 64;
  static constexpr std::array<char, 1> kFreed{};

  Value intern(std::string_view text, std::uint64_t hash);
  std::string_view store(std::string_view text);
  void compact_texts();

  std::vector<std::unique_ptr<char[]>> blocks_;  // NOLINT(*-avoid-c-arrays): bytes that never move, left uninitialised.
  std::span<char> room_;                         // What is left of the last block.
  std::vector<std::string_view> texts_;
  std::size_t stored_bytes_ = 0;
  HashIndex index_;
  std::vector<std::size_t> free_numbers_;  // The least comes last.
  std::vector<bool> is_pinned_;
  bool pins_interned_ = false;
  bool keeps_order_ = false;
  std::uint64_t version_ = 0;
};

}  // namespace warplog::runtime
