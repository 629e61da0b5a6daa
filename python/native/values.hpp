// Values between Python and the library. All of this needs the GIL.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "python/native/bindings.hpp"
#include "warplog/value.hpp"

namespace warplog::python {

/// A time or a decimal as an integer.
struct Count {
  Value integer;
  std::string unit;  ///< What it counts, in words.
};

/// Whether it is an int, a float, a text, a tuple, a list or None.
[[nodiscard]] bool is_builtin(nb::handle object);
/// Whether it is NA or NaT.
[[nodiscard]] bool is_missing(nb::handle object);
/// Anything but a sequence stands for a row of one value, and so do texts.
[[nodiscard]] bool is_row(nb::handle object);

/// These four throw InputError.
[[nodiscard]] Value to_value(nb::handle object);
[[nodiscard]] Row to_row(nb::handle object);
[[nodiscard]] std::optional<Count> count_time(nb::handle object);
[[nodiscard]] std::optional<Count> count_decimal(nb::handle object);

[[nodiscard]] nb::object from_value(const Value& value);
[[nodiscard]] nb::object from_row(const Row& row);

/// Bytes that are not UTF-8 become lone surrogates, and those become the same bytes again.
[[nodiscard]] nb::object to_str(std::string_view bytes);
[[nodiscard]] std::string to_bytes(nb::handle text);
/// Bytes that are not UTF-8 become escapes, which can be printed.
[[nodiscard]] nb::object to_message(std::string_view bytes);
[[nodiscard]] nb::tuple to_messages(const std::vector<std::string>& lines);

}  // namespace warplog::python
