#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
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

  Value intern(std::string_view text) { return intern(text, hash_of(text)); }
  Value intern(std::string_view text, std::uint64_t hash);
  [[nodiscard]] static std::uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }
  /// Asks for the memory that interning a text with this hash will read.
  void prefetch(std::uint64_t hash) const { index_.prefetch(hash); }
  /// Leaves the next number without a symbol, as if that had been freed.
  void skip_number() { texts_.emplace_back(kFreed.data(), 0); }
  /// Interns another table's symbols in their order, and returns the numbers that they have here.
  std::vector<Value> intern_all(const SymbolTable& others);

  /// The view stays valid until symbols are freed. A NUL byte follows it.
  [[nodiscard]] std::string_view text(Value symbol) const { return texts_[static_cast<std::size_t>(symbol)]; }
  /// All numbers are below this.
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  [[nodiscard]] bool contains(Value symbol) const {
    return static_cast<std::size_t>(symbol) < size() && text(symbol).data() != kFreed.data();
  }
  [[nodiscard]] bool has_text(std::string_view text) const { return find(text, hash_of(text)).has_value(); }
  [[nodiscard]] std::optional<Value> find(std::string_view text, std::uint64_t hash) const;
  /// About how much memory the table takes.
  [[nodiscard]] std::size_t bytes() const {
    return stored_bytes_ + index_.size() * kBytesPerSymbol + (size() - index_.size()) * sizeof(std::string_view);
  }
  /// Changes whenever the symbols do.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  /// How often symbols have been freed, which may move the texts of the others.
  [[nodiscard]] std::uint64_t collections() const { return collections_; }

  /// For each symbol, its place among all of them in bytewise order of their texts. The first `unsorted` ones come
  /// first, as they are numbered.
  [[nodiscard]] std::vector<Value> ranks(unsigned threads = 1, std::size_t unsorted = 0) const;

  /// It will never be freed.
  void pin(Value symbol);
  /// While this is set, `intern` pins what it returns.
  void pin_interned(bool pins) { pins_interned_ = pins; }
  [[nodiscard]] bool pins_interned() const { return pins_interned_; }
  /// Frees the symbols that are neither live nor pinned. New ones get their numbers.
  void keep_only(const std::vector<bool>& is_live);
  /// From now on, a new symbol gets a higher number than any other.
  void keep_order();

 private:
  static constexpr std::size_t kBytesPerSymbol = 64;
  static constexpr std::array<char, 1> kFreed{};

  Value add(std::string_view text, std::uint64_t hash);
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
  std::uint64_t collections_ = 0;
};

}  // namespace warplog::runtime
