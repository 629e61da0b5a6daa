// An instance is a copy of its component's statements, with the parameters replaced, and the instance's name put before
// every name that the copy declares. Other names stay as they are, for the instances around it to claim.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "frontend/rewrite/components.hpp"
#include "frontend/statements.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Component;
using syntax::Expression;
using syntax::Name;
using syntax::Scope;

// Both count bases as well as instances.
constexpr std::size_t kMaxNesting = 256;
constexpr std::size_t kMaxCopies = 100'000;

using Substitution = std::map<std::string, std::string>;

const std::string& substitute(const std::string& name, const Substitution& substitution) {
  const auto found = substitution.find(name);
  return found == substitution.end() ? name : found->second;
}

/// Types, branches and relations have a space of names each.
struct Renaming {
  Substitution types;
  Substitution branches;
  Substitution relations;

  void apply(Scope& scope) const {
    for (syntax::TypeDeclaration& type : scope.types) apply(type);
    for (syntax::RelationDeclaration& relation : scope.relations) {
      rename(relation.name, relations);
      apply(relation.columns);
      if (relation.delta_of) rename(*relation.delta_of, relations);
    }
    for (syntax::LatticeDeclaration& lattice : scope.lattices) {
      rename(lattice.type, types);
      for (auto& [key, value] : lattice.entries) apply_within(value);
    }
    for (syntax::Rule& rule : scope.rules) apply_within(rule);
    for (syntax::Directive& directive : scope.directives) rename(directive.relation, relations);
    for (auto& [key, table] : std::exchange(scope.facts, {})) {
      append(scope.facts[{substitute(key.first, relations), key.second}], std::move(table));
    }
  }

 private:
  static void rename(Name& name, const Substitution& substitution) { name.text = substitute(name.text, substitution); }

  void apply(std::vector<syntax::Attribute>& attributes) const {
    for (syntax::Attribute& attribute : attributes) rename(attribute.type, types);
  }

  void apply(syntax::TypeDeclaration& type) const {
    rename(type.name, types);
    for (Name& member : type.members) rename(member, types);
    apply(type.fields);
    for (syntax::Branch& branch : type.branches) {
      rename(branch.name, branches);
      apply(branch.fields);
    }
  }

  template <typename Node>
  void apply_within(Node& node) const {
    walk(node, [&](syntax::Atom& atom) { rename(atom.name, relations); });
    walk(node, [&](Expression& expression) {
      if (expression.form == Expression::Form::Cast) rename(expression.name, types);
      if (expression.form == Expression::Form::Branch) rename(expression.name, branches);
    });
  }
};

Renaming qualify(const Scope& scope, const std::string& instance) {
  Renaming renaming;
  const auto add = [&](Substitution& space, const Name& name) { space[name.text] = instance + '.' + name.text; };
  for (const syntax::TypeDeclaration& type : scope.types) {
    add(renaming.types, type.name);
    for (const syntax::Branch& branch : type.branches) add(renaming.branches, branch.name);
  }
  for (const syntax::RelationDeclaration& relation : scope.relations) add(renaming.relations, relation.name);
  return renaming;
}

/// A component's own statements, less the facts and rules of the relations that its heirs override.
Scope copy_statements(const Scope& scope, const std::set<std::string>& overridden) {
  Scope copy{.types = scope.types,
             .relations = scope.relations,
             .lattices = scope.lattices,
             .rules = scope.rules,
             .facts = scope.facts,
             .directives = scope.directives};
  // To override an instance is to override its relations.
  const auto is_overridden = [&](const std::string& name) {
    return overridden.contains(name.substr(0, name.find('.')));
  };
  std::erase_if(copy.facts, [&](const auto& entry) { return is_overridden(entry.first.first); });
  for (syntax::Rule& rule : copy.rules) {
    std::erase_if(rule.heads, [&](const syntax::Atom& head) { return is_overridden(head.name.text); });
  }
  std::erase_if(copy.rules, [](const syntax::Rule& rule) { return rule.heads.empty(); });
  return copy;
}

/// Where a component is named.
struct Site {
  const Component* place = nullptr;  ///< Null at the top level.
  Substitution arguments;            ///< Of the component that names it.
  const Site* outer = nullptr;       ///< Where that component was named in turn.
  std::size_t depth = 0;
};

class Instantiator {
 public:
  Instantiator(const ComponentTable& table, Reporter& reporter) : table_(&table), reporter_(&reporter) {}

  Scope instantiate(const syntax::Instance& instance, const Site& site) {
    Scope scope = collect(instance.type, site, {});
    qualify(scope, instance.name.text).apply(scope);
    return scope;
  }

 private:
  /// The statements of a component, of its bases and of the instances in them.
  Scope collect(const syntax::ComponentType& type, const Site& site, const std::set<std::string>& overridden) {
    const Component* component = is_within_limits(type.name, site) ? find(type.name, site) : nullptr;
    if (component == nullptr) return {};

    const Site inside{component, bind(*component, type, site), &site, site.depth + 1};
    Site heading = inside;
    heading.place = table_->around(*component);
    std::set<std::string> overridden_in_bases = overridden;
    for (const Name& relation : component->scope.overrides) overridden_in_bases.insert(relation.text);

    Scope scope;
    for (const auto& base : component->bases) append(scope, collect(base, heading, overridden_in_bases));
    for (const syntax::Instance& instance : component->scope.instances) append(scope, instantiate(instance, inside));
    Scope own = copy_statements(component->scope, overridden);
    Renaming{.types = inside.arguments}.apply(own);
    append(scope, std::move(own));
    return scope;
  }

  /// A component that is named by a parameter alone keeps the arguments of the one that names it.
  static Substitution bind(const Component& component, const syntax::ComponentType& type, const Site& site) {
    const std::vector<Name>& parameters = component.type.parameters;
    if (parameters.size() != type.parameters.size()) return site.arguments;
    Substitution arguments;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      arguments[parameters[i].text] = substitute(type.parameters[i].text, site.arguments);
    }
    return arguments;
  }

  /// An argument may mean a component that is known where it is used, or only where it was given.
  const Component* find(const Name& name, const Site& site) {
    const std::string& meant = substitute(name.text, site.arguments);
    for (const Site* at = &site; at != nullptr; at = at->outer) {
      if (const Component* component = table_->find(meant, at->place)) return component;
    }
    reporter_->error(name.span, fmt::format("'{}' stands for '{}', which is not a component", name.text, meant));
    return nullptr;
  }

  bool is_within_limits(const Name& name, const Site& site) {
    if (gave_up_) return false;
    if (site.depth == kMaxNesting) {
      reporter_->error(name.span, fmt::format("instances and bases are nested more than {} deep", kMaxNesting),
                       {"a component cannot hold an instance of itself, or inherit from itself"});
      gave_up_ = true;
    } else if (++copies_ > kMaxCopies) {
      reporter_->error(name.span, fmt::format("the program has more than {} instances and bases", kMaxCopies));
      gave_up_ = true;
    }
    return !gave_up_;
  }

  const ComponentTable* table_;
  Reporter* reporter_;
  std::size_t copies_ = 0;
  bool gave_up_ = false;
};

}  // namespace

void instantiate_components(Scope& program, std::size_t first, const SourceManager& sources, Reporter& reporter) {
  const ComponentTable table(program);
  check_components(program, table, sources, reporter);
  if (reporter.has_errors()) return;

  Instantiator instantiator(table, reporter);
  for (std::size_t i = first; i < program.instances.size(); ++i) {
    append(program, instantiator.instantiate(program.instances[i], {}));
  }
}

}  // namespace warplog::frontend
