// What generated code and libwarplog.so say to each other. It is not for users' code.
#pragma once

#include <cstddef>
#include <string>

namespace souffle {
class SouffleProgram;
}  // namespace souffle

namespace souffle::warplog_entry {

struct LinkedFunctor {
  const char* name;
  void (*address)();  ///< Null if it is to be found in a library.
};

struct Piece {
  const char* bytes;
  std::size_t size;
};

struct EmbeddedProgram {
  const char* version;            ///< Of the warplog that generated it.
  const char* library;            ///< Where that had its library.
  const Piece* image;             ///< Up to one without bytes.
  const LinkedFunctor* functors;  ///< Up to one without a name.
};

struct Library {
  // These two stay first in every release, and tell whether the rest may be used.
  const char* version;
  const char* standard_library;
  /// Each run looks at `profile_file`.
  SouffleProgram* (*open)(const EmbeddedProgram& program, const std::string& profile_file);
  int (*main)(const EmbeddedProgram& program, int argc, char** argv);
};

/// Strings and containers pass between the two, so they must agree on this.
#if defined(_LIBCPP_VERSION)
constexpr const char* kStandardLibrary = "libc++";
#elif defined(_GLIBCXX_DEBUG)
constexpr const char* kStandardLibrary = "libstdc++ with _GLIBCXX_DEBUG";
#elif _GLIBCXX_USE_CXX11_ABI
constexpr const char* kStandardLibrary = "libstdc++";
#else
constexpr const char* kStandardLibrary = "libstdc++ with its old ABI";
#endif

}  // namespace souffle::warplog_entry

extern "C" const souffle::warplog_entry::Library* warplog_library();
