#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

using syntax::TypeDeclaration;

std::vector<Field> resolve(const std::vector<syntax::Attribute>& attributes, const Unit& unit) {
  std::vector<Field> fields;
  fields.reserve(attributes.size());
  for (const syntax::Attribute& field : attributes)
    fields.push_back({field.name.text, unit.find_sound_type(field.type)});
  return fields;
}

std::vector<Column> columns_of(const std::vector<Field>& fields, const Unit& unit) {
  std::vector<Column> columns;
  for (const Field& field : fields) {
    if (field.type) columns.push_back(unit.make_column(field.name, *field.type));
  }
  return columns;
}

ValueType declare_record(const TypeDeclaration& declaration, Type& type, const Unit& unit) {
  std::set<std::string_view> names;
  for (const syntax::Attribute& field : declaration.fields) {
    if (names.insert(field.name.text).second) continue;
    unit.reporter.error(field.name.span, fmt::format("'{}' has two fields named '{}'", type.name, field.name.text));
  }
  type.fields = resolve(declaration.fields, unit);
  return {.form = ValueType::Form::Record, .name = type.name, .fields = columns_of(type.fields, unit)};
}

ValueType declare_branches(const TypeDeclaration& declaration, const Type& type, Unit& unit) {
  ValueType result{.form = type.kind == Kind::Record ? ValueType::Form::Algebraic : ValueType::Form::Enumeration,
                   .name = type.name};
  std::vector<syntax::Branch> branches = declaration.branches;
  std::ranges::stable_sort(branches, {}, [](const syntax::Branch& branch) { return branch.name.text; });
  for (const auto& [name, fields] : branches) {
    Constructor constructor{type.root, static_cast<Value>(result.branches.size()), resolve(fields, unit)};
    result.branches.push_back({name.text, columns_of(constructor.fields, unit)});
    if (const auto [first, is_new] = unit.constructors.try_emplace(name.text, std::move(constructor)); !is_new) {
      unit.reporter.error(
          name.span, fmt::format("branch '{}' is declared twice", name.text),
          {fmt::format("it is first declared in type '{}'", unit.types.types[first->second.type].name)});
    }
  }
  return result;
}

}  // namespace

void declare_fields(Unit& unit) {
  // Fields may name any type, so all are numbered before the first is described.
  std::vector<std::pair<const TypeDeclaration*, Type*>> compounds;
  for (const TypeDeclaration& declaration : unit.tree.scope.types) {
    Type& type = unit.types.types[unit.type_ids.at(declaration.name.text)];
    if (!declaration.members.empty() || TypeSystem::is_primitive(type) || type.value_type) continue;
    type.value_type = static_cast<ValueTypeId>(compounds.size());
    compounds.emplace_back(&declaration, &type);
  }
  for (const auto& [declaration, type] : compounds) {
    unit.program.types.push_back(declaration->form == TypeDeclaration::Form::Record
                                     ? declare_record(*declaration, *type, unit)
                                     : declare_branches(*declaration, *type, unit));
  }
}

}  // namespace warplog::frontend
