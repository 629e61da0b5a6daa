// The front end's product: a checked, typed, flat program. Nothing in it refers to syntax.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "operators/operators.hpp"

namespace warplog::frontend {

using operators::Aggregator;
using operators::Operator;

/// Every value is 64 bits: an integer, the bits of a double, or the number of a symbol or of a record.
using Value = std::int64_t;
using RelationId = std::uint32_t;
using VariableId = std::uint32_t;

using ValueTypeId = std::uint32_t;

/// Records with as many fields are numbered together, from 1, whatever their types.
enum class Kind : std::uint8_t { Number, Unsigned, Float, Symbol, Record };

constexpr Value kNil = 0;
/// The one record without fields, which no table stores.
constexpr Value kEmptyRecord = 1;

/// A place in the user's own files, counted from 1.
struct Position {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const Position&) const = default;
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

  bool operator==(const Atom&) const = default;
};

/// `result = op(arguments)`, with up to two arguments. It binds the result or, if that is bound already, tests it.
struct Computation {
  Operator op = Operator::Add;
  Kind kind = Kind::Number;  ///< Of the arguments.
  VariableId result = 0;
  std::vector<Term> arguments;

  bool operator==(const Computation&) const = default;
};

enum class Comparator : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

/// An equality binds either side from the other.
struct Comparison {
  Comparator op = Comparator::Equal;
  Kind kind = Kind::Number;
  Term left;
  Term right;

  bool operator==(const Comparison&) const = default;
};

/// `record = [fields]`. It takes a bound record apart, which fails for nil, or builds one from bound fields.
struct Construction {
  Term record;
  std::vector<Term> fields;

  bool operator==(const Construction&) const = default;
};

enum class Function : std::uint8_t {
  Cat,         ///< Of two or more symbols.
  Strlen,      ///< In bytes.
  Substr,      ///< Of a symbol, a start and a length.
  ToString,    ///< Of a number of any kind.
  FromString,  ///< To a number of the result's kind.
  Contains,    ///< 1 if the first symbol stands in the second, otherwise 0.
  Match,       ///< 1 if the pattern matches all of the second symbol, 0 if not, and -1 if it is no pattern.
  User,        ///< One of the program's functors.
};

/// `result = function(arguments)`, which the host works out. It binds the result or tests it.
struct Call {
  Function function = Function::Cat;
  std::uint32_t functor = 0;  ///< In Program::functors, for a user's function.
  Kind kind = Kind::Number;   ///< Of the number that ToString takes or FromString gives.
  VariableId result = 0;
  std::vector<Term> arguments;

  bool operator==(const Call&) const = default;
};

/// `result = range(arguments)`: the start, the end and perhaps the step. It binds the result or tests it.
struct Sequence {
  Kind kind = Kind::Number;
  VariableId result = 0;
  std::vector<Term> arguments;

  bool operator==(const Sequence&) const = default;
};

/// `result = autoinc()`: a new number for each binding of the rule's variables that do not depend on a counter.
struct Counter {
  VariableId result = 0;

  bool operator==(const Counter&) const = default;
};

struct Aggregate;

/// A conjunction, in which some order binds every variable. Wildcards stand only in atoms, in negations, and in the
/// fields of records that something else binds.
struct Body {
  std::vector<Atom> atoms;
  std::vector<Atom> negations;
  std::vector<Computation> computations;
  std::vector<Comparison> comparisons;
  std::vector<Construction> constructions;
  std::vector<Call> calls;
  std::vector<Sequence> sequences;
  std::vector<Counter> counters;
  std::vector<Aggregate> aggregates;

  bool operator==(const Body&) const = default;
};

/// `result = op value : { body }`, over relations of earlier components, or of its own if that iterates. It binds the
/// result or tests it.
///
/// The body shares the rule's numbering of variables, and binds none outside itself. Each distinct binding of `locals`
/// and `value` contributes once. Of none, a count or a sum is 0, a user's is its initial value, and the others fail.
struct Aggregate {
  Aggregator op = Aggregator::Count;
  Kind kind = Kind::Number;  ///< Of the result and, unless the aggregate is a user's, of the value.
  VariableId result = 0;
  Term value;                     ///< A wildcard for a count.
  std::vector<VariableId> outer;  ///< What the body and the value take from the enclosing body, which must bind them.
  std::vector<VariableId> locals;
  Body body;
  /// A user's folds the values with this functor, in the order of the locals, from one of the outer variables.
  std::uint32_t functor = 0;
  VariableId initial = 0;

