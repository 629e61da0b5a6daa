// Any bytes as a program: the front end gives a program that prints, or an error that renders.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include "frontend/compile.hpp"
#include "frontend/print.hpp"

namespace {

namespace fs = std::filesystem;

/// The only folder from which a program may read. It holds the preprocessor's scratch files too.
class Sandbox {
 public:
  Sandbox() {
    fs::create_directories(folder_);
    setenv("TMPDIR", folder_.c_str(), 1);
    std::ofstream(folder_ / "part.dl") << ".once\n.decl part(x: number)\npart(__LINE__).\n";
    std::ofstream(folder_ / "macros.dl") << "#define TWICE(x) x, x\n#define JOIN(a, b) a##b\n";
  }
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() { fs::remove_all(folder_); }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  [[nodiscard]] bool holds(const char* path) const {
    std::error_code ignored;
    return fs::canonical(path, ignored).parent_path().string().starts_with(folder_.string());
  }

 private:
  fs::path folder_ = fs::canonical(fs::temp_directory_path()) / ("warplog-fuzz-" + std::to_string(getpid()));
};

/// Null between inputs, when libFuzzer opens its own files.
thread_local const Sandbox* in_force = nullptr;

}  // namespace

// The preprocessor and the file streams open files through these, which the linker's --wrap puts in place.
std::FILE* open_any(const char* path, const char* mode) __asm__("__real_fopen64");
std::FILE* open_confined(const char* path, const char* mode) __asm__("__wrap_fopen64");
std::FILE* open_confined_for_c(const char* path, const char* mode) __asm__("__wrap_fopen");

std::FILE* open_confined(const char* path, const char* mode) {
  if (in_force == nullptr || mode[0] == 'w' || in_force->holds(path)) return open_any(path, mode);
  errno = EACCES;
  return nullptr;
}

std::FILE* open_confined_for_c(const char* path, const char* mode) { return open_confined(path, mode); }

// mcpp compares names with a length that can pass the end of the shorter, where they have already differed. A small
// quarantine keeps the preprocessor's fork cheap.
// NOLINTNEXTLINE(readability-identifier-naming): the name is the sanitizer's.
extern "C" const char* __asan_default_options() {
  return "strict_memcmp=0:quarantine_size_mb=32:malloc_context_size=6";
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using warplog::frontend::Diagnostic;
  static const Sandbox sandbox;

  in_force = &sandbox;
  const auto compilation = warplog::frontend::compile_text(std::string(data, data + size), "p.dl",
                                                           {.include_directories = {sandbox.folder()}});
  in_force = nullptr;

  const bool has_error =
      std::ranges::count(compilation.diagnostics, warplog::frontend::Severity::Error, &Diagnostic::severity) > 0;
  if (has_error == compilation.program.has_value()) std::abort();
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (!render(diagnostic).ends_with('\n')) std::abort();
  }
  if (compilation.program) static_cast<void>(to_string(*compilation.program));
  return 0;
}
