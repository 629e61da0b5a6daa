#include "planner/demand/deferral.hpp"

#include <algorithm>

#include "planner/demand/binding_passing.hpp"
#include "planner/rewrite/closures.hpp"

namespace warplog::planner {
namespace {

using frontend::Demand;

/// Calls are answered by recursion, so their depth is bounded.
constexpr u32 kDeepestCall = 32;
constexpr u32 kDeepestUnforcedCall = 3;
/// Each join on the way from the known values to a call makes it likelier that they become many.
constexpr u32 kMostUnforcedJoins = 2;

/// Whether no one atom has all of the head's joined variables, and two share a variable that the head drops.
bool composes(const frontend::Rule& rule) {
  const std::vector<Atom>& atoms = rule.body.atoms;
  const auto atoms_with = [&](const Term& term) {
    return std::ranges::count_if(
        atoms, [&](const Atom& atom) { return term.is_variable() && std::ranges::count(atom.terms, term) > 0; });
  };
  const auto has_head = [&](const Atom& atom) {
    return std::ranges::all_of(rule.head.terms, [&](const Term& term) {
      return atoms_with(term) == 0 || std::ranges::count(atom.terms, term) > 0;
    });
  };
  const auto has_link = [&](const Atom& atom) {
    return std::ranges::any_of(atom.terms, [&](const Term& term) {
      return atoms_with(term) > 1 && std::ranges::count(rule.head.terms, term) == 0;
    });
  };
  return std::ranges::none_of(atoms, has_head) && std::ranges::any_of(atoms, has_link);
}

/// A component is deferred if that may pay and every call can bind a column. How many values the calls have is seen
/// only when they are made. A program of many strata would lose by calls that come to nothing, so the signs must be
/// clear.
class Chooser {
 public:
  Chooser(const frontend::Program& program, Forced demand)
      : program_(program),
        demand_(demand),
        rules_(rules_by_head(program)),
        component_of_(program.relations.size()),
        is_deferred_(program.components.size()) {
    for (std::size_t at = 0; at < program.components.size(); ++at)
      for (const RelationId id : program.components[at]) component_of_[id] = at;
  }

  std::vector<bool> run() && {
    std::set<RelationId> outputs;
    for (const frontend::Directive& directive : program_.directives)
      if (directive.action != frontend::Directive::Action::Input) outputs.insert(directive.relation);
    // Without outputs, the run itself must be what is wanted.
    if (outputs.empty() || demand_ == Forced::Off) return is_deferred_;
    for (std::size_t at = 0; at < is_deferred_.size(); ++at)
      is_deferred_[at] = is_treatable(at) && std::ranges::none_of(program_.components[at],
                                                                  [&](RelationId id) { return outputs.contains(id); });
    for (std::vector<bool> before; before != is_deferred_;) {
      before = is_deferred_;
      for (std::size_t at = 0; at < is_deferred_.size(); ++at) is_deferred_[at] = is_deferred_[at] && may_pay(at);
      depths_.assign(is_deferred_.size(), 0);
      bound_.assign(program_.relations.size(), 0);
      for (std::size_t at = is_deferred_.size(); at-- > 0;) judge_calls_from(at);
    }
    return is_deferred_;
  }

 private:
  [[nodiscard]] bool any_has(std::size_t component, Demand demand) const {
    return std::ranges::any_of(program_.components[component],
                               [&](RelationId id) { return program_.relations[id].demand == demand; });
  }

  [[nodiscard]] bool is_forced(std::size_t component) const {
    return demand_ == Forced::On || any_has(component, Demand::Forced) || any_has(component, Demand::Directed);
  }

  [[nodiscard]] bool is_treatable(std::size_t at) const {
    const std::vector<RelationId>& component = program_.components[at];
    return program_.relations[component.front()].is_observed && !rules_[component.front()].empty() &&
           !any_has(at, Demand::Never) && is_plain_fixpoint(program_, component, rules_);
  }

  /// Unforced, it must be a recursion that composes its rows with others, or stand between one and its callers.
  [[nodiscard]] bool may_pay(std::size_t at) const {
    if (is_forced(at)) return true;
    bool pays = false;
    for (const RelationId id : program_.components[at]) {
      // Its classes cost no more than one search.
      if (const auto closure = find_closure(rules_[id]); closure && closure->symmetric) return false;
      for (const frontend::Rule* rule : rules_[id])
        for_each_read(rule->body, [&](RelationId read) {
          pays |= component_of_[read] == at ? composes(*rule) : static_cast<bool>(is_deferred_[component_of_[read]]);
        });
    }
    return pays;
  }

