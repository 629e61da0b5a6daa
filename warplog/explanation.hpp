// Why a fact holds, or why it does not.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "warplog/export.hpp"
#include "warplog/value.hpp"

namespace warplog {

/// A rule of the program, on one line, and where it was written.
struct Rule {
  std::string text;
  std::string file;
  std::uint32_t line = 0;
};

/// A tree whose leaves are given facts. No fact stands beneath itself.
struct Proof {
  enum class Reason : std::uint8_t {
    Given,
    Rule,
    Equivalence,  ///< A pair of an `eqrel`, which its premises connect.
    Cut,          ///< A fact whose premises lie deeper than was asked for.
    Negation,     ///< No such row exists.
    Aggregate,    ///< Also a fact whose lattice has joined several values.
    Condition,    ///< A comparison, or the value of an expression.
  };

  struct Step {
    Reason reason = Reason::Given;
    std::string text;      ///< With the values in place of the variables.
    std::string relation;  ///< These two are empty unless it is a fact.
    Row values;
    Rule rule;                          ///< If that is the reason.
    std::vector<std::size_t> premises;  ///< Their places among the steps.
  };

  /// The first is the fact that was asked about. A fact that is needed twice stands once.
  std::vector<Step> steps;
};

struct WhyNot {
  /// How far a rule, or one of its alternatives, gets towards the fact.
  struct Attempt {
    Rule rule;
    std::vector<std::string> passed;  ///< Parts of its body that hold together, for some values.
    /// The next part, which then holds for none, or the head if that cannot be the fact. Empty if the whole body holds:
    /// subsumption, a choice or a size limit has kept the fact out, or `autoinc` has given another number.
    std::string failed;
  };

  std::string fact;
  bool holds = false;     ///< If it does, there are no attempts.
  bool is_given = false;  ///< Likewise. Subsumption or a choice can keep a given fact out.
  std::vector<Attempt> attempts;
};

struct WhyOptions {
  /// The levels of premises beneath the fact.
  std::uint32_t depth = 8;
  /// Lets another thread cancel the search.
  std::stop_token stop;
  std::optional<std::chrono::duration<double>> timeout;
};

/// A stop token alone can stand for these.
struct WhyNotOptions {
  WhyNotOptions(std::stop_token stop = {}, std::optional<std::chrono::duration<double>> timeout = std::nullopt)
      : stop(std::move(stop)), timeout(timeout) {}

  std::stop_token stop;
  std::optional<std::chrono::duration<double>> timeout;
};

/// As trees of lines.
[[nodiscard]] WARPLOG_API std::string to_string(const Proof& proof);
[[nodiscard]] WARPLOG_API std::string to_string(const WhyNot& why_not);

}  // namespace warplog
