#include <string>
#include <utility>
#include <vector>

#include "frontend/draft.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {

void number_symbols(Unit& unit) {
  if (!unit.is_draft()) return;
  std::vector<Value> numbers;
  numbers.reserve(unit.program.symbols.size());
  for (const std::string& text : std::exchange(unit.program.symbols, {})) {
    numbers.push_back(unit.constants->symbol(text));
  }

  for (Relation& relation : unit.program.relations) {
    const std::size_t arity = relation.columns.size();
    for (std::size_t column = 0; column < arity; ++column) {
      if (relation.columns[column].kind != Kind::Symbol) continue;
      for (std::size_t at = column; at < relation.facts.size(); at += arity) {
        relation.facts[at] = numbers[static_cast<std::size_t>(relation.facts[at])];
      }
    }
  }
  for (syntax::Clause& clause : unit.clauses) {
    walk(clause, [&](syntax::Expression& expression) {
      Constant& constant = expression.constant;
      if (constant.form == Constant::Form::String) constant.bits = static_cast<std::uint64_t>(numbers[constant.bits]);
    });
  }
}

}  // namespace warplog::frontend
