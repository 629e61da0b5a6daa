#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <utility>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

void declare(const syntax::FunctorDeclaration& declaration, Unit& unit) {
  const syntax::Name& name = declaration.name;
  const auto resolve = [&](const syntax::Name& type_name, Column& column) {
    const std::optional<TypeId> id = unit.find_sound_type(type_name);
    if (!id) return id;
    const Type& type = unit.types.types[*id];
    column = unit.make_column("", *id);
    if (!TypeSystem::is_primitive(type) && !declaration.is_stateful) {
      unit.reporter.error(name.span, fmt::format("functor '{}' must be 'stateful' to take or give the type '{}'",
                                                 name.text, type.name));
    }
    return id;
  };

  Functor functor{
      .name = name.text, .position = unit.sources.position(name.span), .is_stateful = declaration.is_stateful};
  FunctorSignature signature{.number = static_cast<std::uint32_t>(unit.program.functors.size()),
                             .result = resolve(declaration.result, functor.result)};
  for (const syntax::Attribute& parameter : declaration.parameters) {
    signature.parameters.push_back({parameter.name.text, resolve(parameter.type, functor.parameters.emplace_back())});
  }
  if (unit.functors.try_emplace(name.text, std::move(signature)).second) {
    unit.program.functors.push_back(std::move(functor));
  } else {
    unit.reporter.error(name.span, fmt::format("functor '{}' is declared twice", name.text));
  }
}

void check_bound(const syntax::Name& name, TypeId type, const Unit& unit) {
  const FunctorSignature* functor = unit.find_functor(name);
  if (functor == nullptr) return;
  const auto fits = [&](std::optional<TypeId> other) {
    return !other || unit.types.types[*other].root == unit.types.types[type].root;
  };
  if (functor->parameters.size() == 2 && std::ranges::all_of(functor->parameters, fits, &Field::type) &&
      fits(functor->result))
    return;
  unit.reporter.error(name.span, fmt::format("'{}' must take two values of type {}, and give one", name.text,
                                             unit.types.types[type].name));
}

void check_entries(const syntax::LatticeDeclaration& lattice, TypeId type, const Unit& unit) {
  Reporter& reporter = unit.reporter;
  constexpr std::array<std::string_view, 4> kEntries = {"Bottom", "Top", "Lub", "Glb"};
  bool has_join = false;
  for (const auto& [name, value] : lattice.entries) {
    has_join |= name.text == "Lub";
    if (std::ranges::count(kEntries, name.text) == 0) {
      reporter.error(name.span, fmt::format("a lattice has 'Bottom', 'Top', 'Lub' and 'Glb', but no '{}'", name.text));
    } else if ((name.text == "Lub" || name.text == "Glb") && value.form != syntax::Expression::Form::UserFunctor) {
      reporter.error(value.span, fmt::format("'{}' must be a user-defined functor", name.text));
    } else if (name.text == "Lub" || name.text == "Glb") {
      check_bound(value.name, type, unit);
    } else {
      walk(value, [&](const syntax::Expression& part) { unit.check_name(part); });
    }
  }
  if (!has_join) reporter.error(lattice.type.span, fmt::format("lattice '{}' has no 'Lub'", lattice.type.text));
}

void check_lattices(const Unit& unit) {
  std::set<std::string_view> declared;
  for (const syntax::LatticeDeclaration& lattice : unit.tree.scope.lattices) {
    if (const auto type = unit.find_type(lattice.type)) check_entries(lattice, *type, unit);
    if (!declared.insert(lattice.type.text).second) {
      unit.reporter.error(lattice.type.span, fmt::format("lattice '{}' is declared twice", lattice.type.text));
    }
  }
  for (const syntax::RelationDeclaration& relation : unit.tree.scope.relations) {
    for (const syntax::Attribute& column : relation.columns) {
      if (!column.is_lattice || declared.contains(column.type.text)) continue;
      unit.reporter.error(column.type.span, fmt::format("type '{}' has no '.lattice'", column.type.text));
    }
  }
}

}  // namespace

void declare_functors(Unit& unit) {
  for (const syntax::FunctorDeclaration& declaration : unit.tree.scope.functors) declare(declaration, unit);
  check_lattices(unit);
}

}  // namespace warplog::frontend
