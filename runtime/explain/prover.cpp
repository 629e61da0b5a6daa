// A proof is found backwards: a fact's rules run with their heads known, and the rounds in which the premises came tell
// which derivation is not circular.
#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/explain/classes.hpp"
#include "runtime/explain/rounds.hpp"
#include "runtime/explain/spelling.hpp"

namespace warplog::runtime {
namespace {

using Reason = Proof::Reason;

constexpr u64 kNever = ~u64{0};

/// A rule whose wildcards in atoms are variables, so that a binding tells each premise.
struct ConcreteRule {
  frontend::Rule rule;
  std::vector<Condition> conditions;
  bool is_recursive = false;
};

struct Derivation {
  const ConcreteRule* rule = nullptr;
  Binding binding;
};

Fact fact_of(const frontend::Atom& atom, const Binding& binding) {
  Fact fact{atom.relation};
  for (const frontend::Term& term : atom.terms)
    fact.values.push_back(term.is_constant() ? term.value : binding[term.variable()].value());
  return fact;
}

class Prover {
 public:
  Prover(const Explainer& explainer, u32 depth)
      : explainer_(explainer), program_(explainer.program), depth_(depth), components_(program_.relations.size()) {
    for (const std::vector<RelationId>& component : program_.components)
      for (const RelationId id : component) components_[id] = &component;
  }

  Proof run(const Fact& fact) && {
    for (step_for(fact, 0); !open_.empty();) {
      const Goal goal = std::move(open_.front());
      open_.pop_front();
      needs_support(goal) ? expand_with_support(goal) : expand(goal);
    }
    return std::move(proof_);
  }

 private:
  struct Goal {
    Fact fact;
    std::size_t step = 0;
    u32 depth = 0;
  };

  [[nodiscard]] bool is_equivalence(RelationId id) const { return program_.relations[id].is_equivalence; }

  std::size_t add_step(Proof::Step step) {
    proof_.steps.push_back(std::move(step));
    return proof_.steps.size() - 1;
  }

  std::size_t step_for(const Fact& fact, u32 depth) {
    const auto [known, is_new] = steps_.try_emplace(fact, proof_.steps.size());
    if (!is_new) return known->second;
    open_.push_back({fact, known->second, depth});
    return add_cut(fact);
  }

  std::size_t add_cut(const Fact& fact) {
    return add_step(
        {Reason::Cut, spell(explainer_, fact), program_.relations[fact.relation].name, values_of(explainer_, fact)});
  }

  /// Only a recursion has to know the rounds of its rows.
  bool needs_support(const Goal& goal) {
    const RelationId relation = goal.fact.relation;
    bool is_pending = false;
    if (goal.depth < depth_ && explainer_.evaluator.defers(relation))
      explainer_.query([&](QueryContext& context) { is_pending = context.is_pending(relation); });
    return is_pending && (is_equivalence(relation) || components_[relation]->size() > 1 ||
                          std::ranges::any_of(rules_for(relation), &ConcreteRule::is_recursive) ||
                          !subsuming_relations(relation).empty());
  }

  /// Derives the part of the goal's component that it needs, and follows the proof as far as it stays in that.
  void expand_with_support(const Goal& goal) {
    const RelationId relation = goal.fact.relation;
    const auto is_inside = [&](const Fact& fact) { return components_[fact.relation] == components_[relation]; };
    std::deque<Goal> others = std::exchange(open_, {goal});
    explainer_.evaluator.with_support(relation, goal.fact.values, explainer_.stop, [&] {
      for (; !open_.empty(); open_.pop_front())
        is_inside(open_.front().fact) ? expand(open_.front()) : others.push_back(open_.front());
    });
    std::erase_if(rounds_, [&](const auto& entry) { return is_inside(entry.first); });
    std::erase_if(forests_, [&](const auto& entry) { return is_inside({entry.first}); });
    std::ranges::stable_sort(others, {}, &Goal::depth);
    open_ = std::move(others);
  }

