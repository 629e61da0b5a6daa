#include "planner/stratum/search.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "planner/domain.hpp"
#include "planner/stratum/sampled_limits.hpp"

namespace warplog::planner {
namespace {

using frontend::Comparator;
using frontend::Operator;
using relational::Domain;
using relational::Summary;
using relational::Test;

/// `form` says what the unknown `term` is of a column. This extends it to the computation's result.
std::optional<Limit> follow(Limit form, const Term& term, const Computation& computation, const Bindings& bindings) {
  const std::vector<Term>& arguments = computation.arguments;
  if (std::ranges::count(arguments, term) != 1 || bindings.has(computation.result)) return std::nullopt;
  const bool is_first = arguments.front() == term;
  const bool adds = computation.op == Operator::Add || computation.op == Operator::Subtract;
  const bool casts = computation.op == Operator::ToNumber || computation.op == Operator::ToUnsigned;
  // Each operation on floats rounds, and the search allows for one.
  const bool is_linear = computation.kind == Kind::Float
                             ? adds && form.path.empty()
                             : is_integer(computation.kind) && (adds || casts || computation.op == Operator::Negate);
  if (!is_linear || (adds && !bindings.has(arguments[is_first ? 1 : 0]))) return std::nullopt;
  if (computation.op == Operator::Negate || (computation.op == Operator::Subtract && !is_first)) {
    form.bound.is_negated = !form.bound.is_negated;
    for (Limit::Offset& offset : form.offsets) offset.is_subtracted = !offset.is_subtracted;
  }
  if (adds) form.offsets.push_back({arguments[is_first ? 1 : 0], computation.op == Operator::Subtract && is_first});
  form.bound.has_offset = !form.offsets.empty();
  form.path.push_back(&computation);
  return form;
}

void add_limits(const Rule& rule, const Term& term, const Limit& form, const Bindings& bindings,
                std::vector<Limit>& limits) {
  // Also ends a cycle of computations.
  constexpr std::size_t kLongestPath = 4;
  for (const Comparison& comparison : rule.body.comparisons) {
    const bool is_left = comparison.left == term;
    const Term& other = is_left ? comparison.right : comparison.left;
    if ((!is_left && comparison.right != term) || !bindings.has(other) || comparison.op == Comparator::Equal) continue;
    const Domain domain = domain_of(comparison.kind);
    // A cast may have made a number of a symbol or of a float's bits, which is ordered otherwise.
    const bool is_comparable =
        domain == form.column.domain || (domain <= Domain::Unsigned && form.column.domain <= Domain::Unsigned);
    if (!is_comparable || (domain == Domain::Float && comparison.op == Comparator::NotEqual)) continue;
    Limit& limit = limits.emplace_back(form);
    const bool is_less = comparison.op == Comparator::Less || comparison.op == Comparator::LessEqual;
    const bool is_strict = comparison.op == Comparator::Less || comparison.op == Comparator::Greater;
    limit.bound.test = !is_ordering(comparison) ? Test::NotEqual : is_strict ? Test::Less : Test::LessEqual;
    limit.bound.is_lower = is_less != is_left;
    limit.bound.domain = domain;
    limit.value = other;
    limit.comparison = &comparison;
  }
  for (const Computation& computation : rule.body.computations) {
    const bool is_of_domain = (computation.kind == Kind::Float) == (form.column.domain == Domain::Float) &&
                              form.column.domain != Domain::Symbol;
    if (const auto next =
            is_of_domain && form.path.size() < kLongestPath ? follow(form, term, computation, bindings) : std::nullopt)
      add_limits(rule, Term::of_variable(computation.result), *next, bindings, limits);
  }
}

std::vector<Limit> find_limits(const Rule& rule, const Atom& atom, const Bindings& bindings) {
  std::vector<Limit> limits;
  for (u32 column = 0; column < atom.terms.size(); ++column)
    if (const Term& term = atom.terms[column]; term.is_variable() && !bindings.has(term))
      add_limits(rule, term, {.column = {column, domain_of(kind_of(rule, term))}}, bindings, limits);
  return limits;
}

bool varies(const Limit& limit) {
  return limit.value.is_variable() ||
         std::ranges::any_of(limit.offsets, [](const auto& offset) { return offset.term.is_variable(); });
}

/// Larger is better. A limit that is a constant cuts off the same rows for every binding, and so says little.
int merit_of(const Limit& first, const Limit& second) {
  const bool is_one_column = first.column == second.column;
  if (&first != &second &&
      (is_one_column ? first.is_from_below() == second.is_from_below() : second.column.domain == Domain::Symbol))
    return 0;
  const int varying = (varies(first) ? 2 : 0) + (&first != &second && varies(second) ? 1 : 0);
  const bool is_window = varying == 3 && first.is_from_below() != second.is_from_below();
  // A summary costs memory and time, which a constant does not repay.
  if (!is_one_column && !varies(second)) return 0;
  return 1 + (is_window ? 16 : 0) + 4 * varying + (is_one_column ? 2 : 0) + (first.is_from_below() ? 0 : 1);
}

/// By the sampled pairs that a search on the first's column, with a summary for the second, would leave.
std::int64_t cost_of(const Limit& first, const Limit& second, std::span<const Limit> limits,
                     const std::vector<PassingPairs>& passing) {
  PassingPairs left(passing.front().size(), ~u64{0});
  for (std::size_t at = 0; at < limits.size(); ++at)
    if (const Limit& limit = limits[at];
        limit.column == first.column ||
        (limit.column == second.column && limit.is_from_below() == second.is_from_below()))
      std::ranges::transform(left, passing[at], left.begin(), std::bit_and{});
  std::int64_t pairs = 0;
  for (const u64 word : left) pairs += std::popcount(word);
  return first.column == second.column ? pairs : 2 * pairs;
}

}  // namespace

std::optional<Search> find_search(const Rule& rule, const Atom& atom, const Bindings& bindings,
                                  Statistics* statistics) {
  if (std::ranges::none_of(rule.body.comparisons, is_ordering)) return std::nullopt;
  std::vector<Limit> limits = find_limits(rule, atom, bindings);
  std::erase_if(limits, [](const Limit& limit) { return !limit.is_ordering(); });
  if (limits.empty()) return std::nullopt;
  const auto passing =
      statistics != nullptr && limits.size() > 2 ? try_limits(limits, rule, atom, bindings, *statistics) : std::nullopt;
  const Limit* first = limits.data();
  const Limit* second = first;
  std::pair best(INT64_MIN, 0);
  for (const Limit& one : limits)
    for (const Limit& other : limits) {
      const int merit = merit_of(one, other);
      const std::pair rank(passing ? -cost_of(one, other, limits, *passing) : 0, merit);
      if (merit > 0 && rank > best) std::tie(best, first, second) = std::tuple(rank, &one, &other);
    }

  Search search{.index = {atom.relation, bindings.known_columns(atom), Holding::OrderedRun, first->column},
                .is_window = varies(*first) && varies(*second) && first->is_from_below() != second->is_from_below()};
  if (second->column != first->column) {
    search.index.summary = second->is_from_below() ? Summary::Greatest : Summary::Least;
    search.index.summarised = second->column;
  }
  for (const Limit& limit : limits) {
    if ((limit.column != first->column && limit.column != second->column) ||
        search.limits.size() == relational::kMostBounds)
      continue;
    search.limits.emplace_back(limit).bound.is_on_summary = limit.column != first->column;
  }
  return search;
}

std::optional<Search> find_summary(const Rule& rule, const Atom& atom, const Bindings& bindings) {
  std::vector<Limit> limits = find_limits(rule, atom, bindings);
  const auto is_exact = [&](const Limit& limit) {
    return limit.column == limits.front().column && (limit.column.domain != Domain::Float || limit.offsets.empty());
  };
  const auto stands_once = [&](const Term& term) {
    return !term.is_variable() || bindings.has(term) || std::ranges::count(atom.terms, term) == 1;
  };
  if (limits.empty() || limits.size() > relational::kMostBounds || !std::ranges::all_of(limits, is_exact) ||
      !std::ranges::all_of(atom.terms, stands_once))
    return std::nullopt;

  Bindings after = bindings;
  after.bind(atom.terms);
  bool is_covered = true;
  after.finish(Overloaded{[&](const Comparison& comparison) {
                            is_covered &= std::ranges::count(limits, &comparison, &Limit::comparison) > 0;
                          },
                          [&](const Computation& computation) {
                            is_covered &=
                                !after.has(computation.result) && std::ranges::any_of(limits, [&](const Limit& limit) {
                                  return std::ranges::count(limit.path, &computation) > 0;
                                });
                          },
                          [&](const auto& /*condition*/) { is_covered = false; }});
  if (!is_covered) return std::nullopt;

  // Any order tells symbols apart, and that of their numbers needs no sorting of texts.
  if (limits.front().column.domain == Domain::Symbol && std::ranges::none_of(limits, &Limit::is_ordering))
    for (Limit& limit : limits) limit.column.domain = limit.bound.domain = Domain::Signed;
  Search search{.index = {atom.relation, bindings.known_columns(atom), Holding::OrderedRun, limits.front().column},
                .limits = limits,
                .is_window = true};
  const Term& value = rule.head.terms[1];
  if (rule.folds == relational::Reply::Total && value == Term::of_constant(Kind::Number, 1)) return search;
  const auto column = std::ranges::find(atom.terms, value);
  if (column == atom.terms.end() || bindings.has(value)) return std::nullopt;
  search.index.summary = rule.folds == relational::Reply::Total   ? Summary::Sum
                         : rule.folds == relational::Reply::Least ? Summary::Least
                                                                  : Summary::Greatest;
  search.index.summarised = {static_cast<u32>(column - atom.terms.begin()), domain_of(kind_of(rule, value))};
  return search;
}

}  // namespace warplog::planner
