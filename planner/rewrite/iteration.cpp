#include "planner/rewrite/iteration.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "planner/rewrite/lowering.hpp"
#include "planner/rewrite/renumbering.hpp"
#include "planner/rewrite/touched_groups.hpp"

namespace warplog::planner {
namespace {

using frontend::Aggregate;
using frontend::Body;
using frontend::Comparator;

Term number(Value value) { return Term::of_constant(Kind::Number, value); }

Atom stamped(RelationId relation, std::vector<Term> terms, const Term& round) {
  return {relation, with(std::move(terms), round)};
}

class EpochWriter {
 public:
  EpochWriter(const Stratum& component, Value last_round, u64 most_changes, Schema& schema)
      : component_(component), last_round_(last_round), schema_(schema) {
    for (const frontend::Rule& rule : component.iterated_rules) groups_.emplace_back(rule, component);
    for (const RelationId id : component.relations) {
      const std::vector<Kind> columns = schema[id].columns;
      Parts& parts = parts_[id];
      parts.key = all_columns(columns.size());
      for (std::size_t at = 0; at < groups_.size(); ++at)
        if (component.iterated_rules[at].head.relation == id) parts.key &= groups_[at].key_columns();
      std::vector<Kind> key;
      for (std::size_t column = 0; column < columns.size(); ++column)
        if ((parts.key & column_bit(column)) != 0) key.push_back(columns[column]);
      parts.state = declare("state of ", id, columns);
      parts.changes = declare("changes of ", id, columns, most_changes);
      parts.dropped = declare("dropped ", id, columns);
      parts.touched = declare("touched groups of ", id, key);
      parts.derived = declare("derived ", id, columns);
      parts.present = declare("present ", id, columns);
      stratum_.unfinished.push_back(parts.state);
    }
  }

  Epoch write(const std::optional<EpochStart>& start, const Tuning& tuning) && {
    for (std::size_t at = 0; at < groups_.size(); ++at) {
      const frontend::Rule& rule = component_.iterated_rules[at];
      const ColumnSet key = parts_[rule.head.relation].key;
      if (!start) touch_at_start(groups_[at].all_groups(key));
      for (TouchedGroups::Path& path : groups_[at].paths(key)) touch_by(std::move(path));
      derive_again(rule);
    }
    Epoch epoch;
    for (const auto& [id, parts] : parts_) {
      compare(id);
      if (start) go_on(start->members[epoch.members.size()], start->round);
      epoch.members.push_back({id, parts.state, parts.changes});
    }
    Lowering lowering(schema_, epoch.strata, tuning);
    for (Rule& rule : rules_) lowering.add_written(std::move(rule), stratum_);
    epoch.strata.push_back(std::move(stratum_));
    return epoch;
  }

 private:
  struct Parts {
    ColumnSet key = 0;
    RelationId state = 0;
    RelationId changes = 0;
    RelationId dropped = 0;
    RelationId touched = 0;
    RelationId derived = 0;
    RelationId present = 0;
  };

  RelationId declare(const std::string& prefix, RelationId id, std::vector<Kind> columns,
                     std::optional<u64> size_limit = std::nullopt) {
    columns.push_back(Kind::Number);
    return stratum_.relations.emplace_back(schema_.add({prefix + schema_[id].name, std::move(columns), size_limit}));
  }

  /// It runs for the new rows of `trigger` alone, as the steps take turns.
  Rule& add_step(Rule rule, Atom trigger) {
    rule.body.atoms.insert(rule.body.atoms.begin(), std::move(trigger));
    rule.starts_at_first_atom = rule.is_shortcut = true;
    return rules_.emplace_back(std::move(rule));
  }

  void read_state(Body& body) const {
    for (Atom& atom : body.atoms)
      if (component_.derives(atom.relation))
        atom = stamped(parts_.at(atom.relation).state, atom.terms, Term::wildcard());
  }

  void touch_at_start(frontend::Rule groups) {
    if (reads_from(groups.body, component_)) return;
    groups.head = stamped(parts_[groups.head.relation].touched, groups.head.terms, number(1));
    rules_.push_back({std::move(groups)});
  }

  void touch_by(TouchedGroups::Path path) {
    Rule inner{std::move(path.inner)};
    Rule outer{std::move(path.outer)};
    // The two have the same variables, so these are the same too.
    const Term round = add_variable(inner, Kind::Number, "round");
    add_variable(outer, Kind::Number, "round");
    const Atom changed = inner.body.atoms.front();
    inner.body.atoms.erase(inner.body.atoms.begin());
    std::vector<Kind> kinds;
    for (const Term& term : inner.head.terms) kinds.push_back(kind_of(inner, term));
    inner.head = stamped(declare("links from ", changed.relation, kinds), inner.head.terms, round);
    inner.body.comparisons.push_back({Comparator::Less, Kind::Number, round, number(last_round_)});
    inner.is_copy = true;

    const Term next = add_variable(outer, Kind::Number, "next");
    outer.body.computations.push_back({frontend::Operator::Add, Kind::Number, next.variable(), {round, number(1)}});
    outer.head = stamped(parts_[outer.head.relation].touched, outer.head.terms, next);
    read_state(inner.body);
    read_state(outer.body);
    add_step(std::move(outer), inner.head);
    add_step(std::move(inner), stamped(parts_[changed.relation].changes, changed.terms, round));
  }

