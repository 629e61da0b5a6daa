#include "planner/stratum/estimate.hpp"

#include <algorithm>
#include <cmath>

namespace warplog::planner {
namespace {

/// A relation that has hardly begun to grow says little about itself, and must not make a product look free.
constexpr u64 kFewRows = 32;
constexpr double kAssumedRows = 256;
constexpr double kAssumedKeys = 128;

constexpr double kMostRows = 1e30;

}  // namespace

Estimate::Estimate(const Rule& rule, const Stratum& stratum, Statistics& statistics)
    : stratum_(&stratum), statistics_(&statistics), bindings_(rule), values_(rule.variables.size(), 1) {}

void Estimate::join(const Atom& atom) {
  const bool unknown = stratum_->derives(atom.relation) && statistics_->rows(atom.relation) < kFewRows;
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
  rows_ = std::min(rows_ * (bindings_.cover(atom.terms) ? std::min(fanout, 1.0) : fanout), kMostRows);
  bindings_.bind(atom.terms);
}

void Estimate::apply(const Comparison& comparison) {
  const double values = std::max(values_of(comparison.left), values_of(comparison.right));
  if (!bindings_.has(comparison.left)) {
    values_[comparison.left.variable()] = values;
  } else if (!bindings_.has(comparison.right)) {
    values_[comparison.right.variable()] = values;
  } else if (comparison.op != frontend::Comparator::NotEqual) {
    rows_ *= comparison.op == frontend::Comparator::Equal ? 0.1 : 0.5;
  }
}

void Estimate::define(VariableId result, const std::vector<Term>& arguments) {
  if (bindings_.has(result)) {
    rows_ /= values_[result];
    return;
  }
  for (const Term& argument : arguments) values_[result] = std::max(values_[result], values_of(argument));
}

void Estimate::apply(const Sequence& sequence) {
  constexpr double kAssumedLength = 16;
  if (bindings_.has(sequence.result)) return;
  values_[sequence.result] = kAssumedLength;
  rows_ = std::min(rows_ * kAssumedLength, kMostRows);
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
