#include "cluster/planning/shuffles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "planner/dependencies.hpp"
#include "planner/partition/reads.hpp"
#include "planner/rewrite/simplify.hpp"
#include "planner/stratum/estimate.hpp"

namespace warplog::cluster {
namespace {

using planner::Atom;
using planner::Read;
using planner::Rule;
using planner::Term;
using planner::VariableId;

bool has(const std::vector<Term>& terms, const Term& key) { return std::ranges::count(terms, key) > 0; }

std::set<VariableId> joined_variables(const Rule& rule) {
  std::set<VariableId> variables;
  for (const Atom& atom : rule.body.atoms)
    for (const Term& term : atom.terms)
      if (term.is_variable()) variables.insert(term.variable());
  return variables;
}

/// A rule in two: the atoms that have one key with what they decide, and the rest, which reads their result.
struct Cut {
  Rule first;
  Rule rest;
  double rows = 0;
};

class Shuffler {
 public:
  Shuffler(planner::Stratum& stratum, planner::Schema& schema, GlobalStatistics& statistics, const Settings& settings,
           bool may_take_longer)
      : stratum_(stratum),
        schema_(schema),
        statistics_(statistics),
        settings_(settings),
        may_take_longer_(may_take_longer) {}

  std::vector<planner::Stratum> run() && {
    for (std::vector<Rule>* rules : {&stratum_.seed_rules, &stratum_.loop_rules})
      for (Rule& rule : std::exchange(*rules, {})) {
        while (std::optional<Cut> cut = best_cut(rule)) rule = apply(std::move(*cut));
        rules->push_back(std::move(rule));
      }
    return std::move(earlier_);
  }

 private:
  [[nodiscard]] bool is_large(const Atom& atom) const {
    return statistics_.rows(atom.relation) >= settings_.split_rows;
  }
  [[nodiscard]] bool is_recursive(const Rule& rule) const {
    return std::ranges::any_of(rule.body.atoms, [&](const Atom& atom) { return stratum_.derives(atom.relation); });
  }

  /// The rows that every rank would need, with the rule's best key.
  [[nodiscard]] double rows_to_copy(const Rule& rule) const {
    const std::vector<Read> reads = planner::reads_of(rule, schema_);
    std::optional<u64> least;
    for (const VariableId key : joined_variables(rule)) {
      std::set<RelationId> copied;
      for (const Read& read : reads)
        if (!has(read.atom.terms, Term::of_variable(key))) copied.insert(read.atom.relation);
      u64 rows = 0;
      for (const RelationId id : copied) rows += statistics_.rows(id);
      least = std::min(least.value_or(rows), rows);
    }
    return static_cast<double>(least.value_or(0));
  }

  [[nodiscard]] std::optional<Cut> best_cut(const Rule& rule) const {
    // A result is sent as well as held.
    constexpr double kCostOfShuffledRow = 1.5;
    const bool is_forced = settings_.tuning.shuffles == planner::Forced::On;
    const double ranks = statistics_.ranks();
    const double copied = rows_to_copy(rule);
    const auto head_rows = static_cast<double>(statistics_.rows(rule.head.relation));
    const double tolerable = is_forced ? 0 : std::max(4 * static_cast<double>(settings_.split_rows), head_rows / ranks);
    if (copied <= tolerable || rule.is_shortcut || rule.starts_at_first_atom) return std::nullopt;
    // An earlier stratum would count its own rounds.
    if (planner::asks_for_round(rule.body)) return std::nullopt;
    std::optional<Cut> best;
    for (const VariableId key : joined_variables(rule))
      if (std::optional<Cut> cut = cut_at(rule, Term::of_variable(key)); cut && (!best || cut->rows < best->rows))
        best = std::move(cut);
    return best && (is_forced || kCostOfShuffledRow * best->rows / ranks < copied) ? best : std::nullopt;
  }

