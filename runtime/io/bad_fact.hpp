#pragma once

#include <stdexcept>
#include <string_view>
#include <system_error>

#include "frontend/program.hpp"

namespace warplog::runtime {

/// What is wrong with a row. Whoever knows the file and the line turns it into an InputError.
class BadFact : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// `expected WHAT, found "FOUND"`, with only the start of a long text.
  static BadFact expected(std::string_view what, std::string_view found);
  static BadFact numeral(frontend::Kind kind, std::string_view found, std::errc error);
};

}  // namespace warplog::runtime
