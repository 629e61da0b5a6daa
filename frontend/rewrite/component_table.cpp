#include <algorithm>
#include <set>

#include "frontend/rewrite/components.hpp"

namespace warplog::frontend {

using syntax::Component;

bool has_parameter(const Component& component, const std::string& name) {
  return std::ranges::count(component.type.parameters, name, &syntax::Name::text) > 0;
}

ComponentTable::ComponentTable(const syntax::Scope& program) {
  add_members(program, nullptr);
  for (const Component* component : all_) {
    for (const syntax::ComponentType& type : component->bases) {
      if (has_parameter(*component, type.name.text)) continue;
      if (const Component* base = find(type.name.text, around(*component))) entries_[component].bases.push_back(base);
    }
  }
}

const Component* ComponentTable::find(const std::string& name, const Component* place) const {
  for (; place != nullptr; place = around(*place)) {
    if (const Component* own = member(name, place)) return own;
    for (const Component* ancestor : ancestors(*place)) {
      if (const Component* inherited = member(name, ancestor)) return inherited;
    }
  }
  return member(name, nullptr);
}

const Component* ComponentTable::around(const Component& component) const { return entries_.at(&component).around; }

std::vector<const Component*> ComponentTable::ancestors(const Component& component) const {
  std::vector<const Component*> found;
  std::set<const Component*> seen;
  for (std::vector<const Component*> pending{&component}; !pending.empty();) {
    const Component* heir = pending.back();
    pending.pop_back();
    for (const Component* base : entries_.at(heir).bases) {
      if (!seen.insert(base).second) continue;
      found.push_back(base);
      pending.push_back(base);
    }
  }
  return found;
}

void ComponentTable::add_members(const syntax::Scope& scope, const Component* holder) {
  Entry& entry = entries_[holder];
  for (const Component& component : scope.components) {
    entry.members.try_emplace(component.type.name.text, &component);
    entries_[&component].around = holder;
    all_.push_back(&component);
  }
  for (const Component& component : scope.components) add_members(component.scope, &component);
}

const Component* ComponentTable::member(const std::string& name, const Component* holder) const {
  const auto& members = entries_.at(holder).members;
  const auto found = members.find(name);
  return found == members.end() ? nullptr : found->second;
}

}  // namespace warplog::frontend