  void expand(const Goal& goal) {
    if (is_given(goal.fact)) {
      proof_.steps[goal.step].reason = Reason::Given;
    } else if (goal.depth < depth_ && !follows_by_equivalence(goal)) {
      if (const std::optional<Derivation> derivation = find_derivation(goal.fact))
        return add_premises(goal, *derivation);
      proof_.steps[goal.step].reason = Reason::Aggregate;
    }
  }

  bool is_given(const Fact& fact) {
    if (rules_for(fact.relation).empty() && !is_equivalence(fact.relation)) return true;
    return explainer_.is_given(fact);
  }

  std::vector<LinkForest::Link> links_of(const Fact& pair) {
    return forests_.try_emplace(pair.relation, explainer_, pair.relation)
        .first->second.connect(pair.values[0], pair.values[1]);
  }

  /// False for a pair that is a link itself.
  bool follows_by_equivalence(const Goal& goal) {
    if (!is_equivalence(goal.fact.relation)) return false;
    std::vector<std::size_t> premises;
    for (const LinkForest::Link& link : links_of(goal.fact))
      premises.push_back(step_for({goal.fact.relation, {link.from, link.to}}, goal.depth + 1));
    if (premises == std::vector{goal.step}) return false;
    proof_.steps[goal.step].reason = Reason::Equivalence;
    proof_.steps[goal.step].premises = std::move(premises);
    return true;
  }

  void add_premises(const Goal& goal, const Derivation& derivation) {
    const frontend::Rule& rule = derivation.rule->rule;
    std::vector<std::size_t> premises;
    for (const frontend::Atom& atom : rule.body.atoms) {
      const Fact premise = fact_of(atom, derivation.binding);
      // Rows of an iteration may hold each other up, and a proof must not go round in a circle.
      const bool may_circle = program_.relations[atom.relation].iterates && steps_.contains(premise) &&
                              components_[atom.relation] == components_[goal.fact.relation];
      premises.push_back(may_circle ? add_cut(premise) : step_for(premise, goal.depth + 1));
    }
    std::set<std::string> shown;
    for (const auto& [body, bound] : derivation.rule->conditions) {
      if (!body.atoms.empty()) continue;
      const std::string text = spell(explainer_, rule, body, derivation.binding);
      if (!is_worth_showing(body, text) || !shown.insert(text).second) continue;
      const Reason reason = !body.negations.empty()   ? Reason::Negation
                            : body.aggregates.empty() ? Reason::Condition
                                                      : Reason::Aggregate;
      premises.push_back(add_step({reason, text}));
    }
    Proof::Step& step = proof_.steps[goal.step];
    step.reason = Reason::Rule;
    step.rule = explainer_.as_written(rule);
    step.premises = std::move(premises);
  }

  const std::vector<ConcreteRule>& rules_for(RelationId relation) {
    const auto [known, is_new] = rules_.try_emplace(relation);
    if (!is_new) return known->second;
    for (const frontend::Rule* written : explainer_.rules_for(relation)) {
      ConcreteRule& concrete = known->second.emplace_back(ConcreteRule{*written});
      for (frontend::Atom& atom : concrete.rule.body.atoms) {
        concrete.is_recursive = concrete.is_recursive || components_[atom.relation] == components_[relation];
        for (std::size_t at = 0; at < atom.terms.size(); ++at)
          if (atom.terms[at].is_wildcard())
            atom.terms[at] = planner::add_variable(concrete.rule, program_.relations[atom.relation].columns[at].kind);
      }
      concrete.conditions = order_conditions(concrete.rule);
    }
    std::ranges::stable_sort(known->second, {}, &ConcreteRule::is_recursive);
    return known->second;
  }

