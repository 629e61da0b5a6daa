#include "planner/rewrite/fused_calls.hpp"

#include <algorithm>

namespace warplog::planner {
namespace {

const Calls* built_in_calls(const Request& request, const Schema& schema) {
  // Text that is no number has no answer to pass on.
  const bool has_value = request.is_built_in && request.reply == relational::Reply::Value;
  return has_value ? std::get_if<Calls>(schema[request.memo].responder.get()) : nullptr;
}

bool is_used_once(const Rule& rule, VariableId variable) {
  int mentions = 0;
  for_each_term(rule, [&](const Term& term) { mentions += term == Term::of_variable(variable) ? 1 : 0; });
  for_each_definition(rule,
                      [&](VariableId result, const auto& /*arguments*/) { mentions += result == variable ? 1 : 0; });
  return mentions == 2;
}

/// The inner request's arguments take the place of its result among the outer one's.
void fuse(const Rule& rule, const Request& inner, Request& outer, Schema& schema) {
  const auto place = std::ranges::find(outer.arguments, Term::of_variable(inner.result));
  const auto first = static_cast<u32>(place - outer.arguments.begin());
  const auto count = static_cast<u32>(inner.arguments.size());
  Calls calls = *built_in_calls(inner, schema);
  for (Call& call : calls)
    for (Call::Operand& operand : call.operands) operand.number += operand.is_result ? 0 : first;
  const auto inner_calls = static_cast<u32>(calls.size());
  for (Call call : *built_in_calls(outer, schema)) {
    for (Call::Operand& operand : call.operands) {
      if (operand.is_result) {
        operand.number += inner_calls;
      } else if (operand.number == first) {
        operand = {inner_calls - 1, true};
      } else if (operand.number > first) {
        operand.number += count - 1;
      }
    }
    calls.push_back(std::move(call));
  }
  outer.arguments.insert(outer.arguments.erase(place), inner.arguments.begin(), inner.arguments.end());
  std::vector<Kind> kinds(outer.arguments.size());
  std::ranges::transform(outer.arguments, kinds.begin(), [&](const Term& term) { return kind_of(rule, term); });
  outer.memo =
      schema.add_memo(schema[outer.memo].name + " of " + schema[inner.memo].name, std::move(kinds), std::move(calls));
}

}  // namespace

void fuse_calls(Rule& rule, Schema& schema) {
  std::vector<Request>& requests = rule.requests;
  for (auto inner = requests.begin(); inner != requests.end();) {
    const auto outer = std::ranges::find_if(requests, [&](const Request& request) {
      return &request != &*inner && built_in_calls(request, schema) != nullptr &&
             std::ranges::count(request.arguments, Term::of_variable(inner->result)) > 0;
    });
    const bool fuses = outer != requests.end() && built_in_calls(*inner, schema) != nullptr &&
                       is_used_once(rule, inner->result) &&
                       outer->arguments.size() + inner->arguments.size() <= relational::kMaxArity;
    if (fuses) fuse(rule, *inner, *outer, schema);
    inner = fuses ? requests.erase(inner) : inner + 1;
  }
}

}  // namespace warplog::planner
