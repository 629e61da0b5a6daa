// Lets a program that owns its process watch over the calls of functors in users' libraries. The library installs no
// signal handlers, so only such a program can tell of a crash.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>

namespace warplog::runtime {

struct FunctorCall {
  /// A number, a symbol, or text that stands between them.
  using Token = std::variant<std::int64_t, std::uint64_t, double, const char*, std::string_view>;
  using Sink = std::function<void(const Token&)>;

  std::string_view name;
  /// It does not allocate, so a signal handler may call it.
  std::function<void(const Sink&)> list_arguments;
};

/// If set, it gets each call, and must `invoke` it. It may be changed only while no database exists.
inline void (*call_guard)(const FunctorCall& call, const std::function<void()>& invoke) = nullptr;

}  // namespace warplog::runtime
