// What the passes work on: a program on its way from syntax to flat rules.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"
#include "frontend/reporter.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/syntax.hpp"
#include "frontend/types.hpp"

namespace warplog::frontend {

class Constants;

inline constexpr std::size_t kMaxArity = 64;

/// Begins the names of a query's own relations, which no program can write and no message may show.
inline constexpr char kHiddenMark = '#';

/// What the passes know of a relation, beyond the flat program's `Relation`.
struct Signature {
  std::vector<TypeId> columns;
  Span declaration;
  bool is_sound = true;  ///< If not, an error has been reported, and uses of the relation go unchecked.
  std::optional<RelationId> delta_of;
  std::map<std::uint32_t, const syntax::LatticeDeclaration*> lattices;  ///< By column.
  std::size_t component = 0;  ///< In the program's components. Set by `stratify`.
};

struct FunctorSignature {
  std::uint32_t number = 0;  ///< In the program's functors.
  std::vector<Field> parameters;
  std::optional<TypeId> result;  ///< Nothing if it has an error.
};

struct Unit {
  const SourceManager& sources;
  Reporter& reporter;
  syntax::Tree tree;
  bool legacy = false;  ///< Whether a value may go to a column of any type of its kind.

  /// A draft's. Without them, the program numbers its own.
  Constants* constants = nullptr;
  bool is_query = false;

  TypeSystem types;
  std::map<std::string, TypeId, std::less<>> type_ids;
  std::map<std::string, Constructor, std::less<>> constructors;
  std::map<std::string, FunctorSignature, std::less<>> functors;
  std::vector<Signature> signatures;  ///< By RelationId.
  std::map<std::string, RelationId, std::less<>> relation_ids;
  std::vector<syntax::Clause> clauses;

  Program program;

  /// Whether any relation may be read and given facts from outside, and the rules may change.
  [[nodiscard]] bool is_draft() const { return constants != nullptr; }

  // These report what they do not find.
  [[nodiscard]] std::optional<TypeId> find_type(const syntax::Name& name) const;
  [[nodiscard]] const Constructor* find_constructor(const syntax::Name& name) const;
  [[nodiscard]] const FunctorSignature* find_functor(const syntax::Name& name) const;
  [[nodiscard]] std::optional<RelationId> find_relation(const syntax::Name& name) const;

  /// Whether the branch, functor or type that an expression names exists, and takes its operands.
  bool check_name(const syntax::Expression& expression) const;  // NOLINT(modernize-use-nodiscard): it reports.
  /// Like `find_type`, but gives nothing, and says nothing, for a type whose declaration has an error.
  [[nodiscard]] std::optional<TypeId> find_sound_type(const syntax::Name& name) const;

  /// The relation of an atom or a fact, if it is sound and has that many columns.
  [[nodiscard]] std::optional<RelationId> find_relation(const syntax::Name& name, std::size_t arity) const;

  [[nodiscard]] const Type& column_type(RelationId relation, std::size_t column) const;

  /// The relations with an `.output` or a `.printsize`.
  [[nodiscard]] std::vector<RelationId> outputs() const;

  /// "column 'x' of 'edge'"
  [[nodiscard]] std::string describe_column(RelationId relation, std::size_t column) const;

  /// A column of a relation, or a field, as the flat program has it.
  [[nodiscard]] Column make_column(std::string name, TypeId type) const;

  /// Reports a literal that is not of the type that its place has.
  void report_misfit(const Constant& constant, const std::string& place, const Type& type) const;

  /// Whether a clause reads the component of its own head. Needs `stratify`.
  [[nodiscard]] bool is_recursive(const syntax::Clause& clause) const;
};

}  // namespace warplog::frontend
