#include "tests/oracle/rule_generator.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <utility>

#include "tests/oracle/functions.hpp"
#include "tests/oracle/term_generator.hpp"

namespace warplog::oracle {
namespace {

constexpr std::array kComparators{Comparator::Equal,       Comparator::NotEqual,  Comparator::NotEqual,
                                  Comparator::Less,        Comparator::LessEqual, Comparator::Greater,
                                  Comparator::GreaterEqual};
constexpr std::array kEqualities{Comparator::Equal, Comparator::NotEqual, Comparator::NotEqual};
constexpr std::array kContainments{Comparator::Contains, Comparator::Lacks};
constexpr std::array kFolds{Fold::Count, Fold::Count, Fold::Sum, Fold::Sum, Fold::Min, Fold::Max, Fold::Mean};

/// Those of `variables` that are whole arguments of the atoms of `body`.
std::vector<Variable> arguments_among(std::span<const Variable> variables, const Conjunction& body) {
  std::vector<Variable> arguments;
  std::ranges::copy_if(variables, std::back_inserter(arguments), [&](Variable variable) {
    const auto is_variable = [&](const Term& term) {
      return std::holds_alternative<Variable>(term) && std::get<Variable>(term).number == variable.number;
    };
    return std::ranges::any_of(body, [&](const Literal& literal) {
      return std::holds_alternative<Atom>(literal) && std::ranges::any_of(std::get<Atom>(literal).terms, is_variable);
    });
  });
  return arguments;
}

struct AggregateShape {
  Fold fold = Fold::Count;
  std::size_t atom_count = 1;
  bool nests = false;
  bool has_witnesses = false;

  [[nodiscard]] bool is_plain() const { return atom_count == 1 && !nests && !has_witnesses; }
};

class RuleGenerator {
 public:
  RuleGenerator(const Scope& scope, bool recursive, Dice& dice)
      : scope_(scope),
        recursive_(recursive),
        dice_(dice),
        terms_(scope.vocabulary, dice),
        costs_read_(scope.costs.size()) {}

  Rule generate(std::size_t head) && {
    add_atom(recursive_ ? own_relation() : complete_relation());
    const std::size_t more_atoms = dice_.percent(10) ? dice_.between(3, 5) : dice_.between(recursive_ ? 1 : 0, 2);
    for (std::size_t count = 0; count < more_atoms; ++count) {
      if (dice_.percent(10)) add_binding();
      add_atom(recursive_ && dice_.percent(30) ? own_relation() : complete_relation());
    }
    if (dice_.percent(20)) add_bounded_atom();
    if (dice_.percent(scope_.iterates ? 60 : 22)) add_aggregate();
    if (scope_.iterates && dice_.percent(40)) add(Negation{make_probe(own_relation())});
    while (dice_.percent(25)) add_binding();
    while (dice_.percent(30)) add(make_test());
    if (dice_.percent(12)) add(make_disjunction());

    for (const Variable witness : witnesses_) terms_.show(witness);
    std::vector<Atom> heads{make_head(head)};
    if (dice_.percent(10)) heads.push_back(make_head(own_relation()));
    add_guards();
    return {std::move(heads), std::move(body_), terms_.variable_count()};
  }

 private:
  /// Prefers the latest, so that what one stratum computes is put to use by the next.
  std::size_t complete_relation() {
    return dice_.percent(20) ? scope_.complete_count - 1 : dice_.below(scope_.complete_count);
  }
  std::size_t own_relation() { return dice_.between(scope_.complete_count, scope_.relations.size() - 1); }
  std::size_t negated_or_aggregated() {
    return scope_.iterates && dice_.percent(70) ? own_relation() : complete_relation();
  }

  /// The columns that are not costs.
  [[nodiscard]] std::span<const Type> free_columns(std::size_t relation) const {
    const std::vector<Type>& columns = scope_.relations[relation].columns;
    return std::span(columns).first(columns.size() - (relation < scope_.complete_count ? 0 : scope_.costs.size()));
  }

  [[nodiscard]] bool feeds_back() const { return recursive_ || scope_.iterates; }

  /// An expression whose value may reach the head.
  Term result_expression(Type type) { return feeds_back() ? terms_.finite_expression(type) : terms_.expression(type); }

