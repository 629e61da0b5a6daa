// The planner's vocabulary for rules.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/program.hpp"
#include "relational/code.hpp"
#include "relational/index.hpp"
#include "relational/rows.hpp"

namespace warplog::planner {

using frontend::Atom;
using frontend::Comparison;
using frontend::Computation;
using frontend::Kind;
using frontend::RelationId;
using frontend::Sequence;
using frontend::Term;
using frontend::VariableId;
using relational::Range;
using relational::u32;
using relational::u64;
using relational::Value;

/// A bit for each column.
using ColumnSet = u64;

constexpr ColumnSet column_bit(std::size_t column) { return ColumnSet{1} << column; }
constexpr ColumnSet all_columns(std::size_t arity) { return arity == 0 ? 0 : ~ColumnSet{0} >> (64 - arity); }

/// The head of a rule whose every binding is an error: a division by zero or, if it has a term, text that is no number.
constexpr RelationId kError = ~RelationId{0};

struct Record : frontend::Construction {
  RelationId table = 0;
  /// If no rule adds to the table any more: a relation that lists its numbers.
  std::optional<RelationId> all_numbers;
  bool exists = false;  ///< Only one that exists can match, so none is made.
};

struct Stratum;

/// `result` is the answer to the arguments, as a row of relation `memo`.
struct Request {
  RelationId memo = 0;
  std::vector<Term> arguments;
  VariableId result = 0;
  relational::Reply reply = relational::Reply::Value;
  bool is_last = false;  ///< Asking has an effect, so only bindings that have passed all else may.
  /// For an aggregate that the same launch answers: the memo, and the one rule that folds its new requests.
  std::shared_ptr<const Stratum> fold;
  bool is_built_in = false;  ///< It calls functions of the language only.
};

struct Choice {
  std::set<ColumnSet> keys;
  relational::Priority priority = relational::Priority::Least;
  std::vector<relational::Shape> shapes;  ///< The columns' come first. Their tables are RelationIds.

