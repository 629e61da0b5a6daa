// Sideways information passing: which values the rest of a rule can give to one of its atoms.
#pragma once

#include <functional>
#include <vector>

#include "planner/rule.hpp"

namespace warplog::planner {

/// An atom, a negation, or one of either within an aggregate.
struct Site {
  Atom* atom = nullptr;
  /// The rule's body and those of the aggregates around the atom. Its rows matter only where all their other literals
  /// hold.
  std::vector<const frontend::Body*> scopes;
  bool is_positive = false;  ///< It is an atom of the rule's own body.
};

std::vector<Site> sites_of(frontend::Rule& rule);
/// Calls `visit` with every relation that the body reads.
void for_each_read(const frontend::Body& body, const std::function<void(RelationId)>& visit);

std::vector<Term> terms_in(const Atom& atom, ColumnSet columns);
/// Whether a binding could lead to an error, or to much work.
bool can_fail(const frontend::Body& body);
bool has_constant(const Atom& atom);

/// Some of a rule's literals, which together bind some of its variables. It takes none that can fail with an error or
/// call a user's function, since it holds for bindings that the whole rule would never meet.
class Prefix {
 public:
  /// Whether a relation may be read.
  using Readable = std::function<bool(RelationId)>;

  /// Unless it `computes`, it makes no new value, so that a recursion through it ends.
  Prefix(const frontend::Rule& rule, std::vector<const frontend::Body*> scopes, Readable readable, bool computes);

  void join(const Atom& atom);
  void exclude(const Atom& atom) { excluded_ = &atom; }
  /// Joins a readable atom that shares a variable, if one is left.
  bool extend();
  /// The readable atoms that have not been joined.
  [[nodiscard]] std::vector<const Atom*> open_atoms() const;

  /// Floats are left out, as equal ones may differ in their bits.
  [[nodiscard]] ColumnSet bound_columns(const Atom& atom, bool with_constants = true) const;
  /// With all the tests that the bound variables allow.
  [[nodiscard]] frontend::Rule rule_for(Atom head) const;

 private:
  [[nodiscard]] bool has(const Term& term) const;
  [[nodiscard]] bool covers(const std::vector<Term>& terms) const;
  void bind(const std::vector<Term>& terms);
  bool take_definitions(const frontend::Body& scope);

  const frontend::Rule* rule_;
  std::vector<const frontend::Body*> scopes_;
  Readable readable_;
  bool computes_;
  const Atom* excluded_ = nullptr;
  std::vector<bool> bound_;
  frontend::Body body_;
};

}  // namespace warplog::planner
