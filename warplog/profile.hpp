#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplog {

/// Where a run's time and memory went. docs/profiling.md explains the figures.
struct Profile {
  struct Step {
    std::string text;
    /// The bindings that the planner expected to leave it, for as many rows as its plan went on to scan.
    std::optional<double> estimated_rows;
    std::optional<std::uint64_t> rows;  ///< Those that did. None if a sieve kept some from reaching it.
  };

  /// One way in which a rule ran. It has one for each recursive atom, and more if it was planned again.
  struct Plan {
    std::string relation;  ///< That it adds to or removes from. Empty if it looks for errors.
    double seconds = 0;
    std::uint64_t new_rows = 0;
    std::vector<Step> steps;
  };

  /// A declaration counts as a rule, which copies the given facts in and enforces its qualifiers.
  struct Rule {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::string text;  ///< On one line, with its macros expanded.
    double seconds = 0;
    std::uint64_t work = 0;  ///< The rows that it scanned and the matches that it took.
    std::uint64_t new_rows = 0;
    std::uint64_t duplicates = 0;  ///< Rows that it derived and that were not new.
    std::vector<Plan> plans;       ///< The costliest first.
  };

  /// Work that is no one rule's, such as `planning`.
  struct Activity {
    std::string name;
    double seconds = 0;
  };

  struct Delta {
    std::uint64_t round = 0;  ///< 0 for the rules that are not recursive.
    std::uint64_t rows = 0;
  };

  struct Relation {
    std::string name;
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;  ///< Of its rows and its set, with their room to grow.
    std::uint64_t index_bytes = 0;
    std::uint64_t stratum = 0;  ///< Counted from 1, if it has deltas.
    std::vector<Delta> deltas;  ///< Of the rounds that added to it.
  };

  struct Launch {
    std::string relation;  ///< The first of its stratum.
    std::string ending;    ///< Such as `converged` or `nearly_full`.
    std::string subject;   ///< The relation or index that ended it, if one did.
    std::uint64_t round = 0;
    double seconds = 0;
  };

  double seconds = 0;                ///< Of the whole run.
  double unexplained_seconds = 0;    ///< What the rules and the activities leave of that.
  std::vector<Rule> rules;           ///< The costliest first.
  std::vector<Activity> activities;  ///< Likewise.
  std::vector<Relation> relations;   ///< As the run left them, the largest first.
  std::vector<Launch> launches;
};

}  // namespace warplog
