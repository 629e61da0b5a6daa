#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "frontend/rewrite/components.hpp"
#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

using syntax::Component;
using syntax::Name;

/// Each name in a component is looked for in all of them.
constexpr std::size_t kMaxAncestors = 256;

const syntax::RelationDeclaration* declaration_in(const Component& component, const std::string& name) {
  const auto& relations = component.scope.relations;
  const auto found = std::ranges::find_if(relations, [&](const auto& relation) { return relation.name.text == name; });
  return found == relations.end() ? nullptr : &*found;
}

class ComponentCheck {
 public:
  ComponentCheck(const ComponentTable& table, const SourceManager& sources, Reporter& reporter)
      : table_(&table), sources_(&sources), reporter_(&reporter) {}

  void check_program(const syntax::Scope& program) const {
    check_clashes(program);
    for (const Component* component : table_->all()) {
      if (table_->ancestors(*component).size() <= kMaxAncestors) continue;
      const Name& name = component->type.name;
      reporter_->error(name.span,
                       fmt::format("component '{}' inherits from more than {} others", name.text, kMaxAncestors));
      return;
    }
    for (const syntax::Instance& instance : program.instances) check_reference(instance.type, nullptr);
    for (const Component* component : table_->all()) check_component(*component);
  }

 private:
  /// A type and a relation may share a name, but nothing else at the top level may.
  void check_clashes(const syntax::Scope& program) const {
    std::map<std::string_view, std::pair<std::string_view, Span>> taken;
    for (const auto& type : program.types) taken.try_emplace(type.name.text, "a type", type.name.span);
    for (const auto& relation : program.relations) {
      if (!relation.is_inferred) taken.try_emplace(relation.name.text, "a relation", relation.name.span);
    }
    const auto take = [&](const Name& name, std::string_view what) {
      const auto [entry, is_new] = taken.try_emplace(name.text, what, name.span);
      if (is_new) return;
      const auto& [other, place] = entry->second;
      reporter_->error(name.span, fmt::format("'{}' is already the name of {}", name.text, other),
                       {"that is declared at " + sources_->where(place)});
    };
    for (const Component& component : program.components) take(component.type.name, "a component");
    for (const syntax::Instance& instance : program.instances) take(instance.name, "an instance");
  }

  void check_component(const Component& component) const {
    for (const syntax::ComponentType& base : component.bases) {
      if (!has_parameter(component, base.name.text)) check_reference(base, table_->around(component));
    }
    for (const syntax::Instance& instance : component.scope.instances) {
      if (!has_parameter(component, instance.type.name.text)) check_reference(instance.type, &component);
    }
    const std::vector<const Component*> ancestors = table_->ancestors(component);
    if (std::ranges::count(ancestors, &component) > 0) {
      const Name& name = component.type.name;
      reporter_->error(name.span, fmt::format("component '{}' inherits from itself", name.text));
      return;
    }
    for (const Name& relation : component.scope.overrides) check_override(relation, component, ancestors);
  }

  void check_reference(const syntax::ComponentType& type, const Component* place) const {
    const Name& name = type.name;
    const Component* component = table_->find(name.text, place);
    if (component == nullptr) {
      std::vector<std::string_view> visible;
      for (const Component* other : table_->all()) {
        if (table_->find(other->type.name.text, place) != nullptr) visible.emplace_back(other->type.name.text);
      }
      reporter_->error(name.span, fmt::format("component '{}' is not declared", name.text),
                       suggest(name.text, visible));
    } else if (const std::size_t count = component->type.parameters.size(); count != type.parameters.size()) {
      reporter_->error(name.span,
                       fmt::format("component '{}' has {}, but is given {}", name.text, counted(count, "parameter"),
                                   type.parameters.size()),
                       {"it is declared at " + sources_->where(component->type.name.span)});
    }
  }

  void check_override(const Name& relation, const Component& component,
                      const std::vector<const Component*>& ancestors) const {
    const Name& heir = component.type.name;
    const auto refuse = [&](std::string_view reason, Span declaration) {
      reporter_->error(relation.span, fmt::format("'{}' cannot be overridden: {}", relation.text, reason),
                       {fmt::format("it is declared at {}, and component '{}' at {}", sources_->where(declaration),
                                    heir.text, sources_->where(heir.span))});
    };
    if (const auto* own = declaration_in(component, relation.text)) refuse("it is not inherited", own->name.span);
    for (const Component* ancestor : ancestors) {
      const auto* inherited = declaration_in(*ancestor, relation.text);
      if (inherited != nullptr && std::ranges::count(inherited->qualifiers, "overridable", &Name::text) == 0) {
        refuse("it is not declared 'overridable'", inherited->name.span);
      }
    }
  }

  const ComponentTable* table_;
  const SourceManager* sources_;
  Reporter* reporter_;
};

}  // namespace

void check_components(const syntax::Scope& program, const ComponentTable& table, const SourceManager& sources,
                      Reporter& reporter) {
  ComponentCheck(table, sources, reporter).check_program(program);
}

}  // namespace warplog::frontend
