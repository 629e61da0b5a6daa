#include <optional>
#include <utility>

#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

void load_table(const syntax::FactTable& table, RelationId id, Unit& unit) {
  Relation& relation = unit.program.relations[id];
  relation.fact_count = table.names.size();
  relation.facts.reserve(table.constants.size());
  for (std::size_t i = 0; i < table.constants.size() && !unit.reporter.is_full(); ++i) {
    const std::size_t column = i % relation.columns.size();
    const Type& type = unit.column_type(id, column);
    const std::optional<Value> value = table.constants[i].as(type.kind);
    if (value && TypeSystem::is_primitive(type)) {
      relation.facts.push_back(*value);
    } else {
      unit.report_misfit(table.constants[i], unit.describe_column(id, column), type);
    }
  }
}

}  // namespace

void load_facts(Unit& unit) {
  unit.program.symbols = unit.tree.symbols.take();

  // A table's facts share their name and arity, so an error in those is reported for the first alone.
  for (const auto& [key, table] : std::exchange(unit.tree.scope.facts, {})) {
    const auto& [name, arity] = key;
    if (const auto relation = unit.find_relation({name, table.names.front()}, arity))
      load_table(table, *relation, unit);
  }
}

}  // namespace warplog::frontend
