// What a file's name says of its format, where no directive does.
#pragma once

#include <filesystem>
#include <string>

#include "runtime/io/transfer.hpp"

namespace warplog::runtime {

struct FileType {
  Transfer::Medium medium = Transfer::Medium::File;
  bool is_compressed = false;
  std::string unsupported;  ///< The ending, if it is that of a format which we neither read nor write.
};

[[nodiscard]] FileType type_by_name(const std::filesystem::path& file);

[[nodiscard]] bool is_named_n_triples(const std::filesystem::path& file);

/// The type of a file to be read: as its name says, except that delimited text is taken as such under any name but
/// `.json`, `.sqlite`, `.db` and RDF's. Release 1 exported it so.
[[nodiscard]] FileType type_of_input(const std::filesystem::path& file);

}  // namespace warplog::runtime
