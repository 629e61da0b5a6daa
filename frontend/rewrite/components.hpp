// From components and their instances to one flat scope.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/reporter.hpp"
#include "frontend/source_manager.hpp"
#include "frontend/syntax.hpp"

namespace warplog::frontend {

/// Says which component a name means where.
class ComponentTable {
 public:
  /// The components of `program` must stay where they are for as long as the table is used.
  explicit ComponentTable(const syntax::Scope& program);

  /// Looks among the components that `place` holds or inherits, then does so in each component around it, and last
  /// looks at the top level, for which `place` is null.
  [[nodiscard]] const syntax::Component* find(const std::string& name, const syntax::Component* place) const;

  /// The component that holds this one, or null.
  [[nodiscard]] const syntax::Component* around(const syntax::Component& component) const;

  /// All that a component inherits from, but through a parameter. With a cycle, that includes itself.
  [[nodiscard]] std::vector<const syntax::Component*> ancestors(const syntax::Component& component) const;

  /// Each comes after the one that holds it.
  [[nodiscard]] const std::vector<const syntax::Component*>& all() const { return all_; }

 private:
  struct Entry {
    const syntax::Component* around = nullptr;
    std::map<std::string, const syntax::Component*> members;
    std::vector<const syntax::Component*> bases;
  };

  void add_members(const syntax::Scope& scope, const syntax::Component* holder);
  [[nodiscard]] const syntax::Component* member(const std::string& name, const syntax::Component* holder) const;

  std::map<const syntax::Component*, Entry> entries_;  ///< Null stands for the top level.
  std::vector<const syntax::Component*> all_;
};

[[nodiscard]] bool has_parameter(const syntax::Component& component, const std::string& name);

/// Checks what can be known without instantiating: names, numbers of parameters, cycles and overrides.
void check_components(const syntax::Scope& program, const ComponentTable& table, const SourceManager& sources,
                      Reporter& reporter);

/// Checks the components, and adds the statements of the instances from the `first` on, with their names qualified.
void instantiate_components(syntax::Scope& program, std::size_t first, const SourceManager& sources,
                            Reporter& reporter);

}  // namespace warplog::frontend
