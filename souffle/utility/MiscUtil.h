// The few helpers that functors and drivers use.
#pragma once

// Users' code counts on this header for most of these.
#include <algorithm>
#include <cassert>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace souffle {

template <class T>
using Own = std::unique_ptr<T>;
template <class T>
using VecOwn = std::vector<Own<T>>;

template <class Base, class Made = Base, class... Arguments>
Own<Base> mk(Arguments&&... arguments) {
  return std::make_unique<Made>(std::forward<Arguments>(arguments)...);
}

using std::chrono::microseconds;
using std::chrono::steady_clock;
using time_point = steady_clock::time_point;
inline time_point now() { return steady_clock::now(); }
inline auto duration_in_ms(time_point start, time_point end) { return (end - start) / std::chrono::milliseconds(1); }
inline auto duration_in_us(time_point start, time_point end) { return (end - start) / std::chrono::microseconds(1); }
inline auto duration_in_ns(time_point start, time_point end) { return (end - start) / std::chrono::nanoseconds(1); }

/// Prints a line and aborts. Each value takes the place of the next conversion, such as `%s`.
template <class... Values>
[[noreturn]] void fatal(const char* format, const Values&... values) {
  std::string_view rest = format;
  [[maybe_unused]] const auto print = [&](const auto& value) {
    const std::size_t begin = rest.find('%');
    std::cerr << rest.substr(0, begin) << value;
    const std::size_t last = rest.find_first_of("cdefgipsuxX", begin);
    rest.remove_prefix(last == std::string_view::npos ? rest.size() : last + 1);
  };
  (print(values), ...);
  std::cerr << rest << '\n';
  std::abort();
}

}  // namespace souffle

#define UNREACHABLE_BAD_CASE_ANALYSIS ::souffle::fatal("a switch has no case for this value");
