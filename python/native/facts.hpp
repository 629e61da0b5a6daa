// Python's rows as facts of a relation.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "python/native/bindings.hpp"
#include "warplog/errors.hpp"
#include "warplog/value.hpp"

namespace warplog::python {

/// Converts rows for the columns that they go into, which decide what a decimal or a null means.
class Facts {
 public:
  /// Needs the GIL. Throws InputError.
  Facts(nb::handle iterable, std::string relation, std::vector<Column> columns, bool skips_nulls);

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  /// The library's error about one of `rows`, with the number that the row had before any were skipped.
  [[nodiscard]] InputError renumbered(const InputError& error) const;

 private:
  [[nodiscard]] bool has_null(std::span<const nb::object> fields) const;
  [[nodiscard]] Row convert(std::span<const nb::object> fields);
  [[nodiscard]] Value convert(nb::handle field, std::size_t column);
  void require_same_unit(std::string_view unit, std::size_t column);

  std::string relation_;
  std::vector<Column> columns_;
  std::vector<std::string> units_;  // What the integers of each column have counted so far.
  std::vector<Row> rows_;
  std::vector<std::size_t> skipped_;  // Counted from 1.
};

}  // namespace warplog::python
