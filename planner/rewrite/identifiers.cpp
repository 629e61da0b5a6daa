#include "planner/rewrite/identifiers.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "planner/rewrite/closures.hpp"

namespace warplog::planner {
namespace {

/// Connects columns and variables. Whatever is looked into, or computed, is connected to `kExposed`.
class Flow {
 public:
  explicit Flow(const frontend::Program& program) : program_(program) {
    const auto rules = rules_by_head(program);
    for (const frontend::Relation& relation : program.relations) {
      const std::optional<Closure> closure = find_closure(rules[first_column_.size()]);
      first_column_.push_back(add_nodes(relation.columns.size()));
      const bool is_ordered = (closure && closure->symmetric) || relation.is_equivalence || relation.iterates ||
                              !relation.choice_domains.empty() || !relation.lattice_joins.empty();
      for (std::size_t column = 0; column < relation.columns.size(); ++column) {
        const Kind kind = relation.columns[column].kind;
        if (is_ordered || kind == Kind::Float || kind == Kind::Record) connect(first_column_.back() + column, kExposed);
      }
    }
    for (const frontend::Rule& rule : program.rules) follow(rule);
  }

  std::vector<IdentifierClass> classes() {
    std::map<std::size_t, IdentifierClass> by_root;
    for (RelationId id = 0; id < program_.relations.size(); ++id)
      for (u32 column = 0; column < program_.relations[id].columns.size(); ++column)
        by_root[root(first_column_[id] + column)].push_back({id, column});
    by_root.erase(kExposed);
    std::vector<IdentifierClass> result;
    result.reserve(by_root.size());
    for (auto& [root, columns] : by_root) result.push_back(std::move(columns));
    return result;
  }

 private:
  static constexpr std::size_t kExposed = 0;

  std::size_t add_nodes(std::size_t count) {
    const std::size_t first = parents_.size();
    for (std::size_t node = first; node < first + count; ++node) parents_.push_back(node);
    return first;
  }

  std::size_t root(std::size_t node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  void connect(std::size_t a, std::size_t b) {
    const auto [low, high] = std::minmax({root(a), root(b)});
    parents_[high] = low;
  }

  [[nodiscard]] std::size_t node_of(const Term& term) const {
    return term.is_variable() ? first_variable_ + term.variable() : kExposed;
  }

  void expose(const std::vector<Term>& terms) {
    for (const Term& term : terms) connect(node_of(term), kExposed);
  }

  void follow(const Atom& atom, bool is_exposed) {
    for (std::size_t column = 0; column < atom.terms.size(); ++column) {
      const std::size_t node = first_column_[atom.relation] + column;
      if (!atom.terms[column].is_wildcard()) connect(node, node_of(atom.terms[column]));
      if (is_exposed) connect(node, kExposed);
    }
  }

  /// Sums of floats and counters take their bindings in the order of the values, so there all are exposed.
  void follow(const frontend::Body& body, bool is_exposed) {
    for (const auto* atoms : {&body.atoms, &body.negations})
      for (const Atom& atom : *atoms) follow(atom, is_exposed);
    for (const Comparison& comparison : body.comparisons) {
      connect(node_of(comparison.left), node_of(comparison.right));
      if (comparison.op > frontend::Comparator::NotEqual || comparison.kind == Kind::Float) expose({comparison.left});
    }
    for (const frontend::Construction& construction : body.constructions) {
      expose({construction.record});
      expose(construction.fields);
    }
    const auto expose_definitions = [&](const auto& definitions) {
      for (const auto& definition : definitions) {
        expose({Term::of_variable(definition.result)});
        expose(definition.arguments);
      }
    };
    expose_definitions(body.computations);
    expose_definitions(body.calls);
    expose_definitions(body.sequences);
    for (const frontend::Counter& counter : body.counters) expose({Term::of_variable(counter.result)});
    for (const frontend::Aggregate& aggregate : body.aggregates) {
      expose({Term::of_variable(aggregate.result), aggregate.value});
      if (aggregate.op == frontend::Aggregator::User) expose({Term::of_variable(aggregate.initial)});
      follow(aggregate.body, true);
    }
  }

  void follow(const frontend::Rule& rule) {
    first_variable_ = add_nodes(rule.variables.size());
    follow(rule.head, false);
    follow(rule.body, !rule.body.counters.empty());
  }

  const frontend::Program& program_;
  std::vector<std::size_t> parents_{kExposed};
  std::vector<std::size_t> first_column_;
  std::size_t first_variable_ = 0;
};

std::set<RelationId> recursive_relations(const frontend::Program& program) {
  std::set<RelationId> recursive;
  for (const std::vector<RelationId>& component : program.components)
    if (component.size() > 1) recursive.insert(component.begin(), component.end());
  for (const frontend::Rule& rule : program.rules)
    if (reads_its_head(rule)) recursive.insert(rule.head.relation);
  return recursive;
}

}  // namespace

std::vector<IdentifierClass> find_identifiers(const frontend::Program& program) {
  std::vector<IdentifierClass> classes = Flow(program).classes();
  const std::set<RelationId> recursive = recursive_relations(program);
  std::erase_if(classes, [&](const IdentifierClass& columns) {
    return std::ranges::none_of(columns, [&](const ColumnRef& place) {
      return recursive.contains(place.relation) && program.relations[place.relation].columns.size() > 1;
    });
  });
  return classes;
}

bool is_sparse(const IdentifierClass& identifiers, RelationId first_given, Statistics& statistics,
               const Tuning& tuning) {
  // A bitmap of pairs of these fits a cache as it is.
  constexpr u64 kHarmlessSpan = 1 << 14;
  Range range;
  for (const auto& [relation, column] : identifiers)
    range = range.hull(statistics.ranges(first_given + relation)[column]);
  if (tuning.sparseness == 0 || range.span() <= kHarmlessSpan) return tuning.sparseness == 0 && !range.empty();
  double values = 0;
  for (const auto& [relation, column] : identifiers)
    if (statistics.rows(first_given + relation) > 0)
      values += statistics.sample(first_given + relation).spread(column_bit(column)).keys;
  return static_cast<double>(range.span()) > tuning.sparseness * values;
}

}  // namespace warplog::planner