  /// Outside the first key. For a total order, it is the one that is compared.
  [[nodiscard]] u32 first_free_column() const { return static_cast<u32>(std::countr_one(*keys.begin())); }
};

/// Once it is lowered, its body has no constructions, calls, counters or aggregates, but records and requests.
struct Rule : frontend::Rule {
  std::vector<Record> records;
  std::vector<Request> requests;
  std::optional<Choice> choice;  ///< If set, the rule removes the rows of its one atom that lose.
  u32 tier = 0;                  ///< See relational::RuleEntry.
  /// If set, its first atom is a memo, and its head the number of a request and a value to fold into the answer.
  std::optional<relational::Reply> folds;
  /// It copies its one atom's delta, with derived columns, before the other rules of the round run.
  bool is_copy = false;
  bool starts_at_first_atom = false;
  /// Other rules derive the same, later. So it needs a variant only for the delta of its first atom.
  bool is_shortcut = false;
  /// Whether it runs once, on few bindings, so that an index may not be worth building for it.
  bool is_one_shot = false;
  /// Later updates will run its like, and use the indexes that it builds.
  bool keeps_indexes = false;
  /// Of a rule that runs on a part of its relations: the variable by which they are split. Duplicates that are removed
  /// while it is still needed are none that other parts have too.
  std::optional<VariableId> split_by;
  /// Results of sequences that wait until an atom has bound them, or all atoms have been joined.
  std::set<VariableId> awaited;
  std::vector<bool> tested;  ///< For each variable, whether an atom or a comparison depends on it.
};

inline bool is_integer(Kind kind) { return kind == Kind::Number || kind == Kind::Unsigned; }

/// Whether the result and any other argument tell an argument.
inline bool is_invertible(const Computation& computation) {
  using enum frontend::Operator;
  constexpr std::array kOperators{Add, Subtract, Negate, BitNot, BitXor, ToNumber, ToUnsigned};
  return is_integer(computation.kind) && std::ranges::count(kOperators, computation.op) > 0;
}

inline bool is_ordering(const Comparison& comparison) {
  return comparison.op != frontend::Comparator::Equal && comparison.op != frontend::Comparator::NotEqual;
}

inline Kind kind_of(const frontend::Rule& rule, const Term& term) {
  return term.is_variable() ? rule.variables[term.variable()].kind : term.kind;
}

inline Term add_variable(frontend::Rule& rule, Kind kind, const std::string& name = "") {
  rule.variables.push_back({name.empty() ? "_" + std::to_string(rule.variables.size()) : name, kind});
  return Term::of_variable(static_cast<VariableId>(rule.variables.size() - 1));
}

/// Calls `visit(result, arguments)` for each computation, sequence and request.
template <class AnyRule, class Visit>
void for_each_definition(AnyRule& rule, Visit visit) {
  for (auto& computation : rule.body.computations) visit(computation.result, computation.arguments);
  for (auto& sequence : rule.body.sequences) visit(sequence.result, sequence.arguments);
  for (auto& request : rule.requests) visit(request.result, request.arguments);
}

inline std::vector<Term> with(std::vector<Term> terms, const Term& term) {
  terms.push_back(term);
  return terms;
}

/// A literal's terms, any result among them.
inline std::vector<Term> terms_of(const Atom& atom) { return atom.terms; }
inline std::vector<Term> terms_of(const Comparison& comparison) { return {comparison.left, comparison.right}; }
inline std::vector<Term> terms_of(const Record& record) { return with(record.fields, record.record); }
template <class Definition>
  requires requires(Definition definition) { definition.result; }
std::vector<Term> terms_of(const Definition& definition) {
  return with(definition.arguments, Term::of_variable(definition.result));
}

/// How often the variable stands in the body, where an aggregate counts as one literal.
inline std::size_t mentions_in(const frontend::Body& body, const Term& variable) {
  std::size_t mentions = 0;
  const auto count = [&](const std::vector<Term>& terms) { mentions += std::ranges::count(terms, variable); };
  const auto count_in = [&](const auto& definitions) {
    for (const auto& definition : definitions) {
      count(definition.arguments);
      count({Term::of_variable(definition.result)});
    }
  };
  for (const auto* atoms : {&body.atoms, &body.negations})
    for (const Atom& atom : *atoms) count(atom.terms);
  for (const Comparison& comparison : body.comparisons) count({comparison.left, comparison.right});
  for (const frontend::Construction& construction : body.constructions) {
    count(construction.fields);
    count({construction.record});
  }
  count_in(body.computations);
  count_in(body.calls);
  count_in(body.sequences);
  for (const frontend::Aggregate& aggregate : body.aggregates) {
    count({Term::of_variable(aggregate.result)});
    for (const VariableId outer : aggregate.outer) count({Term::of_variable(outer)});
  }
  return mentions;
}

/// Calls `visit` with the terms of each literal but the atoms.
template <class Visit>
void for_each_condition(const Rule& rule, Visit visit) {
  const auto visit_all = [&](const auto& literals) {
    for (const auto& literal : literals) visit(terms_of(literal));
  };
  visit_all(rule.body.negations);
  visit_all(rule.body.comparisons);
  visit_all(rule.records);
  visit_all(rule.body.computations);
  visit_all(rule.body.sequences);
  visit_all(rule.requests);
}

/// Calls `visit` on every term of the rule. The results of definitions are not terms.
template <class AnyRule, class Visit>
void for_each_term(AnyRule& rule, Visit visit) {
  for (auto& term : rule.head.terms) visit(term);
  for (auto* atoms : {&rule.body.atoms, &rule.body.negations})
    for (auto& atom : *atoms)
      for (auto& term : atom.terms) visit(term);
  for_each_definition(rule, [&](VariableId, auto& arguments) {
    for (auto& term : arguments) visit(term);
  });
  for (auto& record : rule.records) {
    visit(record.record);
    for (auto& term : record.fields) visit(term);
  }
  for (auto& comparison : rule.body.comparisons) {
    visit(comparison.left);
    visit(comparison.right);
  }
}

}  // namespace warplog::planner
