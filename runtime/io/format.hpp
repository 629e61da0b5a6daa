// The one interface between the database and the media that hold rows.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "runtime/io/dictionary.hpp"
#include "runtime/io/input_bytes.hpp"
#include "runtime/io/staged_file.hpp"
#include "runtime/io/transfer.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {

/// Receives `count` rows, one after the other. The memory is valid during the call.
using RowSink = std::function<void(std::span<const frontend::Value> values, std::uint64_t count)>;
/// Hands a relation's rows to a sink, in order and in chunks.
using RowSource = std::function<void(const RowSink&)>;

/// A line each.
using Warnings = std::vector<std::string>;

struct Origin {
  std::filesystem::path directory;
  std::istream& console;
  unsigned threads = 1;
  /// Of a text's rows, only those in this one of so many parts are read.
  unsigned part = 0;
  unsigned parts = 1;
};

/// Changes that take effect together, or not at all.
class Transaction {
 public:
  virtual ~Transaction() = default;
  /// Does the part of committing that may fail, and can still be rolled back. Both throw OutputError.
  virtual void prepare_commit() = 0;
  virtual void commit() = 0;
};

struct Destination {
  std::filesystem::path directory;
  std::ostream& console;
  unsigned threads = 1;
  std::stop_token stop;          ///< Ends a wait for a lock.
  std::deque<StagedFile> files;  ///< Complete and closed, but not yet published.
  std::map<std::filesystem::path, std::unique_ptr<Transaction>> transactions;
  Warnings warnings;
  std::size_t buffer_bytes = std::size_t{1} << 20;  ///< For the text of the relation that is being written.

  /// Adds a file, which the caller writes and closes.
  StagedFile& add_file(const Transfer& transfer);
  /// Makes all that was written appear.
  void publish();
};

struct Format {
  /// Throws InputError, perhaps after the sink has had some rows.
  Warnings (*read)(const Transfer&, const frontend::Relation&, const Origin&, Dictionary&, const RowSink&);
  /// Throws OutputError.
  void (*write)(const Transfer&, const frontend::Relation&, const RowSource&, const Dictionary&, Destination&);
};

[[nodiscard]] const Format& format_of(Transfer::Medium medium);

/// For a source of facts that fails as a whole.
[[nodiscard]] InputError unreadable(std::string_view source, const frontend::Relation& relation,
                                    std::string_view cause);

/// `source` is a path or a stream, which messages call `name`. Throws InputError.
template <typename Source>
[[nodiscard]] InputBytes open_input(Source& source, std::string_view name, const frontend::Relation& relation) {
  try {
    return InputBytes(source);
  } catch (const std::runtime_error& cause) {
    throw unreadable(name, relation, cause.what());
  }
}

/// Likewise. If the file is missing, the message names a similar one.
[[nodiscard]] InputBytes open_file(const std::filesystem::path& file, const frontend::Relation& relation);

/// Throws OutputError if the console has failed.
void check_console(const std::ostream& console);

}  // namespace warplog::runtime
