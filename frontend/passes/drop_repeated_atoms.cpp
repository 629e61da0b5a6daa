// An atom that an aggregate's body has twice is still a lone one, which decides what the aggregate counts.
#include <algorithm>
#include <tuple>
#include <vector>

#include "frontend/passes/passes.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

using syntax::Condition;
using syntax::Expression;

bool is_same(const Expression& left, const Expression& right) {
  const auto head = [](const Expression& of) {
    return std::tie(of.form, of.op, of.name.text, of.constant.form, of.constant.negative, of.constant.bits);
  };
  return head(left) == head(right) && !left.is_aggregate() &&
         std::ranges::equal(left.operands, right.operands, is_same);
}

void drop_repeats_of_first(std::vector<Condition>& body) {
  const auto first = std::ranges::find_if(body, &Condition::is_positive_atom);
  if (first == body.end()) return;
  const auto repeats = std::ranges::remove_if(first + 1, body.end(), [&](const Condition& later) {
    return later.is_positive_atom() && later.atom.relation == first->atom.relation &&
           std::ranges::equal(later.atom.arguments, first->atom.arguments, is_same);
  });
  body.erase(repeats.begin(), repeats.end());
}

}  // namespace

void drop_repeated_atoms(Unit& unit) {
  for (syntax::Clause& clause : unit.clauses)
    walk(clause, [](Expression& expression) { drop_repeats_of_first(expression.body); });
}

}  // namespace warplog::frontend
