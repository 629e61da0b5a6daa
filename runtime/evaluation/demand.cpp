#include "runtime/evaluation/demand.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "frontend/graph.hpp"
#include "planner/dependencies.hpp"
#include "runtime/evaluation/iteration.hpp"
#include "support/scoped_value.hpp"

namespace warplog::runtime {
namespace {

using frontend::Atom;
using planner::ColumnSet;
using planner::Deferred;
using planner::DemandProgram;
using planner::Prefix;
using planner::Site;
using planner::Stratum;

/// Each call has copies of its own, so where callers share callees, their number could grow exponentially.
constexpr u32 kMostCalls = 256;
/// Finding that a call has too many values costs a join.
constexpr std::size_t kMostStarts = 2;

/// Each reads only those before it.
std::vector<Stratum> stratify(const std::vector<frontend::Rule>& rules) {
  std::map<RelationId, frontend::Node> nodes;
  for (const frontend::Rule& rule : rules) nodes.try_emplace(rule.head.relation, nodes.size());
  frontend::Graph graph(nodes.size());
  for (const frontend::Rule& rule : rules)
    for (const Atom& atom : rule.body.atoms)
      if (nodes.contains(atom.relation)) graph[nodes[rule.head.relation]].push_back(nodes[atom.relation]);
  std::vector<Stratum> strata;
  for (const std::vector<frontend::Node>& component : frontend::strongly_connected_components(graph)) {
    Stratum& stratum = strata.emplace_back();
    for (const auto& [id, node] : nodes)
      if (std::ranges::binary_search(component, node)) stratum.relations.push_back(id);
    for (const frontend::Rule& rule : rules)
      if (stratum.derives(rule.head.relation)) stratum.calling_rules.push_back(rule);
  }
  return strata;
}

/// As in `path(bound, _)`.
std::string spell_call(const planner::Signature& relation, ColumnSet columns) {
  std::vector<std::string_view> terms;
  for (std::size_t column = 0; column < relation.columns.size(); ++column)
    terms.emplace_back((columns & planner::column_bit(column)) != 0 ? "bound" : "_");
  return fmt::format("{}({})", relation.name, fmt::join(terms, ", "));
}

}  // namespace

void drop_rows(const Deferred& deferred, const planner::Schedule& schedule, Catalog& catalog) {
  for (const Stratum& stratum : deferred.strata)
    for (const RelationId id : stratum.relations) catalog.drop(id);
  for (const RelationId id : deferred.relations) {
    catalog.drop(id);
    if (schedule.views.contains(id)) catalog.drop(schedule.views.at(id).relations.front());
  }
}

bool Demand::is_pending(RelationId relation) const {
  const auto found = schedule_.deferred.find(relation);
  return found != schedule_.deferred.end() && !under_way_.contains(found->second.get()) &&
         std::ranges::none_of(found->second->relations, [&](RelationId id) {
           return catalog_.cost_if_settled(schedule_.schema.stored(id)).has_value();
         });
}

bool Demand::is_complete(RelationId relation, const Stratum& own) const {
  return !own.derives(catalog_.schema().stored(relation)) && !is_pending(relation);
}

planner::DeferredRelations Demand::pending() const {
  planner::DeferredRelations relations = schedule_.deferred;
  std::erase_if(relations, [&](const auto& entry) { return !is_pending(entry.first); });
  return relations;
}

void Demand::note(const std::string& line) {
  if (report_ != nullptr && executor_.options.describe_plans) report_->plan += "  " + line + "\n";
}

bool Demand::derive(std::span<const Stratum* const> strata, std::span<StratumReport> reports) {
  const RelationId first_scratch = catalog_.schema().size();
  const bool is_outermost = report_ == nullptr;
  std::deque<Stratum> lowered;
  std::vector<const Stratum*> ready(strata.begin(), strata.end());
  for (std::size_t at = 0; at < strata.size() && executor_.ok(); ++at) {
    if (strata[at]->calling_rules.empty() && strata[at]->footprint.empty()) continue;
    if (is_outermost) report_ = &reports[at];
    if (std::optional<Stratum> made = lower_calling_rules(*strata[at]))
      ready[at] = &lowered.emplace_back(std::move(*made));
    if (is_outermost) report_ = nullptr;
  }
  // Those that iterate are derived one by one, between the others.
  for (std::size_t begin = 0, at = 0; at <= ready.size() && executor_.ok(); ++at) {
    if (at < ready.size() && ready[at]->iterated_rules.empty()) continue;
    executor_.derive(std::span(ready).subspan(begin, at - begin), reports.subspan(begin, at - begin));
    if (at < ready.size() && executor_.ok()) iterate(executor_, scratch_, *ready[at], reports[at]);
    begin = at + 1;
  }
  for (RelationId id = first_scratch; id < catalog_.schema().size(); ++id) catalog_.drop(id);
  return executor_.ok();
}

bool Demand::derive_one(const Stratum& stratum) {
  const Stratum* const only = &stratum;
  StratumReport own;
  // Its launches are its caller's, but its rounds are no part of the caller's loop.
  derive({&only, 1}, {&own, 1});
  if (report_ != nullptr) {
    report_->plan += own.plan;
    report_->launches += own.launches;
    report_->time += own.time;
  }
  return executor_.ok();
}

std::optional<Stratum> Demand::lower_calling_rules(const Stratum& stratum) {
  for (const RelationId id : planner::direct_dependencies_of(stratum, catalog_.schema()).all())
    if (!derive_whole(id)) return std::nullopt;
  Stratum lowered = stratum;
  std::vector<planner::Rule> rules;
  for (frontend::Rule& rule : std::exchange(lowered.calling_rules, {}))
    if (!answer_calls(rules.emplace_back(planner::Rule{std::move(rule)}), stratum)) return std::nullopt;
  if (!scratch_.derive(scratch_.lower(std::move(rules), lowered, executor_.options.tuning))) return std::nullopt;
  return lowered;
}

bool Demand::derive_whole(RelationId relation) {
  if (!is_pending(relation)) return true;
  if (wanted_ != nullptr) {
    *wanted_ = relation;
    // Calls nest, and a failure ends all of them.
    executor_.fail(Status::Cancelled, "cancelled");
    return false;
  }
  const Deferred& deferred = *schedule_.deferred.at(relation);
  note(fmt::format("demand: all of {}", catalog_.schema()[deferred.relations.front()].name));
  // An earlier attempt may have been cut short.
  drop_rows(deferred, schedule_, catalog_);
  under_way_.insert(&deferred);
  const bool has_converged =
      std::ranges::all_of(deferred.strata, [&](const Stratum& stratum) { return derive_one(stratum); });
  under_way_.erase(&deferred);
  if (!has_converged) {
    drop_rows(deferred, schedule_, catalog_);
    return false;
  }
  for (const Stratum& stratum : deferred.strata)
    for (const RelationId id : stratum.relations) catalog_.settle(id, Seconds{});
  return true;
}

bool Demand::answer_calls(planner::Rule& rule, const Stratum& own) {
  if (schedule_.deferred.empty()) return true;
  const auto is_call = [&](RelationId id) { return !own.derives(id) && is_pending(id); };
  const auto is_empty = [&](const Atom& atom) {
    return is_complete(atom.relation, own) && catalog_.rows(catalog_.schema().stored(atom.relation)) == 0;
  };
  while (executor_.ok() && std::ranges::none_of(rule.body.atoms, is_empty)) {
    std::vector<Site> sites = planner::sites_of(rule);
    std::erase_if(sites, [&](const Site& site) { return !is_call(site.atom->relation); });
    if (sites.empty()) break;
    // A call's answers may bind the next, so those with constants go first, and those with nothing last.
    std::ranges::stable_partition(sites, [](const Site& site) { return planner::has_constant(*site.atom); });
    auto next = sites.begin();
    std::vector<Prefix> ways;
    while (next != sites.end() && (ways = ways_to_bind(rule, *next, own)).empty()) ++next;
    const Site& site = next == sites.end() ? sites.front() : *next;
    std::optional<RelationId> answers;
    for (const Prefix& prefix : ways)
      if (!answers && executor_.ok() && is_pending(site.atom->relation)) answers = answer(rule, *site.atom, prefix);
    if (answers) {
      site.atom->relation = *answers;
    } else if (executor_.ok()) {
      derive_whole(site.atom->relation);
    }
  }
  return executor_.ok();
}

std::optional<RelationId> Demand::try_answer_calls(std::span<planner::Rule> rules, const Stratum& own) {
  std::optional<RelationId> wanted;
  const ScopedValue<std::optional<RelationId>*> trying(wanted_, &wanted);
  for (planner::Rule& rule : rules)
    if (!answer_calls(rule, own)) break;
  if (wanted) executor_.fail(Status::Converged, "");
  return wanted;
}

/// From constants and a query's arguments, and then from the atoms that are likely to have the fewest rows.
std::vector<Prefix> Demand::ways_to_bind(const planner::Rule& rule, const Site& site, const Stratum& own) const {
  if (schedule_.deferred.at(site.atom->relation)->rules.empty()) return {};
  const auto is_readable = [this, &own](RelationId id) {
    return is_complete(id, own) && !catalog_.schema()[id].is_list;
  };
  Prefix given(rule, site.scopes, is_readable, true);
  if (rule.starts_at_first_atom) given.join(rule.body.atoms.front());
  std::vector<Prefix> ways;
  const auto follow = [&](Prefix prefix) {
    while (prefix.bound_columns(*site.atom, false) == 0 && prefix.extend()) {
    }
    const bool is_bound = prefix.bound_columns(*site.atom, false) != 0;
    if (is_bound) ways.push_back(std::move(prefix));
    return is_bound;
  };
  if (!follow(given) && given.bound_columns(*site.atom) != 0) ways.push_back(given);
  std::vector<const Atom*> starts = given.open_atoms();
  std::ranges::stable_sort(starts, {}, [&](const Atom* atom) {
    return std::pair(!planner::has_constant(*atom), catalog_.rows(catalog_.schema().stored(atom->relation)));
  });
  for (const Atom* start : starts) {
    if (ways.size() == kMostStarts) break;
    Prefix prefix = given;
    prefix.join(*start);
    follow(std::move(prefix));
  }
  return ways;
}

std::optional<RelationId> Demand::answer(const planner::Rule& rule, const Atom& call, const Prefix& prefix) {
  const Deferred& callee = *schedule_.deferred.at(call.relation);
  const planner::Tuning& tuning = executor_.options.tuning;
  Spent& spent = spent_[&callee];
  if (++spent.calls > kMostCalls || (callee.steps && !derive_whole(*callee.steps))) return std::nullopt;
  const auto [columns, keys] = choose_columns(call.relation, prefix.bound_columns(call));
  const std::string name = spell_call(catalog_.schema()[call.relation], columns);
  const double most = (tuning.demand_share - spent.share) * keys;
  SearchLimits limits;
  if (!callee.is_forced && most < 0x1p62) limits.enough = static_cast<u64>(std::max(most, 0.0)) + 1;
  planner::Rule asking{prefix.rule_for({call.relation, planner::terms_in(call, columns)})};
  asking.starts_at_first_atom = rule.starts_at_first_atom;
  const RelationId seeds = derive_seeds(std::move(asking), limits);
  if (!executor_.ok()) return std::nullopt;
  const u64 count = catalog_.rows(seeds);
  if (count == 0) return scratch_.add_like(call.relation, "demanded");
  if (limits.enough && count >= *limits.enough) return std::nullopt;

  const std::optional<DemandProgram> program = rewrite(call.relation, columns, seeds, tuning);
  if (!program) return std::nullopt;
  note(fmt::format("demand: {} for {} {}, by {}", name, count, count == 1 ? "value" : "values",
                   program->is_factored ? "factoring" : "magic sets"));
  const planner::DemandProgram::Copy& answers = program->copies.front();
  const bool is_within = derive_within_limits(*program);
  spent.share += static_cast<double>(program->is_factored ? count : catalog_.rows(answers.magic)) / keys;
  for (const frontend::Rule& made : program->rules)
    if (!is_within || made.head.relation != answers.rows) catalog_.drop(made.head.relation);
  return is_within ? std::optional(answers.rows) : std::nullopt;
}

std::pair<ColumnSet, double> Demand::choose_columns(RelationId relation, ColumnSet bound) {
  const planner::DeferredRelations deferred = pending();
  const planner::DemandRewriter rewriter(deferred, scratch_.schema(), catalog_, executor_.options.tuning);
  const ColumnSet columns = rewriter.choose_columns(relation, bound);
  return {columns, rewriter.count_keys(relation, columns)};
}

RelationId Demand::derive_seeds(planner::Rule asking, const SearchLimits& limits) {
  planner::Signature signature{"calls of " + catalog_.schema()[asking.head.relation].name};
  for (const frontend::Term& term : asking.head.terms) signature.columns.push_back(planner::kind_of(asking, term));
  const RelationId seeds = scratch_.add(std::move(signature));
  scratch_.derive(seeds, {std::move(asking)}, limits);
  return seeds;
}

std::optional<DemandProgram> Demand::rewrite(RelationId relation, ColumnSet columns, RelationId seeds,
                                             const planner::Tuning& tuning) {
  const ActivityScope scope = executor_.observer.spend_on(Activity::Planning);
  const planner::DeferredRelations deferred = pending();
  auto program =
      planner::DemandRewriter(deferred, scratch_.schema(), catalog_, tuning).rewrite(relation, columns, seeds);
  catalog_.set_schema(scratch_.schema());
  return program;
}

bool Demand::derive_within_limits(const DemandProgram& program) {
  const auto is_full = [&](RelationId id) {
    return catalog_.rows(id) >= catalog_.schema()[id].size_limit.value_or(~u64{0});
  };
  return std::ranges::all_of(stratify(program.rules), [&](const Stratum& stratum) {
    return derive_one(stratum) && std::ranges::none_of(stratum.relations, is_full);
  });
}

bool Demand::derive_support(RelationId relation, std::span<const Value> row) {
  const Deferred& deferred = *schedule_.deferred.at(relation);
  const std::vector<frontend::Kind> kinds = catalog_.schema()[relation].columns;
  frontend::Rule asking;
  Atom fact{relation};
  for (std::size_t column = 0; column < row.size(); ++column)
    fact.terms.push_back(frontend::Term::of_constant(kinds[column], row[column]));
  const ColumnSet bound = Prefix(asking, {}, {}, false).bound_columns(fact);
  if (deferred.rules.empty() || bound == 0) return derive_whole(relation);
  if (deferred.steps && !derive_whole(*deferred.steps)) return false;

  // Factoring would leave out the rows between the fact and its exit.
  planner::Tuning tuning = executor_.options.tuning;
  tuning.factors = false;
  const ColumnSet columns = choose_columns(relation, bound).first;
  asking.head = {relation, planner::terms_in(fact, columns)};
  const RelationId seeds = derive_seeds({asking}, {});
  if (!executor_.ok()) return false;
  const std::optional<DemandProgram> program = rewrite(relation, columns, seeds, tuning);
  if (!program) return derive_whole(relation);
  if (!derive_within_limits(*program)) return false;
  if (!is_pending(relation)) return true;

  drop_rows(deferred, schedule_, catalog_);
  if (!derive_one(planner::support_stratum(deferred, *program))) return false;
  for (const RelationId id : deferred.relations) catalog_.settle(id, Seconds{});
  return true;
}

}  // namespace warplog::runtime
