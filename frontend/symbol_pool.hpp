// Numbers a program's string constants in order of first occurrence.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warplog::frontend {

/// A flat hash table: with millions of inline facts, a node-based one costs as much as parsing them.
class SymbolPool {
 public:
  [[nodiscard]] std::uint32_t intern(std::string text);

  [[nodiscard]] const std::string& text(std::uint64_t number) const { return texts_[number]; }

  /// By number. Leaves the pool empty.
  [[nodiscard]] std::vector<std::string> take();

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number_plus_one = 0;  ///< Zero in a free slot.
  };

  void grow();

  std::vector<std::string> texts_;
  std::vector<Slot> slots_;  ///< A power of two of them, at most half in use.
};

}  // namespace warplog::frontend
