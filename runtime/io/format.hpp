// The one interface between the database and the media that hold rows.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/staged_file.hpp"
#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

/// Receives `count` rows, one after the other. The memory is valid during the call.
using RowSink = std::function<void(std::span<const frontend::Value> values, std::uint64_t count)>;
/// Hands a relation's rows to a sink, in order and in chunks.
using RowSource = std::function<void(const RowSink&)>;

struct Origin {
  std::filesystem::path directory;
  std::istream& console;
};

struct Destination {
  std::filesystem::path directory;
  std::ostream& console;
  std::deque<StagedFile> files;  ///< Complete and closed, but not yet published.
};

struct Format {
  /// Throws InputError.
  Rows (*read)(const Transfer&, const frontend::Relation&, const Origin&, Dictionary&);
  /// Throws OutputError.
  void (*write)(const Transfer&, const frontend::Relation&, const RowSource&, const Dictionary&, Destination&);
};

/// Null for a medium that warplog cannot use.
[[nodiscard]] const Format* find_format(Transfer::Medium medium);

}  // namespace warplog::runtime