  /// Most facts have few derivations, or many that will do. Rows that were subsumed are a last resort. None for a
  /// lattice's join of several values.
  std::optional<Derivation> find_derivation(const Fact& fact) {
    constexpr u64 kFewWays = 1024;
    for (Explainer::Search search{kFewWays};;) {
      std::vector<Derivation> candidates;
      bool has_all = true;
      for (const ConcreteRule& rule : rules_for(fact.relation)) {
        std::vector<Binding> ways = explainer_.solve(rule.rule, rule.conditions, fact.values, search);
        // The rows of an iteration follow from each other in its last state, and have no order.
        if (!ways.empty() && (!rule.is_recursive || program_.relations[fact.relation].iterates))
          return Derivation{&rule, std::move(ways.front())};
        has_all = has_all && ways.size() < search.enough;
        for (Binding& way : ways) candidates.push_back({&rule, std::move(way)});
      }
      if (const Derivation* found = well_founded(fact, candidates)) return *found;
      if (!has_all) {
        search.enough *= 32;
        continue;
      }
      const std::vector<RelationId> tried = std::exchange(search.with_dead_rows, subsuming_relations(fact.relation));
      if (tried != search.with_dead_rows) continue;
      if (!program_.relations[fact.relation].lattice_joins.empty()) return std::nullopt;
      throw QueryFailed("no rule derives " + spell(explainer_, fact) + " again; has a functor changed its answers?");
    }
  }

  [[nodiscard]] std::vector<RelationId> subsuming_relations(RelationId member) const {
    std::vector<RelationId> relations;
    for (const frontend::Rule& rule : program_.rules)
      if (rule.subsumes && components_[rule.head.relation] == components_[member] &&
          !is_equivalence(rule.head.relation))
        relations.push_back(rule.head.relation);
    for (const RelationId id : *components_[member])
      if (!program_.relations[id].lattice_joins.empty()) relations.push_back(id);
    return relations;
  }

  /// kNever if it is not known yet.
  u64 round_of(const Fact& fact) {
    if (is_equivalence(fact.relation)) return std::ranges::max(links_of(fact), {}, &LinkForest::Link::round).round;
    const auto known = rounds_.find(fact);
    return known == rounds_.end() ? kNever : known->second;
  }

  /// Of the candidates whose premises are found to have come before the fact, the one that was complete first.
  const Derivation* well_founded(const Fact& fact, const std::vector<Derivation>& candidates) {
    for (RoundSearch own(explainer_, fact.relation, {fact.values}, kNever);
         round_of(fact) == kNever && own.step(rounds_);) {
    }
    const u64 round = round_of(fact);
    std::vector<std::vector<Fact>> premises;
    std::map<RelationId, std::set<std::vector<Value>>> unknown;
    for (const Derivation& candidate : candidates) {
      premises.emplace_back();
      for (const frontend::Atom& atom : candidate.rule->rule.body.atoms) {
        if (components_[atom.relation] != components_[fact.relation]) continue;
        const Fact& premise = premises.back().emplace_back(fact_of(atom, candidate.binding));
        if (round_of(premise) == kNever) unknown[premise.relation].insert(premise.values);
      }
    }
    std::deque<RoundSearch> searches;
    for (const auto& [relation, rows] : unknown) searches.emplace_back(explainer_, relation, rows, round);

    for (bool has_read = true; has_read;) {
      has_read = false;
      for (RoundSearch& search : searches) has_read |= search.step(rounds_);
      const Derivation* best = nullptr;
      u64 earliest = round;
      for (std::size_t at = 0; at < candidates.size(); ++at) {
        u64 latest = 0;
        for (const Fact& premise : premises[at]) latest = std::max(latest, round_of(premise));
        if (latest < earliest) best = &candidates[at];
        earliest = std::min(earliest, latest);
      }
      if (best != nullptr) return best;
    }
    return nullptr;
  }

  const Explainer& explainer_;
  const frontend::Program& program_;
  u32 depth_;
  std::vector<const std::vector<RelationId>*> components_;  ///< Of each relation.
  std::map<RelationId, std::vector<ConcreteRule>> rules_;
  std::map<RelationId, LinkForest> forests_;
  std::map<Fact, u64> rounds_;
  std::map<Fact, std::size_t> steps_;
  std::deque<Goal> open_;  ///< Level by level, so that a fact is met at its least depth.
  Proof proof_;
};

}  // namespace

Proof prove(const Explainer& explainer, const Fact& fact, u32 depth) {
  if (!explainer.holds(fact)) throw QueryFailed(spell(explainer, fact) + " does not hold");
  return Prover(explainer, depth).run(fact);
}

}  // namespace warplog::runtime
