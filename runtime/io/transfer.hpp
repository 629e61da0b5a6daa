#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/program.hpp"
#include "warplog/table_options.hpp"

namespace warplog::runtime {

/// How rows are spelled as lines of text.
struct Dialect {
  /// What becomes of a row of symbols that may be a header, unless `headers` is set.
  enum class HeaderPolicy : std::uint8_t {
    Warn,       ///< It is kept, with a warning.
    Detect,     ///< There is no directive to say, so it is skipped if it names the columns.
    Undeclared  ///< Nor have the columns names to go by, so any first row gets a warning.
  };

  std::string delimiter = "\t";
  bool rfc4180 = false;
  bool headers = false;
  std::string header;                ///< The line that `headers` writes.
  std::vector<std::size_t> sources;  ///< For each column, the field of a line that it is read from.
  bool names_delimiter = false;      ///< Whether the program chose it, so that no other may be inferred.
  bool merges_delimiters = false;    ///< Whether a run of them counts as one, and none stands at a line's ends.
  bool is_verbatim = false;          ///< Whether all is known to be meant as it stands, and gets no warning.
  HeaderPolicy header_policy = HeaderPolicy::Warn;
  char line_end = '\n';
  std::optional<std::size_t> most_fields;  ///< If set, a row with more is an error.

  /// How many fields of a row are read.
  [[nodiscard]] std::size_t width() const { return sources.empty() ? 0 : std::ranges::max(sources) + 1; }
};

/// A directive with its parameters understood: the rows of one relation, on their way in or out.
struct Transfer {
  enum class Medium : std::uint8_t { File, Console, Sqlite, JsonFile, JsonConsole, Parquet, Rdf };

  frontend::Directive::Action action = frontend::Directive::Action::Input;
  Medium medium = Medium::File;
  frontend::RelationId relation = 0;
  std::string name;            ///< What the relation is called outside the program.
  std::filesystem::path file;  ///< Absolute, or relative to the directory of facts or of outputs.
  bool compress = false;
  bool as_objects = false;  ///< Whether JSON names each value.
  Dialect dialect;
  frontend::Position position;
  TableOptions table;  ///< For reading Parquet.

  /// Whether `file` is one of SQLite's URIs rather than a path.
  [[nodiscard]] bool is_uri() const { return medium == Medium::Sqlite && file.native().starts_with("file:"); }
  [[nodiscard]] bool uses_file() const {
    return medium != Medium::Console && medium != Medium::JsonConsole && !is_uri();
  }
};

/// Why the medium cannot read or write such columns, or nothing if it can.
[[nodiscard]] std::string why_unfit(const Transfer& transfer, const frontend::Relation& relation);

/// The program's transfers, in source order. A wrong parameter adds an error, and one that is ignored a warning.
[[nodiscard]] std::vector<Transfer> resolve_transfers(const frontend::Program& program,
                                                      std::vector<frontend::Diagnostic>& diagnostics);

}  // namespace warplog::runtime
