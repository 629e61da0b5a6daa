#include "planner/stratum/sampled_limits.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "planner/domain.hpp"

namespace warplog::planner {
namespace {

using frontend::Operator;
using relational::Domain;

constexpr std::size_t kBindings = 64;
using Values = std::array<Value, kBindings>;

Values apply(Operator operation, Domain domain, Values left, const Values& right) {
  for (std::size_t at = 0; at < kBindings; ++at)
    if (right[at] != 0 || !relational::divides(operation, domain))
      left[at] = relational::apply(operation, domain, left[at], right[at], nullptr);
  return left;
}

/// Bindings whose atoms' rows are drawn each by itself, and what is computed from those.
class DrawnBindings {
 public:
  DrawnBindings(const Rule& rule, const Bindings& bindings, Statistics& statistics) {
    for (const Atom& atom : rule.body.atoms)
      if (bindings.cover(atom.terms)) draw(atom, statistics.sample(atom.relation));
    for (std::size_t known = 0; std::exchange(known, values_.size()) < values_.size();)
      for (const Computation& computation : rule.body.computations) compute(computation);
  }

  [[nodiscard]] std::optional<Values> values_of(const Term& term) const {
    if (term.is_constant()) {
      Values same;
      same.fill(term.value);
      return same;
    }
    const auto found = values_.find(term.variable());
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  void draw(const Atom& atom, const Sample& sample) {
    for (std::size_t column = 0; column < atom.terms.size() && sample.drawn() > 0; ++column) {
      if (!atom.terms[column].is_variable()) continue;
      Values drawn;
      for (std::size_t at = 0; at < kBindings; ++at) drawn[at] = sample.value(at * sample.drawn() / kBindings, column);
      values_.try_emplace(atom.terms[column].variable(), drawn);
    }
  }

  void compute(const Computation& computation) {
    if (computation.arguments.empty() || computation.kind == Kind::Symbol || values_.contains(computation.result))
      return;
    const std::optional<Values> left = values_of(computation.arguments.front());
    const std::optional<Values> right = values_of(computation.arguments.back());
    if (left && right) values_[computation.result] = apply(computation.op, domain_of(computation.kind), *left, *right);
  }

  std::map<VariableId, Values> values_;
};

std::optional<PassingPairs> try_limit(const Limit& limit, const DrawnBindings& known, const Sample& sample) {
  const std::optional<Values> values = known.values_of(limit.value);
  if (!values || limit.column.domain == Domain::Symbol) return std::nullopt;
  Values offsets{};
  for (const auto& [term, is_subtracted] : limit.offsets) {
    const std::optional<Values> more = known.values_of(term);
    if (!more) return std::nullopt;
    offsets = apply(is_subtracted ? Operator::Subtract : Operator::Add, limit.bound.domain, offsets, *more);
  }
  PassingPairs passing(sample.drawn());
  for (std::size_t at = 0; at < kBindings; ++at) {
    const relational::Arc arc =
        relational::arc_of(limit.bound, (*values)[at], offsets[at], limit.column.domain, nullptr);
    for (u64 row = 0; row < sample.drawn() && !arc.is_empty; ++row)
      if (arc.has(relational::sort_key(limit.column.domain, sample.value(row, limit.column.number), nullptr)))
        passing[row] |= u64{1} << at;
  }
  return passing;
}

}  // namespace

std::optional<std::vector<PassingPairs>> try_limits(std::span<const Limit> limits, const Rule& rule, const Atom& atom,
                                                    const Bindings& bindings, Statistics& statistics) {
  const DrawnBindings known(rule, bindings, statistics);
  std::vector<PassingPairs> all;
  for (const Limit& limit : limits) {
    std::optional<PassingPairs> passing = try_limit(limit, known, statistics.sample(atom.relation));
    if (!passing) return std::nullopt;
    all.push_back(std::move(*passing));
  }
  return all;
}

}  // namespace warplog::planner
