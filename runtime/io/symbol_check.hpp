// Symbols are read as they stand, as in Soufflé. This finds those that are probably not meant so.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/heading.hpp"
#include "runtime/io/saved_text.hpp"

namespace warplog::runtime {

/// Why a row may have been misread. A file gets one warning of each kind.
enum class Doubt : std::uint8_t {
  ExtraFields,
  Quoted,
  SingleQuoted,
  Padded,
  ControlZ,
  CarriageReturn,
  InvisibleCharacter,
  SeparateAccent,
  NotUtf8,
  Blank,
  Comment,
  Header,
  Total
};

/// The text from the first row of each kind on.
using Doubts = std::map<Doubt, std::string_view>;

[[nodiscard]] std::string describe(Doubt doubt, const frontend::Relation& relation);

class SymbolCheck {
 public:
  /// For the rows of `text`. The arguments must outlive it.
  SymbolCheck(std::string_view text, const frontend::Relation& relation, const Dialect& dialect,
              const Heading& heading);

  /// `fields` must have one for each column.
  void check(std::string_view row, LineJudge::Fields fields, Doubts& doubts) const;

 private:
  [[nodiscard]] bool repeats_header(std::string_view row, LineJudge::Fields fields) const;

  const frontend::Relation& relation_;
  const Dialect& dialect_;
  const Heading& heading_;
  std::vector<std::size_t> sources_;  // The fields to check.
  bool only_symbols_;
  bool has_numbers_;
  // What the whole text lacks need not be looked for in each field.
  bool has_carriage_returns_ = false;
  bool has_odd_characters_ = false;
};

}  // namespace warplog::runtime
