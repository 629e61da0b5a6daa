#include "runtime/evaluation/query_context.hpp"

#include <algorithm>
#include <utility>

#include "planner/rewrite/renumbering.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/results.hpp"

namespace warplog::runtime {
namespace {

using frontend::CompiledQuery;

/// The host sorts this many rows in the time of a few launches.
constexpr u64 kFewRows = 2048;

std::vector<frontend::Kind> kinds_of(const std::vector<frontend::Column>& columns) {
  std::vector<frontend::Kind> kinds(columns.size());
  std::ranges::transform(columns, kinds.begin(), &frontend::Column::kind);
  return kinds;
}

}  // namespace

void QueryContext::require_success() const {
  if (executor_.evaluation.status == Status::MemoryLimit) throw relational::OutOfMemory(executor_.evaluation.message);
  if (executor_.evaluation.status == Status::Cancelled) throw QueryFailed("cancelled");
  if (!executor_.ok()) throw QueryFailed(executor_.evaluation.message);
}

void QueryContext::derive_whole(RelationId relation) {
  demand_.derive_whole(relation);
  require_success();
}

void QueryContext::answer_calls(planner::Rule& rule) {
  demand_.answer_calls(rule, {});
  require_success();
}

void QueryContext::derive_support(RelationId relation, std::span<const Value> row) {
  demand_.derive_support(relation, row);
  require_success();
}

u64 QueryContext::size(RelationId relation) {
  derive_whole(relation);
  const auto count = schedule_.pair_counts.find(relation);
  if (count == schedule_.pair_counts.end()) return catalog_.living_rows(relation);
  return catalog_.living_rows(count->second) == 0 ? 0 : static_cast<u64>(fetch(count->second).values.front());
}

RelationId QueryContext::rows_of(RelationId relation) {
  derive_whole(relation);
  // The rows stay on the back end where the run has left them.
  executor_.use(catalog_.backend_of(schedule_.schema.stored(relation)));
  const RelationId rows = list_view(executor_, schedule_, relation);
  require_success();
  executor_.use(catalog_.backend_of(rows));
  if (catalog_.can_spill() && &catalog_.backend() != catalog_.host() &&
      !has_room_to_sort(catalog_, rows, symbols().size()))
    catalog_.spill();
  return rows;
}

RelationId QueryContext::given_facts(RelationId relation) { return distinct_rows(catalog_.schema().given(relation)); }

RelationId QueryContext::distinct_rows(RelationId list) {
  return derive(kinds(list), {planner::copy_rule(catalog_.schema(), list, 0, {})});
}

RelationId QueryContext::list_like(RelationId model, std::span<const Value> values, u64 count) {
  return scratch_.add_list("the arguments", kinds(model), values, count);
}

RelationId QueryContext::derive(std::vector<frontend::Kind> columns, std::vector<planner::Rule> rules,
                                const SearchLimits& limits) {
  for (planner::Rule& rule : rules) answer_calls(rule);
  const RelationId head = scratch_.add({"the answer", std::move(columns)});
  scratch_.derive(head, std::move(rules), limits);
  require_success();
  return head;
}

RelationId QueryContext::answer(const CompiledQuery& query, std::span<const Value> arguments,
                                const SearchLimits& limits) {
  const RelationId start = scratch_.add_list("the arguments", kinds_of(query.parameters), arguments, 1);
  std::vector<planner::Rule> rules;
  for (const frontend::Rule& written : query.rules) {
    planner::Rule& rule = rules.emplace_back(planner::Rule{written});
    std::vector<frontend::Atom>& atoms = rule.body.atoms;
    // Starting from one row makes each atom a lookup, by its constants too, where the planner might have scanned.
    rule.starts_at_first_atom = !arguments.empty() || std::ranges::any_of(atoms, planner::has_constant);
    if (!rule.starts_at_first_atom) continue;
    if (arguments.empty()) atoms.emplace(atoms.begin());
    atoms.front().relation = start;
  }
  return derive(kinds_of(query.columns), std::move(rules), limits);
}

u64 QueryContext::readable_rows(RelationId id) { return catalog_.has_storage(id) ? catalog_.purged(id).size() : 0; }

bool QueryContext::exports_records(RelationId id) {
  if (std::ranges::count(kinds(id), frontend::Kind::Record) == 0) return false;
  catalog_.export_records();
  return true;
}

Fetched QueryContext::fetch(RelationId id, std::optional<u64> limit, Order order) {
  const u64 total = readable_rows(id);
  if (total == 0 || limit == 0) return {.total = total};
  const bool has_records = exports_records(id);
  const StoredRelation& relation = catalog_.relation(id);
  const u64 wanted = std::min(limit.value_or(total), total);
  const bool takes_any = order.empty() && total > kMostRowsToCut && wanted < total;
  if (takes_any || (has_records && wanted == total) || total <= kFewRows) {
    const auto values =
        Tensor<Value>::uninitialised(catalog_.backend(), takes_any ? wanted : total, relation.rows().arity());
    catalog_.backend().run(relational::UnpackRows{relation.rows(), 0, values.view()});
    return {values.to_host(), values.rows(), total};
  }
  const auto list = list_first_rows(catalog_.backend(), relation, kinds(id), catalog_.ranks(), order, wanted);
  Fetched fetched{.count = has_records ? list.rows() : wanted, .total = total, .is_sorted = !has_records};
  fetched.values.reserve(fetched.count * kinds(id).size());
  const auto keep = [&](auto values, u64 /*count*/) {
    if (executor_.watchdog.has_fired()) throw QueryFailed("cancelled");
    fetched.values.insert(fetched.values.end(), values.begin(), values.end());
  };
  read_listed(catalog_, relation.rows(), list.view().slice(0, fetched.count), keep);
  return fetched;
}

std::vector<Value> QueryContext::in_order_of_log(RelationId id) {
  exports_records(id);
  return readable_rows(id) == 0 ? std::vector<Value>{} : catalog_.derived(id).living_rows(0).to_host();
}

std::optional<Fetched> QueryContext::look_up(RelationId id, planner::ColumnSet columns, std::span<const Value> key) {
  constexpr u64 kLikelyValues = 511;
  if (catalog_.rows(id) == 0) return Fetched{};
  const u64 width = kinds(id).size() - key.size();
  relational::LookUpKey job{.room = width == 0 ? 1 : kLikelyValues / width};
  std::ranges::copy(key, job.key);
  if (width == 0) {
    catalog_.relation(id).require_set();
    job.keys = catalog_.relation(id).view().set;
  } else {
    const planner::IndexKey index_key{id, columns, planner::Holding::Run};
    if (!catalog_.has_index(index_key) || catalog_.index(index_key).rows() != catalog_.rows(id)) return std::nullopt;
    const relational::IndexView index = catalog_.index(index_key).view(0);
    job.keys = index.keys;
    job.buckets = index.buckets;
    job.entries = index.entries;
    job.payload = index.payload;
  }
  exports_records(id);
  for (;;) {
    const auto answer = Vector<Value>::uninitialised(catalog_.backend(), 1 + job.room * width);
    job.answer = answer.data();
    catalog_.backend().run(job);
    const std::vector<Value> values = answer.to_host();
    const auto count = static_cast<u64>(values.front());
    if (count > (width == 1 ? 16 : 1) * kFewRows) return std::nullopt;
    if (count <= job.room) return Fetched{{values.data() + 1, values.data() + 1 + count * width}, count, count};
    job.room = count;
  }
}

bool QueryContext::has_row(RelationId id, std::span<const Value> row) {
  if (!catalog_.schema().classes.contains(id) && !is_pending(id))
    return look_up(id, planner::all_columns(row.size()), row).value().count > 0;
  // As a row of a list, its floats are compared by their bits.
  planner::Rule rule = planner::copy_rule(catalog_.schema(), list_like(id, row, 1), 0, {});
  rule.body.atoms.push_back({id, std::exchange(rule.head.terms, {})});
  return catalog_.rows(derive({}, {rule})) > 0;
}

void QueryContext::read_sorted(RelationId id, const RowSink& sink) {
  if (readable_rows(id) == 0) return;
  exports_records(id);
  runtime::read_sorted(catalog_, id, sink);
}

void QueryContext::read_unsorted(RelationId id, const RowSink& sink) {
  if (readable_rows(id) == 0) return;
  exports_records(id);
  read_log(catalog_, catalog_.relation(id).rows(), sink);
}

std::shared_ptr<void> QueryContext::snapshot(RelationId id, u32 first_column, u32 columns) {
  Backend& backend = catalog_.backend();
  const u64 rows = readable_rows(id);
  std::shared_ptr<void> memory = backend.allocate_detached(rows * columns * sizeof(Value));
  if (rows == 0) return memory;
  backend.run(relational::UnpackRows{
      catalog_.relation(id).rows(), first_column, {static_cast<Value*>(memory.get()), rows, columns}});
  backend.finish();
  return memory;
}

}  // namespace warplog::runtime