  /// A negation becomes a count, and each aggregate gets the round as an argument, so that it is asked anew.
  void ask_state(Rule& rule, Body& body, const Term& round) const {
    for (Atom& negation : std::exchange(body.negations, {})) {
      if (!component_.derives(negation.relation)) {
        body.negations.push_back(std::move(negation));
        continue;
      }
      const Term matches = add_variable(rule, Kind::Number);
      Aggregate& count = body.aggregates.emplace_back(Aggregate{.result = matches.variable()});
      for (std::size_t column = 0; column < negation.terms.size(); ++column) {
        Term& term = negation.terms[column];
        if (term.is_wildcard()) {
          term = add_variable(rule, schema_[negation.relation].columns[column]);
          count.locals.push_back(term.variable());
        } else if (term.is_variable() && std::ranges::count(count.outer, term.variable()) == 0) {
          count.outer.push_back(term.variable());
        }
      }
      count.body.atoms.push_back(std::move(negation));
      body.comparisons.push_back({Comparator::Equal, Kind::Number, matches, number(0)});
    }
    for (Aggregate& aggregate : body.aggregates) {
      if (!reads_from(aggregate.body, component_)) continue;
      aggregate.outer.push_back(round.variable());
      for (Atom& atom : aggregate.body.atoms) {
        if (!component_.derives(atom.relation) || std::ranges::any_of(atom.terms, &Term::is_wildcard)) continue;
        // A living row has one round, so naming it adds no binding, and shows that none repeats.
        atom = stamped(parts_.at(atom.relation).state, atom.terms, add_variable(rule, Kind::Number));
        aggregate.locals.push_back(atom.terms.back().variable());
      }
      ask_state(rule, aggregate.body, round);
    }
    read_state(body);
  }

  void derive_again(const frontend::Rule& written) {
    const Parts& parts = parts_[written.head.relation];
    Rule rule{written};
    const Term round = add_variable(rule, Kind::Number, "round");
    ask_state(rule, rule.body, round);
    rule.head = stamped(parts.derived, written.head.terms, round);
    add_step(std::move(rule), stamped(parts.touched, terms_in(written.head, parts.key), round));
  }

  void compare(RelationId id) {
    const Parts& parts = parts_[id];
    Rule blank = copy_rule(schema_, id, id, component_.iterated_rules.front().position);
    const Atom row = std::exchange(blank.body.atoms, {}).front();
    const Term round = add_variable(blank, Kind::Number, "round");
    const Term since = add_variable(blank, Kind::Number, "since");
    const auto now = [&](RelationId relation) { return stamped(relation, row.terms, round); };
    const auto rule = [&](Atom head, Body body) {
      Rule made = blank;
      made.head = std::move(head);
      made.body = std::move(body);
      return made;
    };
    const Atom living = stamped(parts.state, row.terms, since);
    const Atom dropped = stamped(parts.dropped, row.terms, since);

    add_step(rule(now(parts.present), {.atoms = {living}}), stamped(parts.touched, terms_in(row, parts.key), round));
    for (const RelationId head : {parts.state, parts.changes})
      add_step(rule(now(head), {.negations = {now(parts.present)}}), now(parts.derived));
    add_step(rule(now(parts.changes), {.negations = {now(parts.derived)}}), now(parts.present));
    add_step(rule(dropped, {.atoms = {living},
                            .comparisons = {{Comparator::Less, Kind::Number, since, round},
                                            {Comparator::Less, Kind::Number, round, number(last_round_)}}}),
             now(parts.changes));
    rules_.emplace_back(rule({parts.state}, {.atoms = {living, dropped}})).subsumes = true;
  }

  void go_on(const Epoch::Member& before, Value round) {
    const Parts& parts = parts_[before.relation];
    const frontend::Position& position = component_.iterated_rules.front().position;
    for (const auto& [from, to] : {std::pair(before.state, parts.state), std::pair(before.changes, parts.changes)})
      rules_.emplace_back(unstamping_rule(from, number(round), to, schema_, position)).head.terms.push_back(number(1));
    Rule& older = rules_.emplace_back(copy_rule(schema_, before.state, parts.state, position));
    older.body.comparisons.push_back(
        {Comparator::Less, Kind::Number, std::exchange(older.head.terms.back(), number(0)), number(round)});
  }

  const Stratum& component_;
  Value last_round_;
  Schema& schema_;
  std::deque<TouchedGroups> groups_;  ///< For each rule.
  std::map<RelationId, Parts> parts_;
  Stratum stratum_;
  std::vector<Rule> rules_;
};

}  // namespace

Epoch make_epoch(const Stratum& component, const std::optional<EpochStart>& start, Value last_round, u64 most_changes,
                 Schema& schema, Tuning tuning) {
  // Each epoch would make the copies again.
  tuning.rewrites.derived_columns = false;
  return EpochWriter(component, last_round, most_changes, schema).write(start, tuning);
}

Rule unstamping_rule(RelationId stamped, const Term& round, RelationId to, const Schema& schema,
                     const frontend::Position& position) {
  Rule rule = copy_rule(schema, stamped, to, position);
  rule.head.terms.pop_back();
  rule.body.atoms.front().terms.back() = round;
  return rule;
}

}  // namespace warplog::planner
