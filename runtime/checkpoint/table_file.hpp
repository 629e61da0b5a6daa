// The container of a checkpoint: a line that names its format, tables, and the CRC-32 of all that, as eight bytes. Each
// table is a stream of Arrow's IPC format. docs/changes.md lists the tables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/io/staged_file.hpp"

namespace warplog::runtime {

inline constexpr std::string_view kCheckpointHeading = "warplog checkpoint, format ";
inline constexpr unsigned kCheckpointFormat = 2;
/// With its line break. A multiple of eight keeps Arrow's buffers aligned.
inline constexpr std::size_t kHeadingBytes = 32;

/// Its schema's metadata. The key `table` says what it holds.
using TableProperties = std::map<std::string, std::string>;

/// Takes `count` rows, one after the other.
using RowChunks = std::function<void(std::span<const frontend::Value> values, std::uint64_t count)>;
/// None for a null.
using OptionalText = std::optional<std::string_view>;

/// Its members throw OutputError.
class TableWriter {
 public:
  explicit TableWriter(const std::filesystem::path& file);

  /// A column of 64 bits for each of `columns`.
  void write_rows(const TableProperties& properties, std::span<const frontend::Column> columns,
                  const std::function<void(const RowChunks&)>& produce);
  /// One binary column.
  void write_texts(const TableProperties& properties, std::size_t count,
                   const std::function<OptionalText(std::size_t)>& text);
  /// Until then, an earlier file stays as it is.
  void publish();

 private:
  class Stream;

  void write(std::string_view bytes);

  StagedFile file_;
  std::uint64_t checksum_ = 0;
};

/// Its members throw InputError.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& file);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  /// Goes to the next table, which must then be read.
  const TableProperties& next();
  void read_rows(std::size_t arity, const RowChunks& sink);
  void read_texts(const std::function<void(OptionalText)>& sink);
  void require_end();

  [[nodiscard]] std::uint64_t file_bytes() const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warplog::runtime
