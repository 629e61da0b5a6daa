#include "tests/oracle/iteration_generator.hpp"

#include <array>
#include <string>
#include <utility>

#include "tests/oracle/functions.hpp"

namespace warplog::oracle {
namespace {

constexpr Variable kNode{0};
constexpr Variable kNext{1};
constexpr Variable kWeight{2};
constexpr Variable kValue{3};
constexpr Variable kInner{4};
constexpr Variable kResult{5};
constexpr std::size_t kVariables = 6;
constexpr Wildcard kAny;

constexpr std::array kValueTypes{Type::Number, Type::Number, Type::Number, Type::Unsigned, Type::Float};

class IterationGenerator {
 public:
  IterationGenerator(Program& program, const Vocabulary& vocabulary, Dice& dice)
      : program_(program),
        vocabulary_(vocabulary),
        dice_(dice),
        node_(vocabulary.scalar_type(dice)),
        value_(dice.pick(kValueTypes)),
        edge_(add_facts({node_, node_}, dice.between(vocabulary.scale(), 2 * vocabulary.scale()))),
        seed_(add_facts({node_}, dice.between(2, vocabulary.scale() / 2))) {}

  void generate() && {
    using Self = IterationGenerator;
    constexpr std::array kShapes{&Self::roll_up, &Self::roll_up, &Self::best_paths, &Self::labels,
                                 &Self::game,    &Self::game,    &Self::threshold,  &Self::nested,
                                 &Self::global,  &Self::ranks,   &Self::residues};
    program_.strata.emplace_back();
    (this->*dice_.pick(kShapes))();
  }

 private:
  /// A node's value is a fold of its children's.
  void roll_up() {
    const std::size_t total = add_seeded();
    const Fold fold = dice_.pick(std::array{Fold::Sum, Fold::Sum, Fold::Min, Fold::Max, Fold::Mean});
    const Conjunction children = downwards({edge(), Atom{total, {kNext, kValue}}});
    const Operation cost{value_ == Type::Float || dice_.percent(50) ? Operator::Add : Operator::Multiply,
                         {kValue, kWeight}};
    const bool is_mean = fold == Fold::Mean && value_ == Type::Float;
    const Term result = is_mean ? Term(Operation{Operator::Round, {kResult}}) : kResult;
    add_rule({total, {kNode, result}},
             {parent(), Aggregate{kResult, fold == Fold::Mean && !is_mean ? Fold::Sum : fold, value_, cost, children}});
  }

  /// The shortest or the widest, with the node that each comes from as a witness.
  void best_paths() {
    const bool is_shortest = dice_.percent(60);
    const std::size_t offer = add_derived({node_, value_, node_});
    const std::size_t best = add_derived({node_, value_, node_});
    const Operation extended{is_shortest ? Operator::Add : Operator::Min, {kValue, kWeight}};
    add_rule({offer, {kNode, kValue, kNode}}, {Atom{seed_, {kNode, kValue}}});
    add_rule({offer, {kNext, extended, kNode}}, {Atom{best, {kNode, kValue, kAny}}, edge()});
    const bool has_witness = dice_.percent(50);
    const Conjunction offers{Atom{offer, {kNode, kValue, kNext}}};
    add_rule({best, {kNode, kResult, has_witness ? kNext : kNode}},
             {Atom{offer, {kNode, kAny, kAny}},
              Aggregate{kResult, is_shortest ? Fold::Min : Fold::Max, value_, kValue, offers, has_witness}});
  }

  /// Each node takes the least or the greatest of its own name and its neighbours' labels.
  void labels() {
    const std::size_t label = add_derived({node_, node_});
    const Conjunction neighbours{edge(), Atom{label, {kNext, kValue}}};
    add_rule({label, {kNode, kNode}}, {Atom{edge_, {kAny, kNode, kAny}}});
    add_rule({label, {kNode, kResult}}, {parent(), Aggregate{kResult, extreme(), node_, kValue, neighbours}});
  }

  /// A node wins if it has a move to one that does not. A cycle of moves may make that oscillate.
  void game() {
    const std::size_t wins = add_derived({node_});
    const auto moves = [&](Literal to_loser) {
      const Conjunction body{edge(), std::move(to_loser)};
      return dice_.percent(60) ? downwards(body) : body;
    };
    if (dice_.percent(30)) program_.relations[wins].facts.push_back({vocabulary_.constant(node_, dice_)});
    if (dice_.percent(50)) return add_rule({wins, {kNode}}, moves(Negation{{wins, {kNext}}}));
    const std::size_t loses = add_derived({node_});
    add_rule({wins, {kNode}}, moves(Atom{loses, {kNext}}));
    add_rule({loses, {kNode}}, {Atom{edge_, {kAny, kNode, kAny}}, Negation{{wins, {kNode}}}});
  }