  void add_guards() {
    for (Literal& guard : terms_.take_guards()) body_.push_back(std::move(guard));
  }

  void add(Literal literal) {
    add_guards();
    body_.push_back(std::move(literal));
  }

  /// One that a bound variable fits, if there is any: products soon outgrow the naive evaluator.
  std::size_t choose_join_column(std::span<const Type> columns) {
    std::vector<std::size_t> candidates;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (terms_.bound_variable(columns[column])) candidates.push_back(column);
    }
    return candidates.empty() ? 0 : dice_.pick(candidates);
  }

  void add_atom(std::size_t relation, std::size_t join_chance = 95, PatternChances chances = {}) {
    const std::vector<Type>& columns = scope_.relations[relation].columns;
    const std::size_t free_count = free_columns(relation).size();
    const std::size_t earlier_count = terms_.variable_count();
    const std::size_t join_column = choose_join_column(free_columns(relation));
    Atom atom{relation};
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (column < free_count) {
        atom.terms.push_back(
            terms_.pattern(columns[column], earlier_count, column == join_column ? join_chance : 12, chances));
      } else {
        atom.terms.emplace_back(costs_read_[column - free_count].emplace_back(terms_.hidden_variable(columns[column])));
      }
    }
    add(std::move(atom));
  }

  /// An atom that comparisons join, more than keys do.
  void add_bounded_atom() {
    const std::vector<Variable> earlier = terms_.visible();
    add_atom(recursive_ && dice_.percent(40) ? own_relation() : complete_relation(), 25);
    for (const Variable own : visible_since(earlier.size()))
      for (const Variable known : earlier) {
        const Type type = terms_.type_of(own);
        if (is_compound(type) || terms_.type_of(known) != type || dice_.percent(50)) continue;
        const Operation difference{Operator::Subtract, {own, known}};
        const Comparator op = dice_.pick(kComparators);
        add(is_numeric(type) && dice_.percent(30) ? Comparison{op, difference, scope_.vocabulary.constant(type, dice_)}
                                                  : Comparison{op, own, known});
      }
  }

  void add_binding() {
    const Type type = terms_.type_in_use();
    if (is_record(type) || (is_compound(type) && dice_.percent(50))) {
      // A record is only taken apart here: one that is built into a variable which nothing uses has no known type.
      Term whole = terms_.operand(type, 100);
      add(Comparison{Comparator::Equal, terms_.compound_pattern(type, terms_.variable_count(), {}), std::move(whole)});
    } else if (is_numeric(type) && dice_.percent(30)) {
      std::vector<Term> arguments = terms_.range_arguments(type);
      add(Range{result_variable(type), std::move(arguments)});
    } else if (dice_.percent(10)) {
      add_aggregate();
    } else {
      Term value = result_expression(type);
      add(Comparison{Comparator::Equal, terms_.fresh_variable(type), std::move(value)});
    }
  }

  /// A variable that is bound already turns a range or an aggregate into a test.
  Variable result_variable(Type type) {
    const auto bound = terms_.bound_variable(type);
    return bound && dice_.percent(10) ? *bound : terms_.fresh_variable(type);
  }

  AggregateShape choose_shape(bool is_nested) {
    AggregateShape shape{dice_.pick(kFolds), dice_.percent(25) ? 2U : 1U, !is_nested && dice_.percent(15)};
    shape.has_witnesses = !is_nested && (shape.fold == Fold::Min || shape.fold == Fold::Max) && dice_.percent(50);
    return shape;
  }

  void add_aggregate() { add_aggregate(choose_shape(false), terms_.visible()); }

  /// Keeps to what Soufflé accepts. No target has an outer variable. The outer variables of an aggregate that is not
  /// plain are arguments of atoms just outside it.
  void add_aggregate(AggregateShape shape, std::vector<Variable> outer) {
    std::vector<Variable> visible_after = terms_.visible();
    if (!shape.is_plain()) outer = arguments_among(outer, body_);
    terms_.show_only(outer);
    Conjunction enclosing = std::exchange(body_, {});
    add_aggregate_body(shape, outer);
    const std::vector<Variable> locals = visible_since(outer.size());
    Aggregate aggregate = make_fold(shape, locals);
    aggregate.body = std::exchange(body_, std::move(enclosing));
    aggregate.has_witnesses = shape.has_witnesses && std::holds_alternative<Variable>(aggregate.target);
    if (aggregate.has_witnesses) keep_witnesses(locals, std::get<Variable>(aggregate.target));
    terms_.show_only(std::move(visible_after));

    if (aggregate.fold == Fold::Mean) return add_rounded_mean(std::move(aggregate));
    const bool may_test = shape.is_plain() && outer.empty();
    aggregate.result = may_test ? result_variable(aggregate.type) : terms_.fresh_variable(aggregate.type);
    add(std::move(aggregate));
  }