  bool operator==(const Aggregate&) const = default;
};

struct Variable {
  std::string name;
  Kind kind = Kind::Number;

  bool operator==(const Variable&) const = default;
};

struct Rule {
  Atom head;
  Body body;
  std::vector<Variable> variables;  ///< By VariableId.
  Position position;
  /// `atoms[0] <= atoms[1] :- the rest`: the rule removes rows. Its head names their relation, and has no terms.
  bool subsumes = false;
  bool is_fact = false;  ///< It was written as one, but has to be computed.
  /// Whether `ord` or a cast lets it see the number of a symbol or a record, or make one from a number.
  bool exposes_numbering = false;

  bool operator==(const Rule&) const = default;
};

struct Column {
  std::string name;
  Kind kind = Kind::Number;
  std::optional<ValueTypeId> type;  ///< If the kind alone does not say how a value is written.
};

struct Branch {
  std::string name;  ///< As fact files write it, without the `$`.
  std::vector<Column> fields;
};

struct ValueType {
  enum class Form : std::uint8_t {
    Record,  ///< Nil, or a record of `fields`.
    /// A record of the branch's number and its payload: the field if it has one, else a record of them.
    Algebraic,
    Enumeration,  ///< No branch has a field, and a value is its branch's number, of the kind Number.
  };

  Form form = Form::Record;
  std::string name;
  std::vector<Column> fields;
  std::vector<Branch> branches;  ///< In the order of their names.
};

/// Whether only those rows of a relation are derived that its readers ask for.
enum class Demand : std::uint8_t {
  WhereItPays,  ///< This and the next hold only for a run that has nothing to show but its outputs.
  Forced,
  Never,
  Directed,  ///< By `.demand`: also between runs.
};

struct Relation {
  std::string name;
  std::vector<Column> columns;
  std::vector<Value> facts;  ///< The program's constant facts, row after row.
  std::uint64_t fact_count = 0;
  bool is_equivalence = false;
  std::vector<std::vector<std::uint32_t>> choice_domains;  ///< Each a list of columns.
  /// For each column of a lattice, the functor that gives least upper bounds. The other columns are a key.
  std::map<std::uint32_t, std::uint32_t> lattice_joins;
  std::optional<std::uint64_t> size_limit;
  Demand demand = Demand::WhereItPays;
  bool iterates = false;    ///< `.iterate` names one of its component, whose rules may negate and aggregate over it.
  bool is_inlined = false;  ///< Whether some of its rules exist only where it is used, so that it cannot be listed.
  bool is_observed = true;  ///< Whether an `.output` or a `.printsize` depends on it. If not, its files may be missing.
  Position position;
};

struct Directive {
  enum class Action : std::uint8_t { Input, Output, PrintSize };

  Action action = Action::Input;
  RelationId relation = 0;
  std::map<std::string, std::string> parameters;
  Position position;
};

/// A function of a shared library.
struct Functor {
  std::string name;
  std::vector<Column> parameters;
  Column result;
  Position position;
  bool is_stateful = false;  ///< It gets the tables of symbols and records, and its values as words.
};

struct Program {
  std::vector<Relation> relations;  ///< By RelationId.
  std::vector<Rule> rules;
  std::vector<Directive> directives;
  std::vector<std::string> symbols;  ///< The distinct symbol constants, numbered in order of first occurrence.
  /// By their number of fields, the distinct record constants, field after field, in the order of their numbers.
  std::map<std::size_t, std::vector<Value>> records;
  std::vector<ValueType> types;  ///< By ValueTypeId.
  std::vector<Functor> functors;
  /// Every relation once, grouped by mutual recursion. A group reads only itself and those before it.
  std::vector<std::vector<RelationId>> components;
};

}  // namespace warplog::frontend
