#pragma once

#include <span>
#include <string>
#include <vector>

namespace warplog::cli {

struct FlagName {
  std::string spelling;  ///< With its dashes.
  bool takes_value = false;
};

/// Spells out each long flag that is cut short, as getopt_long would. Values and unknown flags stay as they are.
/// `--flag=` becomes the flag and an empty word, as it must not take the next.
/// Throws std::invalid_argument if several flags begin that way.
[[nodiscard]] std::vector<std::string> expand_abbreviations(std::vector<std::string> words,
                                                            std::span<const FlagName> flags);

}  // namespace warplog::cli
