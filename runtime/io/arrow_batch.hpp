#pragma once

#include <cstddef>
#include <cstdint>
#include <nanoarrow/nanoarrow.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/io/dictionary.hpp"

namespace warplog::runtime {

/// Collects rows as a record batch of Arrow. Records and branches are text, as `read_arrow` takes them.
class ArrowBatch {
 public:
  /// Both must outlive it.
  ArrowBatch(std::span<const frontend::Column> columns, const Dictionary& dictionary);

  [[nodiscard]] nanoarrow::UniqueSchema schema() const;
  [[nodiscard]] std::int64_t rows() const { return batch_->length; }
  [[nodiscard]] std::size_t text_bytes() const { return text_bytes_; }

  /// Throws BadFact for text that is not UTF-8, or too long.
  void append(std::span<const frontend::Value> row);
  /// Leaves it empty.
  [[nodiscard]] nanoarrow::UniqueArray take();

 private:
  void start();
  [[nodiscard]] std::string_view spell(const frontend::Column& column, frontend::Value value);
  void begin_value(const frontend::Column& column, frontend::Value value);

  std::span<const frontend::Column> columns_;
  const Dictionary& dictionary_;
  nanoarrow::UniqueArray batch_;
  std::size_t text_bytes_ = 0;
  std::string text_;
  // Each with how many of its fields are spelled. A long list is a deep record, too deep for recursion.
  std::vector<std::pair<Compound, std::size_t>> open_;
};

}  // namespace warplog::runtime
