#include "runtime/io/modules.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;

/// Nothing if this code is part of an executable.
fs::path folder_of_library() {
  Dl_info ignored;
  link_map* image = nullptr;
  dladdr1(reinterpret_cast<void*>(&folder_of_library), &ignored, reinterpret_cast<void**>(&image), RTLD_DL_LINKMAP);
  if (image == nullptr || image->l_name[0] == '\0') return {};
  // Unlike the library's name, this does not depend on the working directory.
  std::array<char, PATH_MAX> origin{};
  return dlinfo(image, RTLD_DI_ORIGIN, origin.data()) == 0 ? origin.data() : "";
}

std::vector<fs::path> module_folders() {
  if (const char* const named = secure_getenv("WARPLOG_MODULES"); named != nullptr && *named != '\0') return {named};
  if (const fs::path folder = folder_of_library(); !folder.empty()) return {folder / "warplog"};
  std::vector<fs::path> folders;
  for (const fs::path& root : installation_roots()) {
    for (const char* const lib : {"lib", WARPLOG_LIBDIR}) folders.push_back(root / lib / "warplog");
  }
  return folders;
}

}  // namespace

// A wheel has them in its Python package, away from its command, and its `souffle` is a second copy of that command.
std::vector<fs::path> installation_roots() {
  std::error_code ignored;
  const fs::path above = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  if (above.empty()) return {};
  std::vector<fs::path> roots{above, above.parent_path().parent_path(), above / "warplog"};
  for (const char* const lib : {"lib", "lib64"}) {
    for (const fs::directory_entry& python : fs::directory_iterator(above / lib, ignored)) {
      if (!python.path().filename().native().starts_with("python")) continue;
      for (const char* const packages : {"site-packages", "dist-packages"})
        roots.push_back(python.path() / packages / "warplog");
    }
  }
  std::erase_if(roots,
                [&](const fs::path& root) { return !fs::exists(root / "libexec/warplog/bin/souffle", ignored); });
  return roots;
}

const void* load_module(const char* name, const char* entry) {
  const std::string file = fmt::format("libwarplog_{}.so", name);
  std::string problem = "was not found";
  for (const fs::path& folder : module_folders()) {
    if (std::error_code ignored; !fs::exists(folder / file, ignored)) continue;
    void* const module = dlopen((folder / file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (void* const function = module == nullptr ? nullptr : dlsym(module, entry))
      return reinterpret_cast<const void* (*)()>(function)();
    problem = fmt::format("cannot be loaded ({})", dlerror());
    break;
  }
  throw std::runtime_error(
      fmt::format("IO={} needs the module {}, which {}. Install warplog's whole archive or its wheel, which have it in "
                  "lib/warplog/, or set WARPLOG_MODULES to that folder",
                  name, file, problem));
}

}  // namespace warplog::runtime