  /// A node joins once enough of its neighbours have, as in company control.
  void threshold() {
    const std::size_t joined = add_derived({node_});
    const Conjunction neighbours{edge(), Atom{joined, {kNext}}};
    const bool counts = dice_.percent(40);
    const Value enough = counts ? small(Type::Number, 1, 2) : small(value_, 2, 7);
    add_rule({joined, {kNode}}, {Atom{seed_, {kNode, kAny}}});
    add_rule({joined, {kNode}}, {parent(), counts ? count(neighbours) : sum(kWeight, neighbours),
                                 Comparison{Comparator::GreaterEqual, kResult, enough}});
  }

  void nested() {
    const std::size_t total = add_seeded();
    const Aggregate of_child{kInner, extreme(), value_, kValue, {Atom{total, {kNext, kValue}}}};
    add_rule({total, {kNode, kResult}},
             {parent(), sum(Operation{Operator::Add, {kInner, kWeight}}, downwards({edge(), of_child}))});
  }

  /// All values follow the greatest one up to a limit. Where they vanish there instead, they oscillate.
  void global() {
    const std::size_t level = add_seeded();
    const Aggregate greatest{kResult, Fold::Max, value_, kValue, {Atom{level, {kAny, kValue}}}};
    const Value limit = small(value_, 20, 90);
    const Operation raised{Operator::Add, {kResult, kWeight}};
    if (dice_.percent(75))
      return add_rule({level, {kNode, Operation{Operator::Min, {raised, limit}}}}, {edge(), greatest});
    add_rule({level, {kNode, raised}}, {edge(), greatest, Comparison{Comparator::Less, kResult, limit}});
  }

  /// A node counts those before it whose own count is not a certain one: a group without a key.
  void ranks() {
    const std::size_t rank = add_derived({node_, Type::Number});
    const Comparison is_counted{Comparator::NotEqual, Operation{Operator::BitAnd, {kValue, small(Type::Number, 5, 7)}},
                                small(Type::Number, 4, 5)};
    add_rule({rank, {kNode, kResult}}, {parent(), count(downwards({Atom{rank, {kNext, kValue}}, is_counted}))});
  }

  /// Sums modulo a small number, which go round the graph's cycles with periods of many lengths.
  void residues() {
    const std::size_t residue = add_derived({node_, Type::Number});
    const Operation one_more{Operator::Add, {kValue, make_number(Type::Number, 1)}};
    const Aggregate total{kResult, Fold::Sum, Type::Number, one_more, {edge(), Atom{residue, {kNext, kValue}}}};
    add_rule({residue, {kNode, Operation{Operator::Modulo, {kResult, small(Type::Number, 2, 3)}}}}, {parent(), total});
  }

  [[nodiscard]] Atom edge() const { return {edge_, {kNode, kNext, kWeight}}; }
  [[nodiscard]] Atom parent() const { return {edge_, {kNode, kAny, kAny}}; }

  /// Lets a node depend only on lesser ones, so that the nodes settle one after another.
  static Conjunction downwards(Conjunction body) {
    body.emplace_back(Comparison{Comparator::Less, kNext, kNode});
    return body;
  }

  static Aggregate count(Conjunction body) {
    return {kResult, Fold::Count, Type::Number, make_number(Type::Number, 1), std::move(body)};
  }
  [[nodiscard]] Aggregate sum(Term target, Conjunction body) const {
    return {kResult, Fold::Sum, value_, std::move(target), std::move(body)};
  }
  Fold extreme() { return dice_.percent(50) ? Fold::Min : Fold::Max; }

  Value small(Type type, std::size_t least, std::size_t most) {
    return make_number(type, static_cast<std::int64_t>(dice_.between(least, most)));
  }

  std::size_t add_relation(Relation relation) {
    relation.name = "r" + std::to_string(program_.relations.size());
    program_.relations.push_back(std::move(relation));
    return program_.relations.size() - 1;
  }

  /// Of nodes and a last column of weights.
  std::size_t add_facts(std::vector<Type> columns, std::size_t count) {
    std::vector<Row> facts(count);
    for (Row& fact : facts) {
      for (const Type type : columns) fact.push_back(vocabulary_.constant(type, dice_));
      fact.push_back(small(value_, 0, 9));
    }
    columns.push_back(value_);
    return add_relation({.columns = std::move(columns), .facts = std::move(facts)});
  }

  std::size_t add_derived(std::vector<Type> columns) {
    return add_relation({.columns = std::move(columns), .iterates = true});
  }

  /// A value for each node, with those of the seeds.
  std::size_t add_seeded() {
    const std::size_t relation = add_derived({node_, value_});
    add_rule({relation, {kNode, kValue}}, {Atom{seed_, {kNode, kValue}}});
    return relation;
  }

  void add_rule(Atom head, Conjunction body) {
    program_.strata.back().push_back({{std::move(head)}, std::move(body), kVariables});
  }

  Program& program_;
  const Vocabulary& vocabulary_;
  Dice& dice_;
  Type node_;
  Type value_;
  std::size_t edge_;
  std::size_t seed_;
};

}  // namespace

void add_graph_iteration(Program& program, const Vocabulary& vocabulary, Dice& dice) {
  IterationGenerator(program, vocabulary, dice).generate();
}

}  // namespace warplog::oracle
