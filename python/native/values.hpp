// Values between Python and the library. All of this needs the GIL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "python/native/bindings.hpp"
#include "warplog/value.hpp"

namespace warplog::python {

/// These three throw InputError.
[[nodiscard]] Value to_value(nb::handle object);
/// Anything but a sequence is a row of one value, and so are texts.
[[nodiscard]] Row to_row(nb::handle object);
[[nodiscard]] std::vector<Row> to_rows(nb::handle iterable);

[[nodiscard]] nb::object from_value(const Value& value);
[[nodiscard]] nb::object from_row(const Row& row);

/// Bytes that are not UTF-8 become lone surrogates, and those become the same bytes again.
[[nodiscard]] nb::object to_str(std::string_view bytes);
[[nodiscard]] std::string to_bytes(nb::handle text);
/// Bytes that are not UTF-8 become escapes, which can be printed.
[[nodiscard]] nb::object to_message(std::string_view bytes);
[[nodiscard]] nb::tuple to_messages(const std::vector<std::string>& lines);

}  // namespace warplog::python
