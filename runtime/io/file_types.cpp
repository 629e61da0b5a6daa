#include "runtime/io/file_types.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>
#include <string_view>

#include "runtime/io/input_bytes.hpp"
#include "support/byte_order_mark.hpp"

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;
using Medium = Transfer::Medium;

constexpr std::array kSqliteEndings{".sqlite", ".sqlite3", ".db", ".db3"};
constexpr std::array kParquetEndings{".parquet", ".parq", ".pq"};
constexpr std::array kUnsupportedEndings{
    ".7z",   ".arrow", ".arrows", ".avro", ".br",    ".bz2",  ".ddb",         ".duckdb", ".feather", ".h5",
    ".hdf5", ".htm",   ".html",   ".ipc",  ".jsonl", ".lz4",  ".ndjson",      ".npy",    ".npz",     ".ods",
    ".orc",  ".pdf",   ".pickle", ".pkl",  ".pt",    ".rds",  ".safetensors", ".tar",    ".tgz",     ".xls",
    ".xlsb", ".xlsm",  ".xlsx",   ".xml",  ".xz",    ".yaml", ".yml",         ".zip",    ".zst",     ".zstd"};

std::string ending_of(const fs::path& file) {
  std::string ending = file.extension();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

/// Binary formats hold a NUL near their start, and markup starts with a bracket.
bool holds_delimited_text(const fs::path& file) {
  constexpr std::size_t kStart = 4096;
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return false;
  try {
    const InputBytes bytes(file);
    const std::string_view start = bytes.view().substr(0, kStart);
    const std::size_t first = start.find_first_not_of(std::string(" \r\n").append(kByteOrderMark));
    return start.find('\0') == std::string_view::npos && (start.empty() || start.find_first_of("[{<") != first);
  } catch (const std::runtime_error&) {
    return false;  // Reading it will give the cause.
  }
}

}  // namespace

FileType type_by_name(const fs::path& file) {
  FileType type{.is_compressed = ending_of(file) == ".gz"};
  const std::string ending = ending_of(type.is_compressed ? file.stem() : file);
  const bool is_sqlite = std::ranges::count(kSqliteEndings, ending) > 0;
  if (std::ranges::count(kUnsupportedEndings, ending) > 0 || (is_sqlite && type.is_compressed)) {
    type.unsupported = type.is_compressed ? ending + ".gz" : ending;
  } else if (is_sqlite) {
    type.medium = Medium::Sqlite;
  } else if (ending == ".json") {
    type.medium = Medium::JsonFile;
  } else if (std::ranges::count(kParquetEndings, ending) > 0) {
    type.medium = Medium::Parquet;
  } else if (ending == ".nt" || ending == ".ttl") {
    type.medium = Medium::Rdf;
  }
  return type;
}

bool is_named_n_triples(const fs::path& file) {
  return ending_of(ending_of(file) == ".gz" ? file.stem() : file) == ".nt";
}

FileType type_of_input(const fs::path& file) {
  const FileType type = type_by_name(file);
  const bool is_settled = (type.medium == Medium::File && type.unsupported.empty()) || type.medium == Medium::Rdf ||
                          file.extension() == ".json" || file.extension() == ".sqlite" || file.extension() == ".db";
  return is_settled || !holds_delimited_text(file) ? type : FileType{};
}

}  // namespace warplog::runtime
