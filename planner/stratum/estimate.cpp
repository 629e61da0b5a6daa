#include "planner/stratum/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "planner/rewrite/sequences.hpp"
#include "planner/stratum/ranges.hpp"

namespace warplog::planner {
namespace {

/// A relation that has hardly begun to grow says little about itself, and must not make a product look free.
constexpr u64 kFewRows = 32;
constexpr double kAssumedRows = 256;
constexpr double kAssumedKeys = 128;

constexpr double kShareOfEquality = 0.1;
constexpr double kShareOfOrdering = 0.5;
constexpr double kMostRows = 1e30;
/// Bounding an estimate costs planning time, and a smaller one leads to no ruinous order.
constexpr double kRowsWorthBounding = 1e7;

}  // namespace

Estimate::Estimate(const Rule& rule, const Stratum& stratum, Statistics& statistics, const Tuning& tuning,
                   std::span<const Correction> corrections)
    : rule_(&rule),
      stratum_(&stratum),
      statistics_(&statistics),
      corrections_(corrections),
      bindings_(rule, tuning.solves),
      values_(rule.variables.size(), 1) {}

Estimate::Lookup Estimate::join(const Atom& atom) {
  const bool unknown = stratum_->sees_grow(atom.relation) && statistics_->rows(atom.relation) < kFewRows;
  const Sample* sample = unknown ? nullptr : &statistics_->sample(atom.relation);
  const double matching = unknown ? kAssumedRows : static_cast<double>(sample->rows()) * sample->selectivity(atom);
  const auto keys_of = [&](ColumnSet columns) {
    if (columns == 0) return 1.0;
    return std::clamp(unknown ? kAssumedKeys : sample->spread(columns).effective_keys, 1.0, std::max(matching, 1.0));
  };

  ColumnSet joined = 0;
  double most_values = 1;
  double product_of_values = 1;
  for (std::size_t column = 0; column < atom.terms.size(); ++column) {
    const Term& term = atom.terms[column];
    if (!term.is_variable()) continue;
    double& values = values_[term.variable()];
    if (bindings_.has(term)) {
      joined |= column_bit(column);
      most_values = std::max(most_values, values);
      product_of_values = std::min(product_of_values * values, kMostRows);
      values = std::min(values, keys_of(column_bit(column)));
    } else {
      values = keys_of(column_bit(column));
    }
  }
  // Variables that are looked up together are rarely independent, so all but the widest count for less.
  const double probing_keys = std::sqrt(most_values * product_of_values);
  const double fanout = matching / std::max(keys_of(joined), probing_keys);
  const AtomSet bit = atom_bit(static_cast<std::size_t>(&atom - rule_->body.atoms.data()));
  joined_ |= bit;
  const double longest = bindings_.cover(atom.terms) ? 1 : matching;
  Lookup lookup{rows_, std::min(corrected(std::min(fanout, longest), atom, bit, 0), longest),
                find_search(*rule_, atom, bindings_)};
  if (rows_ * lookup.run > kRowsWorthBounding) lookup.run = std::min(lookup.run, most_bindings() / rows_);
  double joined_rows = lookup.run;
  if (lookup.search) {
    const double share = std::pow(kShareOfOrdering, lookup.search->limits.size());
    lookup.matches = lookup.run * share;
    // People write windows that hold few rows. The comparisons are applied later, so their share is taken out here.
    constexpr double kGrowthOfWindow = 0.3;
    if (lookup.search->is_window) lookup.matches = std::min(lookup.matches, std::pow(lookup.run, kGrowthOfWindow));
    lookup.matches = corrected(lookup.matches, atom, bit, bit);
    joined_rows = lookup.matches / share;
  }
  rows_ = std::min(rows_ * joined_rows, kMostRows);
  bindings_.bind(atom.terms);
  return lookup;
}

std::vector<VariableId> Estimate::key_of(const Atom& atom) const {
  std::set<VariableId> key;
  for (const Term& term : atom.terms)
    if (term.is_variable() && bindings_.has(term)) key.insert(term.variable());
  return {key.begin(), key.end()};
}

/// By the corrections whose other atoms have been joined. The samples of a growing relation may catch up with what was
/// counted, so for the atom that was counted a correction goes no further than that, allowing for growth.
double Estimate::corrected(double matches, const Atom& atom, AtomSet bit, AtomSet searched) const {
  for (const Correction& correction : corrections_) {
    if (correction.searched != searched || (correction.atoms & bit) == 0 || (correction.atoms & ~joined_) != 0 ||
        correction.key != key_of(atom))
      continue;
    const double scaled = matches * correction.factor;
    const double growth = static_cast<double>(statistics_->rows(atom.relation)) / std::max(correction.rows, 1.0);
    if (correction.expanded != bit) {
      matches = scaled;
    } else if (correction.factor > 1) {
      matches = std::max(matches, std::min(scaled, correction.matches * std::max(growth, 1.0)));
    } else {
      matches = std::min(matches, std::max(scaled, correction.matches));
    }
  }
  return matches;
}

/// No join has more bindings than the product of some atoms that have all its variables between them. Without that
/// bound, a cross product could seem cheaper than a join whose result is part of it.
double Estimate::most_bindings() const {
  const std::vector<Atom>& atoms = rule_->body.atoms;
  if (!rule_->body.sequences.empty() || atoms.size() > kMostCorrectedAtoms) return kMostRows;
  const auto rows_of = [&](std::size_t atom) {
    const RelationId relation = atoms[atom].relation;
    return std::max(static_cast<double>(statistics_->rows(relation)), stratum_->sees_grow(relation) ? kAssumedRows : 1);
  };
  std::vector<std::size_t> cover;
  for (std::size_t atom = 0; atom < atoms.size(); ++atom)
    if ((joined_ & atom_bit(atom)) != 0) cover.push_back(atom);
  std::ranges::sort(cover, std::greater{}, rows_of);

  double product = 1;
  for (const std::size_t atom : std::vector(cover)) {
    const auto is_covered = [&](const Term& term) {
      const auto has_it = [&](std::size_t other) {
        return other != atom && std::ranges::count(atoms[other].terms, term);
      };
      return term.is_constant() || (term.is_variable() && std::ranges::any_of(cover, has_it));
    };
    if (std::ranges::all_of(atoms[atom].terms, is_covered)) {
      std::erase(cover, atom);
    } else {
      product = std::min(product * rows_of(atom), kMostRows);
    }
  }
  return product;
}

void Estimate::apply(const Comparison& comparison) {
  const double values = std::max(values_of(comparison.left), values_of(comparison.right));
  if (!bindings_.has(comparison.left)) {
    values_[comparison.left.variable()] = values;
  } else if (!bindings_.has(comparison.right)) {
    values_[comparison.right.variable()] = values;
  } else if (comparison.op != frontend::Comparator::NotEqual) {
    rows_ *= comparison.op == frontend::Comparator::Equal ? kShareOfEquality : kShareOfOrdering;
  }
}

void Estimate::define(VariableId result, const std::vector<Term>& arguments) {
  if (bindings_.has(result)) {
    // This tests the result. It rules out few bindings if the arguments were solved from that same result.
    rows_ /= std::min(values_[result], 1 / kShareOfEquality);
    return;
  }
  for (const Term& argument : arguments) values_[result] = std::max(values_[result], values_of(argument));
}

void Estimate::apply(const Computation& computation) {
  if (bindings_.cover(computation.arguments)) return define(computation.result, computation.arguments);
  for (const Term& argument : computation.arguments)
    if (!bindings_.has(argument)) values_[argument.variable()] = values_[computation.result];
}

double Estimate::length_of(const Sequence& sequence) const {
  constexpr double kAssumedLength = 16;
  if (const std::optional<u64> length = constant_length(*rule_, sequence))
    return std::max(static_cast<double>(*length), 1.0);
  const auto is_growing = [&](const Atom& atom) { return stratum_->sees_grow(atom.relation); };
  if (sequence.kind == Kind::Float || std::ranges::any_of(rule_->body.atoms, is_growing)) return kAssumedLength;
  // The ends of an interval lie close together, but how close only a constant end or a column of lengths tells.
  Term varying = sequence.arguments[0].is_constant() ? sequence.arguments[1] : sequence.arguments[0];
  if (const std::optional<Term> length = distance_between(*rule_, sequence)) {
    varying = *length;
  } else if (sequence.arguments[0].is_variable() && sequence.arguments[1].is_variable()) {
    return kAssumedLength;
  }
  const Range values =
      variable_ranges(*rule_, [&](RelationId id) -> auto& { return statistics_->ranges(id); })[varying.variable()];
  return values == Range::all()
             ? kAssumedLength
             : std::max({std::abs(static_cast<double>(values.high)), static_cast<double>(values.span()), 2.0}) / 2;
}

void Estimate::apply(const Sequence& sequence) {
  if (bindings_.has(sequence.result)) return;
  values_[sequence.result] = length_of(sequence);
  rows_ = std::min(rows_ * values_[sequence.result], kMostRows);
}

void Estimate::apply(const Record& record) {
  if (!bindings_.has(record.record)) {
    define(record.record.variable(), record.fields);
    return;
  }
  for (const Term& field : record.fields) {
    if (bindings_.has(field)) rows_ /= std::max(values_of(field), 2.0);
    if (field.is_variable() && !bindings_.has(field)) values_[field.variable()] = std::sqrt(values_of(record.record));
  }
}

void Estimate::apply(const Atom& /*negation*/) { rows_ *= 0.8; }

}  // namespace warplog::planner
