#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string_view>

#include "frontend/program.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// Writes one relation as text, in Soufflé's format. All arguments must outlive it.
class FactWriter {
 public:
  FactWriter(std::ostream& stream, const frontend::Relation& relation, std::string_view delimiter,
             const SymbolTable& symbols)
      : stream_(stream), relation_(relation), delimiter_(delimiter), symbols_(symbols) {}

  /// A line for each of `count` rows, which lie one after the other in `values`.
  void write_rows(std::span<const frontend::Value> values, std::uint64_t count);

  /// These two set a relation apart from the others on a console.
  void write_heading();
  void write_footing();

 private:
  std::ostream& stream_;
  const frontend::Relation& relation_;
  std::string_view delimiter_;
  const SymbolTable& symbols_;
};

}  // namespace warplog::runtime
