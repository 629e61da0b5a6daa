// The front end's product: a checked, typed, flat program. Nothing in it refers to syntax.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warplog::frontend {

/// Every value is 64 bits: an integer, the bits of a double, or the number of a symbol.
using Value = std::int64_t;
using RelationId = std::uint32_t;
using VariableId = std::uint32_t;

enum class Kind : std::uint8_t { Number, Unsigned, Float, Symbol };

/// A place in the user's own files, counted from 1.
struct Position {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct Term {
  enum class Form : std::uint8_t { Variable, Constant, Wildcard };

  Form form = Form::Wildcard;
  Kind kind = Kind::Number;  ///< Of a constant.
  Value value = 0;           ///< The constant, or the variable's number.

  static Term of_variable(VariableId id) { return {Form::Variable, Kind::Number, id}; }
  static Term of_constant(Kind kind, Value value) { return {Form::Constant, kind, value}; }
  static Term wildcard() { return {}; }

  [[nodiscard]] bool is_variable() const { return form == Form::Variable; }
  [[nodiscard]] bool is_constant() const { return form == Form::Constant; }
  [[nodiscard]] bool is_wildcard() const { return form == Form::Wildcard; }
  [[nodiscard]] VariableId variable() const { return static_cast<VariableId>(value); }
  bool operator==(const Term&) const = default;
};

struct Atom {
  RelationId relation = 0;
  std::vector<Term> terms;
};

enum class Operator : std::uint8_t {
  Negate,
  BitNot,
  LogicalNot,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
  LogicalAnd,
  LogicalOr,
  LogicalXor,
  Min,
  Max,
};

/// `result = op(arguments)`, with one or two arguments. It binds the result or, if that is bound already, tests it.
struct Computation {
  Operator op = Operator::Add;
  Kind kind = Kind::Number;  ///< Of the arguments.
  VariableId result = 0;
  std::vector<Term> arguments;
};

enum class Comparator : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

/// An equality binds either side from the other.
struct Comparison {
  Comparator op = Comparator::Equal;
  Kind kind = Kind::Number;
  Term left;
  Term right;
};

/// A conjunction, in which some order binds every variable. Wildcards stand only in atoms and negations.
struct Body {
  std::vector<Atom> atoms;
  std::vector<Atom> negations;
  std::vector<Computation> computations;
  std::vector<Comparison> comparisons;
};

struct Variable {
  std::string name;
  Kind kind = Kind::Number;
};

struct Rule {
  Atom head;
  Body body;
  std::vector<Variable> variables;  ///< By VariableId.
  Position position;
};

struct Column {
  std::string name;
  Kind kind = Kind::Number;
};

struct Relation {
  std::string name;
  std::vector<Column> columns;
  std::vector<Value> facts;  ///< The program's constant facts, row after row.
  std::uint64_t fact_count = 0;
  Position position;
};

struct Directive {
  enum class Action : std::uint8_t { Input, Output, PrintSize };

  Action action = Action::Input;
  RelationId relation = 0;
  std::map<std::string, std::string> parameters;
  Position position;
};

struct Program {
  std::vector<Relation> relations;  ///< By RelationId.
  std::vector<Rule> rules;
  std::vector<Directive> directives;
  std::vector<std::string> symbols;  ///< The distinct symbol constants, numbered in order of first occurrence.

  /// Every relation once, grouped by mutual recursion. A group reads only itself and those before it.
  std::vector<std::vector<RelationId>> components;
};

}  // namespace warplog::frontend
