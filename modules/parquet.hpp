// Parquet's bytes to and from Arrow's C interface.
#pragma once

#include <span>
#include <string_view>

#include "modules/interface.hpp"

struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace warplog::modules {

class ParquetWriter {
 public:
  virtual ~ParquetWriter() = default;
  /// Takes a batch over, and makes it a row group.
  virtual bool write(ArrowArray& batch, Failure& failure) noexcept = 0;
  virtual bool finish(Failure& failure) noexcept = 0;
  /// The part of the file that the last of those calls made.
  [[nodiscard]] virtual std::string_view bytes() const noexcept = 0;
};

struct Parquet {
  static constexpr const char* kName = "parquet";
  static constexpr const char* kEntry = "warplog_parquet_1";

  bool (*read_schema)(std::string_view file, ArrowSchema& schema, Failure& failure) noexcept;
  /// Decodes only those fields, which are distinct and ascending. The file must outlive the stream.
  bool (*read)(std::string_view file, std::span<const std::size_t> fields, ArrowArrayStream& stream,
               Failure& failure) noexcept;
  /// Takes the schema over. The caller deletes the writer.
  ParquetWriter* (*make_writer)(ArrowSchema& schema, Failure& failure) noexcept;
};

}  // namespace warplog::modules
