#include "planner/stratum/ranges.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <type_traits>

#include "planner/bindings.hpp"

namespace warplog::planner {
namespace {

Range guess(Kind kind) {
  constexpr Range kSmallNumbers{0, 255};
  constexpr Range kNames{0, (1 << 20) - 1};
  return kind == Kind::Float ? Range::all() : kind == Kind::Symbol || kind == Kind::Record ? kNames : kSmallNumbers;
}

Range range_of(const Term& term, const std::vector<Range>& variables) {
  return term.is_constant() ? Range{term.value, term.value} : variables[term.variable()];
}

std::optional<Range> range_of_sum(const Computation& computation, const std::vector<Range>& variables) {
  const bool adds = computation.op == frontend::Operator::Add;
  if (!adds && computation.op != frontend::Operator::Subtract) return std::nullopt;
  const Range a = range_of(computation.arguments[0], variables);
  const Range b = range_of(computation.arguments[1], variables);
  Range sum;
  const bool wraps =
      adds ? __builtin_add_overflow(a.low, b.low, &sum.low) || __builtin_add_overflow(a.high, b.high, &sum.high)
           : __builtin_sub_overflow(a.low, b.high, &sum.low) || __builtin_sub_overflow(a.high, b.low, &sum.high);
  return a.empty() || b.empty() || wraps ? std::nullopt : std::optional(sum);
}

std::optional<Range> exact_range(const Computation& computation, const std::vector<Range>& variables) {
  if (computation.op != frontend::Operator::Abs) return range_of_sum(computation, variables);
  const Range a = range_of(computation.arguments[0], variables);
  if (computation.kind != Kind::Number || a.empty() || a.low == INT64_MIN) return std::nullopt;
  return Range{std::max({Value{0}, a.low, -a.high}), std::max(-a.low, a.high)};
}

void narrow_by_constants(const Rule& rule, std::vector<Range>& ranges) {
  using enum frontend::Comparator;
  for (const auto& [op, kind, left, right] : rule.body.comparisons) {
    if (kind != Kind::Number || op == Equal || op == NotEqual) continue;
    const auto [low, high] = op == Less || op == LessEqual ? std::pair(left, right) : std::pair(right, left);
    if (low.is_constant() && high.is_variable())
      ranges[high.variable()] = ranges[high.variable()].overlap({low.value, INT64_MAX});
    if (low.is_variable() && high.is_constant())
      ranges[low.variable()] = ranges[low.variable()].overlap({INT64_MIN, high.value});
  }
}

}  // namespace

std::vector<Range> variable_ranges(const Rule& rule,
                                   const std::function<const std::vector<Range>&(RelationId)>& ranges_of,
                                   bool repeats) {
  std::vector<Range> ranges(rule.variables.size(), Range::all());
  Bindings bindings(rule);
  if (rule.folds) ranges[rule.head.terms[0].variable()] = guess(Kind::Record);
  for (const Atom& atom : rule.body.atoms) {
    bindings.bind(atom.terms);
    if (rule.folds && atom.relation == rule.head.relation) continue;  // The requests are yet to come.
    const std::vector<Range>& columns = ranges_of(atom.relation);
    for (std::size_t column = 0; column < columns.size(); ++column)
      if (const Term& term = atom.terms[column]; term.is_variable())
        ranges[term.variable()] = ranges[term.variable()].overlap(columns[column]);
  }
  const auto guess_if_new = [&](const Term& term) {
    if (term.is_variable() && !bindings.has(term))
      ranges[term.variable()] = guess(rule.variables[term.variable()].kind);
  };
  bindings.finish(Overloaded{[&](const Comparison& comparison) {
                               if (!bindings.has(comparison.left))
                                 ranges[comparison.left.variable()] = range_of(comparison.right, ranges);
                               if (!bindings.has(comparison.right))
                                 ranges[comparison.right.variable()] = range_of(comparison.left, ranges);
                             },
                             [&](const Record& record) {
                               guess_if_new(record.record);
                               std::ranges::for_each(record.fields, guess_if_new);
                               if (!record.all_numbers) return;
                               const bool packs = !bindings.has(record.record);
                               ranges[(packs ? record.record : record.fields[0]).variable()] =
                                   ranges_of(packs ? *record.all_numbers : record.table)[0];
                             },
                             [&](const Request& request) { guess_if_new(Term::of_variable(request.result)); },
                             // The result of a computation or a sequence is likely to lie near its arguments.
                             [&](const auto& definition) {
                               guess_if_new(Term::of_variable(definition.result));
                               if (bindings.has(definition.result) || definition.kind == Kind::Float) return;
                               for (const Term& argument : definition.arguments)
                                 ranges[definition.result] = ranges[definition.result].hull(range_of(argument, ranges));
                               if constexpr (std::is_same_v<decltype(definition), const Computation&>)
                                 if (const auto exact = repeats ? std::nullopt : exact_range(definition, ranges))
                                   ranges[definition.result] = *exact;
                             },
                             [](const Atom& /*negation*/) {}});
  narrow_by_constants(rule, ranges);
  return ranges;
}

RangesOfRelations infer_ranges(const Stratum& stratum, RangesOfRelations at_least, Statistics& statistics) {
  RangesOfRelations inferred = std::move(at_least);
  const auto ranges_of = [&](RelationId relation) -> const std::vector<Range>& {
    return stratum.derives(relation) ? inferred.at(relation) : statistics.ranges(relation);
  };

  std::set<const Rule*> pending;
  std::map<RelationId, std::vector<const Rule*>> readers;
  for (const auto* rules : {&stratum.seed_rules, &stratum.loop_rules})
    for (const Rule& rule : *rules) {
      if (!stratum.can_fire(rule, statistics) || !stratum.derives(rule.head.relation)) continue;
      pending.insert(&rule);
      for (const Atom& atom : rule.body.atoms) readers[atom.relation].push_back(&rule);
    }

  while (!pending.empty()) {
    const Rule& rule = *pending.extract(pending.begin()).value();
    const std::vector<Range> variables = variable_ranges(
        rule, ranges_of,
        std::ranges::any_of(rule.body.atoms, [&](const Atom& atom) { return stratum.derives(atom.relation); }));
    std::vector<Range>& columns = inferred.at(rule.head.relation);
    const std::vector<Range> before = columns;
    for (std::size_t column = 0; column < columns.size(); ++column)
      columns[column] = columns[column].hull(range_of(rule.head.terms[column], variables));
    if (columns != before) pending.insert(readers[rule.head.relation].begin(), readers[rule.head.relation].end());
  }
  return inferred;
}

Range widen(Range present, Range wanted) {
  Range both = present.hull(wanted);
  // Each widening costs a launch and a new layout, so a value that keeps growing gains five bits at a time.
  constexpr u64 kHeadroom = 31;
  const u64 spare = both.span() > ~u64{0} / kHeadroom ? ~u64{0} : both.span() * kHeadroom;
  if (both.low < present.low)
    both.low = static_cast<Value>(static_cast<u64>(both.low) - std::min(spare, Range{INT64_MIN, both.low}.span()));
  if (both.high > present.high)
    both.high = static_cast<Value>(static_cast<u64>(both.high) + std::min(spare, Range{both.high, INT64_MAX}.span()));
  return both;
}

Range with_headroom(Range range) {
  constexpr u64 kLeastSpan = 256;
  if (range.span() < kLeastSpan) return range;
  const u64 wished = range.span() / 32;
  u64 spare = (~u64{0} >> std::countl_zero(range.span())) - range.span();
  if (const auto low = static_cast<u64>(range.low); low <= std::min(wished, spare)) {
    spare -= low;
    range.low = 0;
  }
  range.high += static_cast<Value>(std::min({wished, spare, Range{range.high, INT64_MAX}.span()}));
  return range;
}

}  // namespace warplog::planner
