#include "cluster/planning/local_stratum.hpp"

#include <algorithm>
#include <utility>

#include "cluster/planning/obstacles.hpp"
#include "planner/partition/reads.hpp"
#include "planner/rewrite/simplify.hpp"

namespace warplog::cluster {
namespace {

using frontend::Function;
using planner::Request;
using planner::Rule;

bool may_make_values(const planner::Call& step, const runtime::HostFunctions& functions) {
  const Function function = step.call.function;
  if (function != Function::User)
    return function == Function::Cat || function == Function::Substr || function == Function::ToString;
  const frontend::Functor& functor = functions.declaration(step.call.functor);
  return functor.is_stateful || functor.result.kind == planner::Kind::Symbol;
}

class Localiser {
 public:
  using Targets = std::vector<RelationId>::const_iterator;

  Localiser(planner::Schema& schema, const runtime::HostFunctions& functions, LocalStratum& result)
      : schema_(schema), functions_(functions), result_(result) {}

  /// Takes a relation for each of the rule's reads, in their order.
  Rule rewrite(Rule rule, Targets& next, RelationId requests = planner::kError) {
    for (auto* atoms : {&rule.body.atoms, &rule.body.negations})
      for (planner::Atom& atom : *atoms)
        if (atom.relation != requests) atom.relation = *next++;
    for (Request& request : rule.requests) {
      const auto* const calls = std::get_if<planner::Calls>(schema_[request.memo].responder.get());
      if (calls == nullptr) {
        rewrite_aggregate(request, next);
      } else if (std::ranges::any_of(*calls, [&](const auto& step) { return may_make_values(step, functions_); })) {
        request.memo = shared_memo(request.memo, schema_[request.memo].columns.size());
      }
    }
    return rule.records.empty() ? rule : ask_for_records(std::move(rule));
  }

  RelationId outbox_for(const PlacedRule& placed) {
    const RelationId head = placed.rule->head.relation;
    Distribution form = placed.head.numbers_locally ? placed.head : Distribution{};
    form.kind = Distribution::Kind::Scattered;
    for (const LocalStratum::Outbox& outbox : result_.outboxes)
      if (outbox.relation == head && outbox.form == form) return outbox.id;
    const RelationId id = schema_.add({"outgoing " + schema_[head].name, schema_[head].columns});
    result_.outboxes.push_back({id, head, form});
    result_.stratum.relations.push_back(id);
    return id;
  }

 private:
  /// It gets a memo of its own, as its answers now depend on the rule's key.
  void rewrite_aggregate(Request& request, Targets& next) {
    planner::Stratum body = *planner::body_of(request, schema_);
    for (auto* rules : {&body.seed_rules, &body.loop_rules})
      for (Rule& inner : *rules) inner = rewrite(inner, next, planner::requests_atom(inner, request, schema_).relation);
    planner::Signature signature = schema_[request.memo];
    request.memo = schema_.size();
    if (request.fold) {
      Rule& fold = body.loop_rules.front();
      body.relations.front() = fold.head.relation = fold.body.atoms.front().relation = request.memo;
      request.fold = std::make_shared<const planner::Stratum>(std::move(body));
    } else {
      planner::Aggregation aggregation = std::get<planner::Aggregation>(*signature.responder);
      aggregation.stratum = std::move(body);
      signature.responder = std::make_shared<const planner::Responder>(std::move(aggregation));
    }
    schema_.add(std::move(signature));
  }

  Rule ask_for_records(Rule rule) {
    const std::vector<bool> constructs = find_constructions(rule);
    for (std::size_t at = 0; planner::Record& record : std::exchange(rule.records, {})) {
      record.exists = true;
      if (!constructs[at++]) {
        rule.records.push_back(std::move(record));
        continue;
      }
      rule.requests.push_back({.memo = shared_memo(std::nullopt, record.fields.size()),
                               .arguments = record.fields,
                               .result = record.record.variable(),
                               .is_built_in = true});
    }
    // Simplifying drops the variables that occur once, but a fold counts their values. It makes no records.
    return rule.folds ? rule : planner::simplify(std::move(rule));
  }

  RelationId shared_memo(std::optional<RelationId> calls, std::size_t arity) {
    const auto [known, is_new] = shared_memos_.try_emplace({calls, arity});
    if (!is_new) return known->second;
    known->second =
        calls ? schema_.add_memo(schema_[*calls].name, schema_[*calls].columns, planner::SharedValues{calls})
              : schema_.add_memo("record", std::vector(arity, planner::Kind::Number), planner::SharedValues{});
    return result_.shared_memos.emplace_back(known->second);
  }

  planner::Schema& schema_;
  const runtime::HostFunctions& functions_;
  LocalStratum& result_;
  std::map<std::pair<std::optional<RelationId>, std::size_t>, RelationId> shared_memos_;
};

}  // namespace

LocalStratum localise(const planner::Stratum& stratum, const Placement& placement, planner::Schema& schema,
                      const std::function<RelationId(RelationId, const Distribution&)>& copy_of,
                      const runtime::HostFunctions& functions, bool is_first_rank) {
  LocalStratum result{{.declared = stratum.declared, .number = stratum.number, .has_own_rules = stratum.has_own_rules}};
  planner::Stratum& local = result.stratum;
  for (const RelationId id : stratum.relations)
    for (const Distribution& copy : placement.copies.at(id)) local.relations.push_back(copy_of(id, copy));

  Localiser localiser(schema, functions, result);
  for (const PlacedRule& placed : placement.rules) {
    std::vector<RelationId> targets;
    bool scans_list = false;
    for (const planner::Read& read : planner::reads_of(*placed.rule, schema)) {
      const RelationId id = read.atom.relation;
      scans_list |= schema[id].is_list;
      targets.push_back(schema[id].is_list ? id : copy_of(id, placed.reads[targets.size()]));
    }
    auto next = targets.cbegin();
    Rule rule = localiser.rewrite(*placed.rule, next);
    rule.is_copy = false;
    rule.split_by = placed.key;
    if (rule.head.relation != planner::kError)
      rule.head.relation =
          placement.needs_outbox(placed) ? localiser.outbox_for(placed) : copy_of(rule.head.relation, placed.head);
    if (rule.subsumes || rule.choice) {
      local.deletion_rules.push_back(std::move(rule));
    } else if (placed.is_recursive) {
      // Every rank must have a loop, so one without a key runs on all alike.
      local.loop_rules.push_back(std::move(rule));
    } else if (placed.key || scans_list || is_first_rank) {
      local.seed_rules.push_back(std::move(rule));
    }
  }
  std::ranges::sort(local.relations);
  return result;
}

}  // namespace warplog::cluster
