#include "planner/rewrite/derived_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "planner/bindings.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::planner {
namespace {

using Variables = std::set<VariableId>;

Variables variables_of(const std::vector<Term>& terms) {
  Variables variables;
  for (const Term& term : terms)
    if (term.is_variable()) variables.insert(term.variable());
  return variables;
}

/// A rule cut in two: the conditions that one atom's row decides by itself, and the rest.
class Split {
 public:
  Split(const Rule& rule, std::size_t atom)
      : local{{.body = {.atoms = {rule.body.atoms[atom]}}, .variables = rule.variables, .position = rule.position}},
        rest(rule) {
    for (const VariableId variable : variables_of(rule.body.atoms[atom].terms)) sources[variable] = {{variable}, true};
    for (std::size_t known = 0; std::exchange(known, sources.size()) < sources.size();) {
      move(rest.body.computations, local.body.computations, [&](const Computation& made) {
        const bool is_linear = is_invertible(made) && variables_of(made.arguments).size() == 1;
        return take(made.arguments, {Term::of_variable(made.result)}, is_linear);
      });
      move(rest.records, local.records,
           [&](const Record& record) { return !record.all_numbers && take({record.record}, record.fields); });
      move(rest.requests, local.requests, [&](const Request& request) {
        return request.is_built_in && take(request.arguments, {Term::of_variable(request.result)});
      });
    }
    move(rest.body.comparisons, local.body.comparisons,
         [&](const Comparison& comparison) { return take({comparison.left, comparison.right}, {}); });
    move(rest.body.negations, local.body.negations, [&](const Atom& negation) { return take(negation.terms, {}); });
  }

  struct Source {
    Variables columns;
    bool is_linear = false;  ///< A search can bound it through its one column.
  };

  Rule local;
  Rule rest;
  std::map<VariableId, Source> sources;  ///< Of the variables that the row decides.
  bool has_conditions = false;

 private:
  template <class Condition, class Take>
  void move(std::vector<Condition>& from, std::vector<Condition>& to, Take takes) {
    for (Condition& condition : std::exchange(from, {})) (takes(condition) ? to : from).push_back(std::move(condition));
  }

  bool take(const std::vector<Term>& inputs, const std::vector<Term>& outputs, bool is_linear = false) {
    Source source{.is_linear = is_linear};
    for (const VariableId input : variables_of(inputs)) {
      if (!sources.contains(input)) return false;
      source.columns.insert(sources[input].columns.begin(), sources[input].columns.end());
      source.is_linear = source.is_linear && sources[input].is_linear;
    }
    if (source.columns.empty()) return false;
    for (const VariableId output : variables_of(outputs)) sources.try_emplace(output, source);
    return has_conditions = true;
  }
};

/// Finds out whether a plan may have to look an atom up by a value that its row decides, but does not hold.
class LookupAnalysis {
 public:
  LookupAnalysis(const Rule& rule, const Stratum& stratum, std::size_t atom, const Split& split)
      : rule_(rule), stratum_(stratum), atoms_(rule.body.atoms), atom_(atom), split_(split) {}

