// The oracle's own model of a program.
//
// A new kind of value, term or literal is a new alternative of its variant; the printer and the naive evaluator then
// fail to compile until they handle it. What makes a relation special belongs in Relation.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace warplog::oracle {

/// Pair and List are records, Tree and Colour algebraic data types. Each program chooses their fields.
enum class Type : std::uint8_t { Number, Unsigned, Float, Symbol, Pair, List, Tree, Colour };

constexpr bool is_integer(Type type) { return type == Type::Number || type == Type::Unsigned; }
constexpr bool is_numeric(Type type) { return is_integer(type) || type == Type::Float; }
constexpr bool is_compound(Type type) { return type > Type::Symbol; }
constexpr bool is_record(Type type) { return type == Type::Pair || type == Type::List; }

/// One form that the values of a compound type take. A record's has no branch, and `nil` no fields either.
struct Constructor {
  Type type = Type::Pair;
  std::string branch;
  std::vector<Type> fields;
};

struct Compound;
/// Numbers and symbols of one type compare as the language says that they do.
using Value = std::variant<std::int64_t, std::uint64_t, double, std::string, Compound>;

struct Compound {
  std::string branch;
  std::vector<Value> fields;

  bool operator==(const Compound& other) const;
  std::partial_ordering operator<=>(const Compound& other) const;
};

inline bool Compound::operator==(const Compound& other) const = default;

/// Clang cannot default it, because Value and Compound each need the other's.
inline std::partial_ordering Compound::operator<=>(const Compound& other) const {
  if (branch != other.branch || fields == other.fields) return branch <=> other.branch;
  const bool is_less =
      std::lexicographical_compare(fields.begin(), fields.end(), other.fields.begin(), other.fields.end());
  return is_less ? std::partial_ordering::less : std::partial_ordering::greater;
}

using Row = std::vector<Value>;
using Rows = std::set<Row>;

struct Variable {
  std::size_t number = 0;

  bool operator==(const Variable&) const = default;
};

struct Wildcard {
  bool operator==(const Wildcard&) const = default;
};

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
  Concatenate,
  Length,
  ToString,
  ToFloat,
  Abs,
  Floor,
  Ceil,
  Round,
  SquareRoot,
  Exp,
  Log,
};

struct Operation;
struct Construction;
using Term = std::variant<Wildcard, Variable, Value, Operation, Construction>;

struct Operation {
  Operator op = Operator::Add;
  std::vector<Term> operands;

  bool operator==(const Operation&) const;
};

/// Builds a compound value, or takes one apart.
struct Construction {
  std::string branch;
  std::vector<Term> fields;

  bool operator==(const Construction&) const;
};

// A term is complete only here.
inline bool Operation::operator==(const Operation&) const = default;
inline bool Construction::operator==(const Construction&) const = default;

struct Atom {
  std::size_t relation = 0;
  std::vector<Term> terms;

  bool operator==(const Atom&) const = default;
};

struct Negation {
  Atom atom;
};

enum class Comparator : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Contains, Lacks };

/// An equality binds the unbound variables on its left.
struct Comparison {
  Comparator op = Comparator::Equal;
  Term left;
  Term right;
};

/// `element = range(arguments)`.
struct Range {
  Variable element;
  std::vector<Term> arguments;
};

struct Disjunction;
struct Aggregate;
using Literal = std::variant<Atom, Negation, Comparison, Range, Disjunction, Aggregate>;
/// Read from left to right, it binds each variable before any literal needs the value.
using Conjunction = std::vector<Literal>;

struct Disjunction {
  std::vector<Conjunction> alternatives;
};

enum class Fold : std::uint8_t { Count, Sum, Min, Max, Mean };

/// `result = fold target : { body }`. It folds over the matching rows of a lone atom, but over the distinct values of
/// the named variables when the body has several atoms.
struct Aggregate {
  Variable result;
  Fold fold = Fold::Count;
  Type type = Type::Number;  ///< Of the result.
  Term target;               ///< The number 1 for a count.
  Conjunction body;
  bool has_witnesses = false;  ///< The body's variables stay bound, in each way that attains the minimum or maximum.
};

struct Rule {
  std::vector<Atom> heads;
  Conjunction body;
  std::size_t variable_count = 0;
};

/// A strict partial order on a relation's rows, of which only the greatest are kept.
struct Subsumption {
  Atom dominated;
  Atom dominating;
  Conjunction body;
  std::size_t variable_count = 0;
};

struct Relation {
  std::string name;
  std::vector<Type> columns;
  std::vector<Row> facts;
  bool is_equivalence = false;
  std::optional<Subsumption> subsumption;
  bool iterates = false;  ///< Whether `.iterate` names it. If so, it names all relations of its stratum.
};

/// Unless its relations iterate, its rules negate and aggregate only relations that earlier strata have completed.
using Stratum = std::vector<Rule>;

struct Program {
  std::vector<Constructor> constructors;
  std::vector<Relation> relations;
  std::vector<Stratum> strata;
};

/// The rows of each relation.
using Solution = std::vector<Rows>;

}  // namespace warplog::oracle
