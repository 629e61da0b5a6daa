// The oracle's own model of a program.
//
// A new kind of value, term or literal is a new alternative of its variant; the printer and the naive evaluator then
// fail to compile until they handle it. What makes a relation special belongs in Relation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace warplog::oracle {

/// In the order of Value's alternatives.
enum class Type : std::uint8_t { Number, Unsigned, Float, Symbol };

/// Values of one type compare as the language says that they do.
using Value = std::variant<std::int64_t, std::uint64_t, double, std::string>;
using Row = std::vector<Value>;
using Rows = std::set<Row>;

struct Variable {
  std::size_t number = 0;
};

struct Wildcard {};

enum class Operator : std::uint8_t {
  Add,
  Subtract,
  Min,
  Max,
  Multiply,
  BitAnd,
  BitOr,
  BitXor,
  Divide,
  Modulo,
  ShiftLeft,
  ShiftRight,
};

struct Operation;
using Term = std::variant<Wildcard, Variable, Value, Operation>;

struct Operation {
  Operator op = Operator::Add;
  std::vector<Term> operands;
};

struct Atom {
  std::size_t relation = 0;
  std::vector<Term> terms;
};

struct Negation {
  Atom atom;
};

enum class Comparator : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

/// An equality binds an unbound variable on its left.
struct Comparison {
  Comparator op = Comparator::Equal;
  Term left;
  Term right;
};

struct Disjunction;
using Literal = std::variant<Atom, Negation, Comparison, Disjunction>;
/// Read from left to right, it binds each variable before any literal needs the value.
using Conjunction = std::vector<Literal>;

struct Disjunction {
  std::vector<Conjunction> alternatives;
};

struct Rule {
  std::vector<Atom> heads;
  Conjunction body;
  std::size_t variable_count = 0;
};

struct Relation {
  std::string name;
  std::vector<Type> columns;
  std::vector<Row> facts;
};

/// Its rules negate only relations that earlier strata have completed.
using Stratum = std::vector<Rule>;

struct Program {
  std::vector<Relation> relations;
  std::vector<Stratum> strata;
};

/// The rows of each relation.
using Solution = std::vector<Rows>;

}  // namespace warplog::oracle
