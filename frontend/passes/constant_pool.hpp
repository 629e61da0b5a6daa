// Numbers the records and symbols that flattening finds to be constant.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

class ConstantPool {
 public:
  /// Adds to a draft's constants, or else to the program's records and symbols.
  explicit ConstantPool(Unit& unit) : program_(&unit.program), shared_(unit.constants) {}

  /// Of fields that are all constants.
  [[nodiscard]] Term record(const std::vector<Term>& fields);

  /// Searches all symbols, and so suits only the few that a program does not spell out.
  [[nodiscard]] Term symbol(std::string_view text);

 private:
  struct Hash {
    std::size_t operator()(const std::vector<Value>& fields) const;
  };

  Program* program_;
  Constants* shared_;
  std::unordered_map<std::vector<Value>, Value, Hash> numbers_;
};

}  // namespace warplog::frontend
