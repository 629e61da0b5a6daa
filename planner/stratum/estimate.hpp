#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "planner/bindings.hpp"
#include "planner/schema.hpp"
#include "planner/stratum/search.hpp"
#include "planner/stratum/statistics.hpp"
#include "planner/tuning.hpp"

namespace warplog::planner {

/// A bit for each of a rule's first atoms.
using AtomSet = u64;
inline constexpr std::size_t kMostCorrectedAtoms = 64;
constexpr AtomSet atom_bit(std::size_t atom) { return atom < kMostCorrectedAtoms ? AtomSet{1} << atom : 0; }

/// Joining these atoms by this key, in whichever order, gives `factor` times the matches that the samples suggest.
struct Correction {
  AtomSet atoms = 0;
  std::vector<VariableId> key;  ///< Sorted.
  /// If not empty, it is of the matches within the bounds of this one atom's search, not of the rows under the key.
  AtomSet searched = 0;
  double factor = 1;
  AtomSet expanded = 0;  ///< The atom that was looked up.
  double matches = 0;    ///< That a binding had in it.
  double rows = 0;       ///< That it had then.
};

/// Follows a rule's bindings from atom to atom, and estimates how many there are. For a recursive rule these are the
/// bindings of all rounds so far, as every row has been in the delta once.
class Estimate {
 public:
  Estimate(const Rule& rule, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
           std::span<const Correction> corrections);

  [[nodiscard]] double rows() const { return rows_; }
  [[nodiscard]] const Bindings& bindings() const { return bindings_; }

  /// What looking an atom up comes to.
  struct Lookup {
    double probes = 0;
    double run = 0;  ///< The rows under a key.
    std::optional<Search> search;
    double matches = 0;  ///< Of the search.
  };
  /// The atom's variables that are bound, sorted.
  [[nodiscard]] std::vector<VariableId> key_of(const Atom& atom) const;
  /// The atom is one of the rule's own.
  Lookup join(const Atom& atom);

  /// For when each of so many bindings has stopped at its first match.
  void limit_rows(double rows) { rows_ = std::min(rows_, rows); }

  /// As Bindings::settle.
  template <class Visit>
  void settle(Visit visit) {
    bindings_.settle([&](const auto& condition) {
      apply(condition);
      visit(condition);
    });
  }

  /// As Bindings::finish.
  template <class Visit>
  void finish(Visit visit) {
    bindings_.finish([&](const auto& condition) {
      apply(condition);
      visit(condition);
    });
  }

 private:
  void define(VariableId result, const std::vector<Term>& arguments);
  void apply(const Comparison& comparison);
  void apply(const Computation& computation);
  void apply(const Request& request) { define(request.result, request.arguments); }
  void apply(const Sequence& sequence);
  void apply(const Record& record);
  void apply(const Atom& negation);
  [[nodiscard]] double values_of(const Term& term) const { return term.is_variable() ? values_[term.variable()] : 1; }

  [[nodiscard]] double length_of(const Sequence& sequence) const;
  [[nodiscard]] double corrected(double matches, const Atom& atom, AtomSet bit, AtomSet searched) const;
  [[nodiscard]] double most_bindings() const;

  const Rule* rule_;
  const Stratum* stratum_;
  Statistics* statistics_;
  std::span<const Correction> corrections_;
  Bindings bindings_;
  AtomSet joined_ = 0;
  double rows_ = 1;
  std::vector<double> values_;  ///< How many each bound variable effectively ranges over.
};

}  // namespace warplog::planner
