#include "standalone/installation.hpp"

#include <fmt/format.h>

#include <vector>

#include "runtime/io/modules.hpp"
#include "warplog/errors.hpp"

namespace warplog::standalone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPrefix = "libexec/warplog";
constexpr const char* kLibrary = "libwarplog.so." WARPLOG_SOVERSION;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path folder_above_command() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

}  // namespace

fs::path find_souffle_prefix() {
  if (const std::vector<fs::path> roots = runtime::installation_roots(); !roots.empty()) return roots.front() / kPrefix;
  throw Error(fmt::format("there is no {}; this command has been copied or built without the rest of warplog",
                          (folder_above_command() / kPrefix / "bin/souffle").string()));
}

fs::path find_library() {
  for (const fs::path& root : runtime::installation_roots()) {
    for (const char* const lib : {"lib", WARPLOG_LIBDIR})
      if (is_there(root / lib / kLibrary)) return root / lib / kLibrary;
  }
  return kLibrary;
}

}  // namespace warplog::standalone