  /// Only heads use witnesses: an atom or an equality that bound one would make it an outer variable, and so would the
  /// guard on a list's or a tree's depth. Soufflé takes the target's name to mean another variable outside.
  void keep_witnesses(const std::vector<Variable>& locals, Variable target) {
    for (const Variable local : locals) {
      const bool may_be_guarded = feeds_back() && is_compound(terms_.type_of(local));
      if (local.number != target.number && !may_be_guarded) witnesses_.push_back(local);
    }
  }

  [[nodiscard]] std::vector<Variable> visible_since(std::size_t count) const {
    const auto latest = std::span(terms_.visible()).subspan(count);
    return {latest.begin(), latest.end()};
  }

  void add_aggregate_body(AggregateShape shape, const std::vector<Variable>& outer) {
    // Soufflé takes values apart only in a body of several atoms.
    const bool unpacks = shape.atom_count > 1 && dice_.percent(50);
    const PatternChances chances{.wildcard = shape.nests ? 0U : 20U, .compound = unpacks ? 50U : 0U};
    for (std::size_t count = 0; count < shape.atom_count; ++count) add_atom(negated_or_aggregated(), 60, chances);
    // Written twice, an atom is still a lone one.
    if (body_.size() == 2 && std::get<Atom>(body_[0]) == std::get<Atom>(body_[1])) body_.pop_back();
    if (!outer.empty() && dice_.percent(35)) {
      const Variable compared = dice_.pick(outer);
      const Type type = terms_.type_of(compared);
      const Comparator op = is_compound(type) ? Comparator::NotEqual : comparator(type);
      add(Comparison{op, compared, local_operand(type, outer.size())});
    }
    if (dice_.percent(15)) add(Negation{make_probe(negated_or_aggregated(), shape.is_plain() ? 20 : 0)});
    if (const Type type = terms_.type_in_use(); !is_compound(type) && dice_.percent(15)) add(make_comparison(type));
    if (shape.nests) add_aggregate(choose_shape(true), visible_since(outer.size()));
  }

  Term local_operand(Type type, std::size_t outer_count) {
    for (const Variable local : std::span(terms_.visible()).subspan(outer_count)) {
      if (terms_.type_of(local) == type) return local;
    }
    return scope_.vocabulary.constant(type, dice_);
  }

  Aggregate make_fold(AggregateShape shape, const std::vector<Variable>& locals) {
    const Fold fold = shape.fold;
    Aggregate count{.target = make_number(Type::Number, 1)};
    if (fold == Fold::Count || locals.empty()) return count;
    const Variable local = shape.nests ? locals.back() : dice_.pick(locals);
    const Type type = terms_.type_of(local);
    if (type == Type::Symbol && (fold == Fold::Min || fold == Fold::Max) && dice_.percent(75))
      return {.fold = fold, .type = type, .target = local};
    if (type == Type::Symbol && fold != Fold::Mean)
      return {.fold = fold, .target = Operation{Operator::Length, {local}}};
    if (!is_numeric(type)) return count;
    if (fold == Fold::Mean && type != Type::Float) {
      const Operation low_bits{Operator::BitAnd, {local, make_number(type, 255)}};
      return {.fold = fold, .type = Type::Float, .target = low_bits};
    }
    if (shape.has_witnesses || dice_.percent(75)) return {.fold = fold, .type = type, .target = local};
    const Operation shifted{Operator::Add, {local, scope_.vocabulary.constant(type, dice_)}};
    return {.fold = fold, .type = type, .target = shifted};
  }

  void add_rounded_mean(Aggregate mean) {
    mean.result = terms_.hidden_variable(Type::Float);
    const Term rounded = to_twelve_binary_places(mean.result);
    add(std::move(mean));
    add(Comparison{Comparator::Equal, terms_.fresh_variable(Type::Float), rounded});
  }

