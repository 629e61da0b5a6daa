// The syntax tree: a program as it is written, in plain data that passes may copy and rewrite.
// Comments and annotations mean nothing to an evaluation, and are left out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/constant.hpp"
#include "frontend/program.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/symbol_pool.hpp"

namespace warplog::frontend::syntax {

/// No expression, condition or component is nested deeper than this, so passes may recurse.
inline constexpr std::size_t kMaxDepth = 1000;

/// An identifier, or several joined by dots.
struct Name {
  std::string text;
  Span span;
};

/// What holds exactly where `op` does not.
constexpr Comparator opposite(Comparator op) {
  switch (op) {
    case Comparator::Equal:
      return Comparator::NotEqual;
    case Comparator::NotEqual:
      return Comparator::Equal;
    case Comparator::Less:
      return Comparator::GreaterEqual;
    case Comparator::LessEqual:
      return Comparator::Greater;
    case Comparator::Greater:
      return Comparator::LessEqual;
    case Comparator::GreaterEqual:
      break;
  }
  return Comparator::Less;
}

struct Condition;

struct Expression {
  enum class Form : std::uint8_t {
    Variable,       ///< `name`
    Wildcard,       ///< `_`
    Constant,       ///< `constant`
    Operation,      ///< `op` over the operands, of which `min` and `max` may have more than two.
    Intrinsic,      ///< `name(operands)`. A lone `$` is `autoinc`.
    UserFunctor,    ///< `@name(operands)`
    Nil,            ///< `nil`
    Record,         ///< `[operands]`
    Branch,         ///< `$name(operands)`
    Cast,           ///< `as(operand, name)`
    Aggregate,      ///< `name operand : { body }`, where `count` has no operand.
    UserAggregate,  ///< `@@name operand : initial, { body }`. The initial value is the last of the operands.
  };

  Form form = Form::Wildcard;
  Operator op = Operator::Add;
  std::optional<Kind> kind;  ///< Set by `infer_types`.
  Span span;
  Name name;
  Constant constant;
  std::vector<Expression> operands;
  std::vector<Condition> body;  ///< A conjunction.

  [[nodiscard]] bool is_aggregate() const { return form == Form::Aggregate || form == Form::UserAggregate; }
  [[nodiscard]] bool is_compound() const { return form == Form::Record || form == Form::Branch; }
  [[nodiscard]] bool is_intrinsic(std::string_view which) const {
    return form == Form::Intrinsic && name.text == which;
  }
};

struct Atom {
  Name name;
  std::vector<Expression> arguments;
  Span span;
  RelationId relation = 0;  ///< Set by `resolve_atoms`.
};

struct Condition {
  enum class Form : std::uint8_t {
    Atom,        ///< `atom`
    Comparison,  ///< `comparator` between two operands.
    Match,       ///< `match(operands)`
    Contains,    ///< `contains(operands)`
    True,        ///< `true`, or `false` if negated.
    All,         ///< `part, part`
    Any,         ///< `part; part`
  };

  Form form = Form::True;
  bool negated = false;
  Comparator comparator = Comparator::Equal;
  Span span;
  Atom atom;
  std::vector<Expression> operands;
  std::vector<Condition> parts;

  [[nodiscard]] bool is_positive_atom() const { return form == Form::Atom && !negated; }
  [[nodiscard]] bool is_equality() const { return form == Form::Comparison && comparator == Comparator::Equal; }
};

/// One entry of a `.plan`.
struct JoinOrder {
  std::uint64_t version = 0;
  std::vector<std::uint64_t> atoms;
  Span span;
};

/// A fact that is not all constants is a rule whose body is `true`, with an empty span.
struct Rule {
  std::vector<Atom> heads;
  std::optional<Atom> dominant;  ///< Of a subsumption: `head <= dominant :- body.`
  Condition body;
  std::vector<JoinOrder> plan;
  Span span;
};

/// A rule once it is expanded: one head, and a conjunction with no groups and no negated comparisons.
struct Clause {
  Atom head;
  std::vector<Condition> body;
  Span span;  ///< Of the rule.
  std::vector<JoinOrder> plan;
  /// `body[0] <= body[1] :- the rest`. The head names the relation of `body[0]`, and has no arguments.
  bool subsumes = false;
};

/// Facts of constants alone, which may come by the million.
struct FactTable {
  std::vector<Constant> constants;  ///< Row after row.
  std::vector<Span> names;          ///< Where each row names its relation.
};

struct Attribute {
  Name name;  ///< A functor's parameter may have none.
  Name type;
  bool is_lattice = false;
};

struct Branch {
  Name name;
  std::vector<Attribute> fields;
};

struct TypeDeclaration {
  enum class Form : std::uint8_t {
    Subtype,    ///< Of the one member.
    Union,      ///< Of the members. With one member, an alias.
    Record,     ///< Of the fields.
    Algebraic,  ///< Of the branches.
  };

  Form form = Form::Subtype;
  bool is_legacy = false;  ///< `.number_type T`, `.symbol_type T` or a bare `.type T`.
  Name name;
  std::vector<Name> members;
  std::vector<Attribute> fields;
  std::vector<Branch> branches;
};

struct RelationDeclaration {
  Name name;
  std::vector<Attribute> columns;
  std::vector<Name> qualifiers;
  std::vector<std::vector<Name>> choice_domains;
  std::optional<Name> delta_of;  ///< `.decl name = debug_delta(delta_of)`
  bool is_inferred = false;
};

struct FunctorDeclaration {
  Name name;
  std::vector<Attribute> parameters;
  Name result;
  bool is_stateful = false;
};

struct LatticeDeclaration {
  Name type;
  std::vector<std::pair<Name, Expression>> entries;
};

struct Directive {
  enum class Form : std::uint8_t { Input, Output, PrintSize, LimitSize, Demand, Iterate };

  Form form = Form::Input;
  Name relation;
  std::map<std::string, std::string> parameters;
};

struct Pragma {
  std::string key;
  std::string value;
  Span span;
};

/// `name<parameters>`
struct ComponentType {
  Name name;
  std::vector<Name> parameters;
};

struct Instance {
  Name name;
  ComponentType type;
};

struct Component;

/// The statements of a program or of a component.
struct Scope {
  std::vector<TypeDeclaration> types;
  std::vector<RelationDeclaration> relations;
  std::vector<FunctorDeclaration> functors;
  std::vector<LatticeDeclaration> lattices;
  std::vector<Rule> rules;
  std::map<std::pair<std::string, std::size_t>, FactTable> facts;  ///< By relation and number of arguments.
  std::vector<Directive> directives;
  std::vector<Component> components;
  std::vector<Instance> instances;
  std::vector<Name> overrides;
  std::vector<Pragma> pragmas;
};

struct Component {
  ComponentType type;
  std::vector<ComponentType> bases;
  Scope scope;
};

struct Tree {
  Scope scope;
  SymbolPool symbols;
};

}  // namespace warplog::frontend::syntax
