#include "frontend/source/files.hpp"

#include <system_error>

namespace warplog::frontend {

bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::string canonical_name(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path canonical = std::filesystem::canonical(path, error);
  return error ? path.string() : canonical.string();
}

}  // namespace warplog::frontend