  [[nodiscard]] bool needs_columns() const {
    // An aggregate is one search only if the search is all that it does.
    if (rule_.starts_at_first_atom && atoms_.size() == 2 &&
        std::ranges::any_of(split_.rest.body.comparisons, is_ordering))
      return true;
    for (std::size_t other = 0; other < atoms_.size(); ++other) {
      const bool is_start = stratum_.derives(atoms_[other].relation) || (other == 0 && rule_.starts_at_first_atom);
      if (other != atom_ && (is_start ? is_needed_from(other) : !grows() && is_needed_beside(other))) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool grows() const { return stratum_.derives(atoms_[atom_].relation); }

  void join(Bindings& bindings, std::size_t atom) const {
    bindings.bind(atoms_[atom].terms);
    bindings.settle([](const auto& /*condition*/) {});
  }

  /// Calls `matters(known, is_ordered)` for the known variables that a derived one must equal or be compared with.
  template <class Matters>
  [[nodiscard]] bool is_sought(const Bindings& bindings, Matters matters) const {
    for (const auto& [variable, source] : split_.sources) {
      const auto is_known = [&](VariableId column) { return bindings.has(column); };
      if (source.columns.contains(variable) || std::ranges::all_of(source.columns, is_known)) continue;
      const Term term = Term::of_variable(variable);
      if (bindings.has(variable) && matters(term, false)) return true;
      for (const Comparison& comparison : rule_.body.comparisons) {
        const Term& other = comparison.left == term ? comparison.right : comparison.left;
        const bool compares = is_ordering(comparison) && (comparison.left == term || comparison.right == term);
        if (compares && !source.is_linear && other.is_variable() && bindings.has(other) && matters(other, true))
          return true;
      }
    }
    return false;
  }

  /// For an atom that a plan must start at: whether the way from there arrives with such a value.
  [[nodiscard]] bool is_needed_from(std::size_t start) const {
    Bindings bindings(rule_, true);
    std::set<std::size_t> joined{atom_};
    const auto has_key = [&](std::size_t atom) {
      return std::ranges::any_of(variables_of(atoms_[atom].terms),
                                 [&](VariableId variable) { return bindings.has(variable); });
    };
    for (std::size_t next = start; next < atoms_.size();) {
      join(bindings, next);
      joined.insert(next);
      // Copying in every round is worth it only where the atom would otherwise be read whole.
      if (grows() && has_key(atom_)) break;
      if (is_sought(bindings, [](const Term& /*known*/, bool /*is_ordered*/) { return true; })) return true;
      if (has_key(atom_)) break;
      for (next = 0; next < atoms_.size() && (joined.contains(next) || !has_key(next));) ++next;
    }
    return false;
  }

  /// For an atom that a plan need not start at. It can start at ours and look the other up instead, unless the known
  /// value is no column of the other, or is one end of a window whose other end is a different value.
  [[nodiscard]] bool is_needed_beside(std::size_t other) const {
    Bindings bindings(rule_, true);
    join(bindings, other);
    const auto orderings = std::ranges::count_if(rule_.body.comparisons, is_ordering);
    return is_sought(bindings, [&](const Term& known, bool is_ordered) {
      const auto bounds = std::ranges::count_if(rule_.body.comparisons, [&](const Comparison& comparison) {
        return is_ordering(comparison) && (comparison.left == known || comparison.right == known);
      });
      return std::ranges::count(atoms_[other].terms, known) == 0 || (is_ordered && bounds == 1 && orderings > 1);
    });
  }

  const Rule& rule_;
  const Stratum& stratum_;
  const std::vector<Atom>& atoms_;
  std::size_t atom_;
  const Split& split_;
};

}  // namespace

void derive_columns(Rule& rule, Stratum& stratum, Schema& schema, std::vector<Stratum>& earlier) {
  const bool computes = !rule.body.computations.empty() || !rule.records.empty() || !rule.requests.empty();
  if (rule.body.atoms.size() < 2 || !(computes || rule.starts_at_first_atom)) return;
  for (std::size_t atom = rule.starts_at_first_atom ? 1 : 0; atom < rule.body.atoms.size(); ++atom) {
    const RelationId relation = rule.body.atoms[atom].relation;
    const bool grows = stratum.derives(relation);
    // A copy follows only the rows that are added, and only at the start of a round.
    if (grows && (schema[relation].replaces_rows || rule.subsumes)) continue;
    Split split(rule, atom);
    if (!split.has_conditions || !LookupAnalysis(rule, stratum, atom, split).needs_columns()) continue;

    // The atom's own variables stay, as an aggregate tells its bindings apart by them.
    Variables used;
    for_each_term(split.rest, [&](const Term& term) { used.merge(variables_of({term})); });
    for_each_definition(split.rest, [&](VariableId result, const auto& /*arguments*/) { used.insert(result); });
    Signature signature{fmt::format("{} for line {}", schema[relation].name, rule.position.line)};
    Atom& head = split.local.head;
    for (const auto& [variable, source] : split.sources) {
      if (!used.contains(variable)) continue;
      head.terms.push_back(Term::of_variable(variable));
      signature.columns.push_back(rule.variables[variable].kind);
    }
    if (head.terms.size() > relational::kMaxArity) continue;
    head.relation = schema.add(std::move(signature));
    split.rest.body.atoms[atom] = head;
    split.local.is_copy = grows;
    Stratum& owner = grows ? stratum : earlier.emplace_back();
    owner.relations.push_back(head.relation);
    (grows ? owner.loop_rules : owner.seed_rules).push_back(simplify(std::move(split.local)));
    rule = simplify(std::move(split.rest));
  }
}

}  // namespace warplog::planner
