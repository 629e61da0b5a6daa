#include "standalone/installation.hpp"

#include <fmt/format.h>

#include <vector>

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

/// The folders that may hold `lib` and `libexec`. A wheel has them in its Python package, away from its command, and
/// its `souffle` is a second copy of that command.
std::vector<fs::path> possible_roots() {
  const fs::path above = folder_above_command();
  std::vector<fs::path> roots{above, above.parent_path().parent_path(), above / "warplog"};
  for (const char* const lib : {"lib", "lib64"}) {
    std::error_code ignored;
    for (const fs::directory_entry& python : fs::directory_iterator(above / lib, ignored)) {
      if (!python.path().filename().native().starts_with("python")) continue;
      for (const char* const packages : {"site-packages", "dist-packages"})
        roots.push_back(python.path() / packages / "warplog");
    }
  }
  std::erase_if(roots, [](const fs::path& root) { return !is_there(root / kPrefix / "bin/souffle"); });
  return roots;
}

}  // namespace

fs::path find_souffle_prefix() {
  if (const std::vector<fs::path> roots = possible_roots(); !roots.empty()) return roots.front() / kPrefix;
  throw Error(fmt::format("there is no {}; this command has been copied or built without the rest of warplog",
                          (folder_above_command() / kPrefix / "bin/souffle").string()));
}

fs::path find_library() {
  for (const fs::path& root : possible_roots()) {
    for (const char* const lib : {"lib", WARPLOG_LIBDIR})
      if (is_there(root / lib / kLibrary)) return root / lib / kLibrary;
  }
  return kLibrary;
}

}  // namespace warplog::standalone