  /// An atom that binds nothing.
  Atom make_probe(std::size_t relation, std::size_t wildcard_chance = 20) {
    Atom atom{relation};
    for (const Type type : free_columns(relation)) {
      atom.terms.push_back(dice_.percent(wildcard_chance) ? Wildcard{}
                           : dice_.percent(10)            ? terms_.expression(type)
                                                          : terms_.operand(type, 85));
    }
    atom.terms.resize(scope_.relations[relation].columns.size(), Wildcard{});
    return atom;
  }

  Comparator comparator(Type type) {
    if (is_compound(type)) return dice_.pick(kEqualities);
    return type == Type::Symbol && dice_.percent(30) ? dice_.pick(kContainments) : dice_.pick(kComparators);
  }

  Comparison make_comparison(Type type) {
    const Comparator op = comparator(type);
    const bool may_compute = !is_compound(type) || op == Comparator::NotEqual;
    // Only a variable tells a record's type.
    return {op, terms_.operand(type, is_record(type) ? 100 : 95),
            may_compute && dice_.percent(25) ? terms_.expression(type) : terms_.operand(type, 60)};
  }

  /// A literal that binds nothing.
  Literal make_test() {
    if (dice_.percent(40)) return Negation{make_probe(negated_or_aggregated())};
    if (dice_.percent(20)) return make_probe(recursive_ && dice_.percent(30) ? own_relation() : complete_relation());
    return make_comparison(terms_.type_in_use());
  }

  Disjunction make_disjunction() {
    Disjunction disjunction;
    disjunction.alternatives.resize(dice_.between(2, 3));
    for (Conjunction& alternative : disjunction.alternatives) {
      do {
        alternative.push_back(make_test());
      } while (dice_.percent(25));
    }
    return disjunction;
  }

  /// Prefers variables that the head does not have yet, which give many more rows.
  Atom make_head(std::size_t relation) {
    std::vector<Variable> unused = terms_.visible();
    dice_.shuffle(unused);
    // The latest is often the result of an aggregate or a range, which would otherwise go unchecked.
    if (!unused.empty() && dice_.percent(60)) {
      std::ranges::iter_swap(unused.begin(), std::ranges::max_element(unused, {}, &Variable::number));
    }
    Atom head{relation};
    for (const Type type : free_columns(relation)) {
      const auto fitting = std::ranges::find(unused, type, [&](Variable variable) { return terms_.type_of(variable); });
      if (fitting != unused.end() && dice_.percent(is_compound(type) ? 55 : 88)) {
        head.terms.emplace_back(*fitting);
        unused.erase(fitting);
      } else {
        head.terms.push_back(dice_.percent(is_compound(type) ? 85 : 50) ? result_expression(type)
                                                                        : terms_.operand(type));
      }
    }
    for (std::size_t cost = 0; cost < scope_.costs.size(); ++cost) {
      head.terms.push_back(make_cost(cost, scope_.relations[relation].columns[head.terms.size()]));
    }
    return head;
  }

  Term make_cost(std::size_t cost, Type type) {
    Term total = terms_.small_integer(type);
    for (const Variable part : costs_read_[cost]) total = Operation{cost_operator(scope_.costs[cost]), {part, total}};
    return total;
  }

  /// Monotone, and unable to improve a cost for ever.
  Operator cost_operator(Preference preference) {
    if (preference == Preference::Lower) return dice_.percent(80) ? Operator::Add : Operator::Max;
    if (preference == Preference::Higher) return dice_.percent(80) ? Operator::Min : Operator::Max;
    return dice_.percent(70) ? Operator::BitOr : Operator::BitAnd;
  }

  const Scope& scope_;
  bool recursive_;
  Dice& dice_;
  TermGenerator terms_;
  Conjunction body_;  // Of the rule, or of the aggregate that is being made.
  std::vector<std::vector<Variable>> costs_read_;
  std::vector<Variable> witnesses_;
};

}  // namespace

Rule generate_rule(const Scope& scope, std::size_t head, bool recursive, Dice& dice) {
  return RuleGenerator(scope, recursive, dice).generate(head);
}

}  // namespace warplog::oracle