  void judge_calls_from(std::size_t caller) {
    const std::vector<RelationId>& component = program_.components[caller];
    if (!program_.relations[component.front()].is_observed) return;
    for (const RelationId id : component)
      for (const frontend::Rule* written : rules_[id]) {
        bool has_calls = false;
        for_each_read(written->body, [&](RelationId read) { has_calls |= is_deferred_[component_of_[read]]; });
        if (has_calls) judge_calls_in(*written, caller);
      }
  }

  void judge_calls_in(frontend::Rule rule, std::size_t caller) {
    const bool can_call = is_plain_fixpoint(program_, program_.components[caller], rules_);
    for (const Site& site : sites_of(rule)) {
      const std::size_t callee = component_of_[site.atom->relation];
      if (callee == caller || !is_deferred_[callee]) continue;
      const ColumnSet bound = can_call ? bound_columns(rule, site, caller) : 0;
      bound_[site.atom->relation] |= bound;
      depths_[callee] = std::max(depths_[callee], is_deferred_[caller] ? depths_[caller] + 1 : 0);
      is_deferred_[callee] = bound != 0 && depths_[callee] <= (is_forced(callee) ? kDeepestCall : kDeepestUnforcedCall);
    }
  }

  [[nodiscard]] ColumnSet bound_columns(const frontend::Rule& rule, const Site& site, std::size_t caller) const {
    const std::size_t callee = component_of_[site.atom->relation];
    const bool forced = is_forced(callee);
    const auto is_readable = [&](RelationId id) {
      return component_of_[id] != caller || (forced && is_deferred_[caller]);
    };
    Prefix prefix(rule, site.scopes, is_readable, true);
    prefix.exclude(*site.atom);
    if (is_deferred_[caller])
      prefix.join({rule.head.relation, terms_in(rule.head, forced ? ~ColumnSet{0} : bound_[rule.head.relation])});
    for (const Atom* atom : prefix.open_atoms())
      if (forced || may_be_small(*atom, callee)) prefix.join(*atom);
    for (u32 joins = 0;
         prefix.bound_columns(*site.atom) == 0 && (forced || joins < kMostUnforcedJoins) && prefix.extend();)
      ++joins;
    return prefix.bound_columns(*site.atom);
  }

  /// A selection, a set of values, or what comes from facts that the callee is not itself made of.
  [[nodiscard]] bool may_be_small(const Atom& atom, std::size_t callee) const {
    std::set<RelationId> inputs;
    for (const RelationId id : program_.components[callee])
      for (const frontend::Rule* rule : rules_[id])
        for_each_read(rule->body, [&](RelationId read) { inputs.insert(read); });
    bool is_of_other_facts = true;
    for (const frontend::Rule* rule : rules_[atom.relation])
      for_each_read(rule->body, [&](RelationId read) {
        is_of_other_facts &= read == atom.relation || (rules_[read].empty() && !inputs.contains(read));
      });
    return has_constant(atom) || (!inputs.contains(atom.relation) && (is_of_other_facts || atom.terms.size() == 1));
  }

  const frontend::Program& program_;
  Forced demand_;
  std::vector<std::vector<const frontend::Rule*>> rules_;
  std::vector<std::size_t> component_of_;
  std::vector<bool> is_deferred_;
  std::vector<u32> depths_;
  std::vector<ColumnSet> bound_;  ///< For each relation, by any call.
};

}  // namespace

std::vector<bool> choose_deferred(const frontend::Program& program, bool has_only_outputs, Forced demand) {
  if (has_only_outputs) return Chooser(program, demand).run();
  const auto rules = rules_by_head(program);
  std::vector<bool> is_deferred(program.components.size());
  std::vector<u32> depths(program.relations.size());
  for (std::size_t at = is_deferred.size(); at-- > 0;) {
    const std::vector<RelationId>& component = program.components[at];
    const u32 depth = depths[std::ranges::max(component, {}, [&](RelationId id) { return depths[id]; })];
    is_deferred[at] = depth <= kDeepestCall && std::ranges::any_of(component, [&](RelationId id) {
                        return program.relations[id].demand == Demand::Directed;
                      });
    for (const RelationId id : component)
      for (const frontend::Rule* rule : rules[id])
        for_each_read(rule->body,
                      [&](RelationId read) { depths[read] = std::max(depths[read], is_deferred[at] ? depth + 1 : 0); });
  }
  return is_deferred;
}

}  // namespace warplog::planner
