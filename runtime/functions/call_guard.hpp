// Lets a program that owns its process watch over the calls of functors in users' libraries. The library installs no
// signal handlers, so only such a program can tell of a crash.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <variant>

namespace warplog::runtime {

struct FunctorCall {
  using Argument = std::variant<std::int64_t, std::uint64_t, double, const char*>;

  std::string_view name;
  std::span<const Argument> arguments;
};

/// If set, it gets each call, and must `invoke` it. It may be changed only while no database exists.
inline void (*call_guard)(const FunctorCall& call, const std::function<void()>& invoke) = nullptr;

}  // namespace warplog::runtime
