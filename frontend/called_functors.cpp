#include "frontend/called_functors.hpp"

#include <algorithm>

namespace warplog::frontend {
namespace {

void collect(const Body& body, FunctorSet& called) {
  for (const Call& call : body.calls) {
    if (call.function == Function::User) called.insert(call.functor);
  }
  for (const Aggregate& aggregate : body.aggregates) {
    if (aggregate.op == Aggregator::User) called.insert(aggregate.functor);
    collect(aggregate.body, called);
  }
}

}  // namespace

FunctorSet called_functors(std::span<const Rule> rules) {
  FunctorSet called;
  for (const Rule& rule : rules) collect(rule.body, called);
  return called;
}

FunctorSet called_functors(const Program& program, bool outputs_only) {
  const bool skips = outputs_only && std::ranges::any_of(program.relations, &Relation::is_observed);
  FunctorSet called;
  for (const Rule& rule : program.rules) {
    if (!skips || program.relations[rule.head.relation].is_observed) collect(rule.body, called);
  }
  for (const Relation& relation : program.relations) {
    if (skips && !relation.is_observed) continue;
    for (const auto& [column, functor] : relation.lattice_joins) called.insert(functor);
  }
  return called;
}

}  // namespace warplog::frontend
