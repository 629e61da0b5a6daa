#include "tests/oracle/components.hpp"

#include <map>
#include <utility>

namespace warplog::oracle {
namespace {

using Relations = std::set<std::size_t>;

void add_read(const Conjunction& body, Relations& read) {
  for (const Literal& literal : body) {
    if (const auto* atom = std::get_if<Atom>(&literal)) read.insert(atom->relation);
    if (const auto* negation = std::get_if<Negation>(&literal)) read.insert(negation->atom.relation);
    if (const auto* aggregate = std::get_if<Aggregate>(&literal)) add_read(aggregate->body, read);
    if (const auto* disjunction = std::get_if<Disjunction>(&literal))
      for (const Conjunction& alternative : disjunction->alternatives) add_read(alternative, read);
  }
}

}  // namespace

std::vector<Component> components_of(const Stratum& stratum) {
  std::map<std::size_t, Relations> needs;
  for (const Rule& rule : stratum) {
    for (const Atom& head : rule.heads) {
      needs[head.relation].insert(head.relation);
      add_read(rule.body, needs[head.relation]);
    }
  }
  for (const auto& [via, further] : needs)
    for (auto& [relation, needed] : needs)
      if (relation != via && needed.contains(via)) needed.insert(further.begin(), further.end());

  // The relations of a component need the same, and more than any that they read outside it.
  std::map<std::pair<std::size_t, Relations>, Component> by_needs;
  for (const Rule& rule : stratum) {
    for (const Atom& head : rule.heads) {
      const Relations& needed = needs.at(head.relation);
      Component& component = by_needs[{needed.size(), needed}];
      component.relations.insert(head.relation);
      component.rules.push_back({{head}, rule.body, rule.variable_count});
    }
  }
  std::vector<Component> components;
  components.reserve(by_needs.size());
  for (auto& [key, component] : by_needs) components.push_back(std::move(component));
  return components;
}

}  // namespace warplog::oracle