  [[nodiscard]] std::optional<Cut> cut_at(const Rule& rule, const Term& key) const {
    Cut cut{{{.variables = rule.variables, .position = rule.position}}, rule};
    for (Atom& atom : std::exchange(cut.rest.body.atoms, {}))
      (has(atom.terms, key) ? cut.first : cut.rest).body.atoms.push_back(std::move(atom));
    if (!may_take_longer_ && is_recursive(cut.first)) return std::nullopt;
    const std::set<VariableId> joined = joined_variables(cut.first);
    const std::set<VariableId> known = move_conditions(cut, key, joined);

    std::set<VariableId> used;
    planner::for_each_term(cut.rest, [&](const Term& term) {
      if (term.is_variable()) used.insert(term.variable());
    });
    planner::for_each_definition(cut.rest, [&](VariableId result, const auto& /*arguments*/) { used.insert(result); });
    for (const VariableId variable : known)
      if (used.contains(variable)) cut.first.head.terms.push_back(Term::of_variable(variable));

    // It must be done with a large relation, or compute a key for one that is left.
    const std::vector<Read> done = planner::reads_of(cut.first, schema_);
    const bool joins_large =
        done.size() > 1 && std::ranges::any_of(done, [&](const Read& read) { return is_large(read.atom); });
    const auto is_computed = [&](const Term& term) {
      return term.is_variable() && known.contains(term.variable()) && !joined.contains(term.variable());
    };
    const bool helps = std::ranges::any_of(planner::reads_of(cut.rest, schema_), [&](const Read& read) {
      return is_large(read.atom) && (joins_large || std::ranges::any_of(read.atom.terms, is_computed));
    });
    if (!helps || cut.first.head.terms.size() > relational::kMaxArity) return std::nullopt;

    cut.first = planner::simplify(std::move(cut.first));
    planner::Estimate estimate(cut.first, stratum_, statistics_, settings_.tuning, {});
    for (const Atom& atom : cut.first.body.atoms) estimate.join(atom);
    cut.rows = estimate.rows();
    return cut;
  }

  /// Those that need no other variables, and no other large relation whole. Returns what is then known.
  std::set<VariableId> move_conditions(Cut& cut, const Term& key, std::set<VariableId> known) const {
    Rule& rest = cut.rest;
    bool has_moved = true;
    const auto are_known = [&](const std::vector<Term>& terms) {
      return std::ranges::all_of(
          terms, [&](const Term& term) { return !term.is_variable() || known.contains(term.variable()); });
    };
    const auto is_at_hand = [&](const Atom& atom) { return has(atom.terms, key) || !is_large(atom); };
    const auto move = [&](auto& from, auto& to, const auto& can_move) {
      for (auto& condition : std::exchange(from, {})) {
        const bool moves = can_move(condition);
        for (const Term& term : moves ? planner::terms_of(condition) : std::vector<Term>{})
          if (term.is_variable()) known.insert(term.variable());
        (moves ? to : from).push_back(std::move(condition));
        has_moved |= moves;
      }
    };
    while (std::exchange(has_moved, false)) {
      move(rest.body.comparisons, cut.first.body.comparisons,
           [&](const auto& test) { return are_known(planner::terms_of(test)); });
      move(rest.body.negations, cut.first.body.negations,
           [&](const Atom& atom) { return are_known(atom.terms) && is_at_hand(atom); });
      move(rest.body.computations, cut.first.body.computations,
           [&](const auto& made) { return are_known(made.arguments); });
      move(rest.records, cut.first.records, [&](const planner::Record& record) {
        const bool has_fields = are_known(record.fields) && std::ranges::none_of(record.fields, &Term::is_wildcard);
        return are_known({record.record}) || (has_fields && rest.tested[record.record.variable()]);
      });
      move(rest.requests, cut.first.requests, [&](const planner::Request& request) {
        if (!are_known(request.arguments)) return false;
        // Asking for more bindings than a plan would must not raise an error, or show in a functor's effects.
        const planner::Stratum* const body = planner::body_of(request, schema_);
        if (body == nullptr || body->seed_rules.size() > 1) return static_cast<bool>(rest.tested[request.result]);
        const Rule asking{.requests = {request}};
        return std::ranges::all_of(planner::reads_of(asking, schema_), is_at_hand, &Read::atom);
      });
    }
    return known;
  }

  Rule apply(Cut cut) {
    planner::Signature signature{fmt::format("join {} of line {}", ++cuts_, cut.first.position.line)};
    for (const Term& term : cut.first.head.terms) signature.columns.push_back(planner::kind_of(cut.first, term));
    const RelationId id = cut.first.head.relation = schema_.add(std::move(signature));
    cut.rest.body.atoms.insert(cut.rest.body.atoms.begin(), cut.first.head);
    statistics_.guess(cut.first, static_cast<u64>(std::clamp(cut.rows, 1.0, 1e15)));
    if (is_recursive(cut.first)) {
      stratum_.relations.push_back(id);
      stratum_.loop_rules.push_back(std::move(cut.first));
    } else {
      earlier_.push_back({.relations = {id}, .seed_rules = {std::move(cut.first)}});
    }
    return planner::simplify(std::move(cut.rest));
  }

  planner::Stratum& stratum_;
  planner::Schema& schema_;
  GlobalStatistics& statistics_;
  const Settings& settings_;
  bool may_take_longer_;
  std::vector<planner::Stratum> earlier_;
  unsigned cuts_ = 0;
};

}  // namespace

std::vector<planner::Stratum> add_shuffles(planner::Stratum& stratum, planner::Schema& schema,
                                           GlobalStatistics& statistics, const Settings& settings,
                                           bool may_take_longer) {
  if (settings.tuning.shuffles == planner::Forced::Off) return {};
  return Shuffler(stratum, schema, statistics, settings, may_take_longer).run();
}

}  // namespace warplog::cluster
