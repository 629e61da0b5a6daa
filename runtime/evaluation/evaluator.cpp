#include "runtime/evaluation/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "planner/renumbering.hpp"
#include "relational/errors.hpp"

namespace warplog::runtime {
namespace {

/// The numbers that the relations of one schedule have in another, as far as they outlast a change of the program.
std::map<RelationId, RelationId> lasting_relations(const planner::Schedule& before, planner::Schedule& after) {
  std::map<RelationId, RelationId> numbers;
  for (RelationId id = 0; id < std::min(before.first_given, after.first_given); ++id) {
    numbers[id] = id;
    numbers[before.given(id)] = after.given(id);
    if (!before.classes.contains(id)) continue;
    numbers[before.classes.at(id).links] = after.classes.at(id).links;
    numbers[before.classes.at(id).labels] = after.classes.at(id).labels;
    numbers[before.pair_counts.at(id)] = after.pair_counts.at(id);
  }
  for (const auto& [arity, table] : before.record_tables) numbers[table] = after.record_table(arity);
  return numbers;
}

std::vector<std::vector<const frontend::Rule*>> rules_by_head(const frontend::Program& program) {
  std::vector<std::vector<const frontend::Rule*>> rules(program.relations.size());
  for (const frontend::Rule& rule : program.rules) rules[rule.head.relation].push_back(&rule);
  return rules;
}

/// For each relation, the least of its component and how many that has.
std::vector<std::pair<RelationId, std::size_t>> components_of(const frontend::Program& program) {
  std::vector<std::pair<RelationId, std::size_t>> components(program.relations.size());
  for (const std::vector<RelationId>& component : program.components) {
    const RelationId least = std::ranges::min(component);
    for (const RelationId id : component) components[id] = {least, component.size()};
  }
  return components;
}

}  // namespace

/// All that lives in one back end.
struct Evaluator::State {
  State(planner::Schedule& schedule, SymbolTable& symbols, RecordTable& record_table, HostFunctions& functions,
        Backend& device, bool updatable)
      : records(record_table),
        backend(device),
        catalog(schedule, record_table, device, updatable),
        ranks(symbols, device),
        context{schedule, symbols, functions, catalog, ranks} {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { backend.pool().charge(0); }  // NOLINT(bugprone-exception-escape): charging less cannot fail.

  RecordTable& records;
  Backend& backend;
  Catalog catalog;
  SymbolRanks ranks;
  RunContext context;
};

Evaluator::Evaluator(const frontend::Program& program, SymbolTable& symbols, RecordTable& records,
                     HostFunctions& functions, Backend& backend, bool outputs_only)
    : program_(&program),
      outputs_only_(outputs_only),
      schedule_(planner::stratify(program, outputs_only)),
      state_(std::make_unique<State>(schedule_, symbols, records, functions, backend, !outputs_only)) {
  state_->context.types = program.types;
  if (outputs_only) identifiers_ = planner::find_identifiers(program);
  for (RelationId id = 0; id < program.relations.size(); ++id)
    give(id, program.relations[id].facts, program.relations[id].fact_count);
}

Evaluator::~Evaluator() = default;

void Evaluator::give(RelationId relation, const Filler& fill) {
  Relation& list = state_->catalog.list(schedule_.given(relation));
  const u64 before = list.size();
  try {
    fill(list);
    state_->context.charge_host_memory();
  } catch (...) {
    list.truncate(before);
    throw;
  }
  is_current_ = is_current_ && list.size() == before;
}

void Evaluator::give(RelationId relation, std::span<const Value> values, u64 count) {
  if (count > 0) give(relation, [&](Relation& list) { list.append(values, count); });
}

u64 Evaluator::withdraw(RelationId relation, const Filler& fill) {
  Catalog& catalog = state_->catalog;
  const RelationId given = schedule_.given(relation);
  const std::size_t arity = schedule_.relations[given].columns.size();
  auto list = std::make_unique<Relation>(catalog.workshop(), arity);
  fill(*list);
  u64 count = 0;
  inquire([&](Inquiry& inquiry) {
    planner::Rule rule = planner::copy_rule(schedule_, given, 0, {});
    const RelationId named = inquiry.distinct_rows(inquiry.scratch().adopt(given, "named", std::move(list)));
    rule.body.atoms.push_back({named, rule.head.terms});
    const RelationId found = inquiry.derive(schedule_.relations[given].columns, {rule});
    count = catalog.rows(found);
    if (count == 0) return;

    // The next run need hear only of facts that the last one had. Others among them do no harm.
    const u64 settled = settled_facts(state_->context, relation);
    if (has_results_ && catalog.relation(given).find(catalog.relation(found), {0, settled}).rows() > 0) {
      const Tensor<Value> rows = catalog.relation(found).living_rows(0);
      std::unique_ptr<Relation>& withdrawn = edits_.withdrawn[relation];
      if (!withdrawn) withdrawn = std::make_unique<Relation>(catalog.workshop(), arity);
      withdrawn->append(rows.view());
    }
    catalog.remove_rows(given, found);
    is_current_ = false;
  });
  return count;
}

std::vector<u64> Evaluator::given_counts() const {
  std::vector<u64> counts(schedule_.first_given);
  for (RelationId id = 0; id < counts.size(); ++id) counts[id] = state_->catalog.rows(schedule_.given(id));
  return counts;
}

void Evaluator::take_back(std::span<const u64> counts) {
  for (RelationId id = 0; id < counts.size(); ++id) {
    if (state_->catalog.rows(schedule_.given(id)) <= counts[id]) continue;
    if (settled_facts(state_->context, id) > counts[id]) forget_results();
    state_->catalog.list(schedule_.given(id)).truncate(counts[id]);
  }
  const auto is_settled = [&](RelationId id) { return settled_facts(state_->context, id) == counts[id]; };
  is_current_ =
      has_results_ && !has_changed_rules_ && edits_.withdrawn.empty() &&
      std::ranges::all_of(std::views::iota(RelationId{0}, static_cast<RelationId>(counts.size())), is_settled);
}

void Evaluator::change_program(const frontend::Program& program) {
  if (program.relations.size() != program_->relations.size() || program.rules != program_->rules ||
      !std::ranges::equal(program.relations, program_->relations, {}, &frontend::Relation::size_limit,
                          &frontend::Relation::size_limit)) {
    planner::Schedule schedule = planner::stratify(program, false);
    const std::map<RelationId, RelationId> numbers = lasting_relations(schedule_, schedule);
    schedule_ = std::move(schedule);
    state_->catalog.renumber(numbers);
    edits_.withdrawn.erase(edits_.withdrawn.lower_bound(schedule_.first_given), edits_.withdrawn.end());
    note_changed_rules(program);
    has_changed_rules_ = true;
    is_current_ = false;
  }
  program_ = &program;
  state_->context.types = program.types;
}

/// A relation can be carried on from if it has kept its rules and its component, whose rounds tell its rows' order.
void Evaluator::note_changed_rules(const frontend::Program& program) {
  const auto rules_before = rules_by_head(*program_);
  const auto rules_after = rules_by_head(program);
  const auto components_before = components_of(*program_);
  const auto components_after = components_of(program);
  for (RelationId id = 0; id < std::min(rules_before.size(), rules_after.size()); ++id) {
    auto kept = rules_before[id].begin();
    for (const frontend::Rule* rule : rules_after[id]) {
      if (kept != rules_before[id].end() && **kept == *rule) {
        ++kept;
      } else {
        edits_.new_rules.push_back(rule->position);
      }
    }
    if (kept == rules_before[id].end() && components_before[id] == components_after[id] &&
        program.relations[id].size_limit == program_->relations[id].size_limit)
      continue;
    state_->catalog.settle(schedule_.classes.contains(id) ? schedule_.classes.at(id).labels : id, std::nullopt);
  }
}

void Evaluator::forget_results() {
  state_->catalog.clear();
  edits_ = {};
  has_results_ = is_current_ = false;
}

Backend& Evaluator::backend() const { return state_->backend; }

const planner::Tuning& Evaluator::tuning() const { return state_->context.options.tuning; }

void Evaluator::move_to(Backend& backend) {
  auto moved = std::make_unique<State>(schedule_, state_->context.symbols, state_->records, state_->context.functions,
                                       backend, !outputs_only_);
  for (RelationId id = 0; id < schedule_.first_given; ++id) {
    const RelationId given = schedule_.given(id);
    if (state_->catalog.rows(given) == 0) continue;
    const auto words = state_->catalog.relation(given).rows().words;
    moved->catalog.list(given).append({reinterpret_cast<const Value*>(words.data()), words.bytes() / sizeof(Value)},
                                      words.rows());
  }
  forget_results();
  state_ = std::move(moved);
  state_->context.types = program_->types;
}

void Evaluator::export_records() { state_->catalog.export_records(); }

void Evaluator::renumber_sparse_identifiers(const planner::Tuning& tuning) {
  const ActivityScope scope = state_->context.spend_on(Activity::Planning);
  std::vector<planner::IdentifierClass> sparse;
  for (const planner::IdentifierClass& identifiers : identifiers_)
    if (planner::is_sparse(identifiers, schedule_.first_given, state_->catalog, tuning)) sparse.push_back(identifiers);
  if (sparse == renumbered_) return;
  schedule_ = planner::stratify(*program_, true, sparse);
  state_->catalog.fit_schedule();
  renumbered_ = std::move(sparse);
}

Evaluation Evaluator::run(const EvaluationOptions& options) {
  RunContext& context = state_->context;
  const RunScope scope(context, options);
  if (outputs_only_) forget_results();
  const bool is_update = has_results_;
  if (!is_current_) {
    attempt_run(options);
  } else if (options.profiler != nullptr) {
    options.profiler->note_relations(schedule_, state_->catalog);
  }
  // An update may hold a relation twice.
  if (is_update && context.evaluation.status == Status::MemoryLimit) {
    context.evaluation = {};
    context.strata_begun = 0;
    attempt_run(options);
  }
  context.evaluation.peak_bytes = state_->backend.pool().peak();
  return std::move(context.evaluation);
}

void Evaluator::attempt_run(const EvaluationOptions& options) {
  RunContext& context = state_->context;
  try {
    state_->backend.pool().measure_budget();
    context.ranks.start_run();
    state_->catalog.set_tuning(options.tuning);
    renumber_sparse_identifiers(options.tuning);
    update_strata(context, std::exchange(edits_, {}));
  } catch (const relational::OutOfMemory& shortage) {
    context.evaluation.status = Status::MemoryLimit;
    context.evaluation.message = fmt::format("out of memory ({})", shortage.what());
  } catch (...) {
    forget_results();
    throw;
  }
  if (options.profiler != nullptr) options.profiler->note_relations(schedule_, state_->catalog);
  has_changed_rules_ = false;
  has_results_ = is_current_ = context.is_going_well();
  if (!has_results_) forget_results();
}

void Evaluator::inquire(const std::function<void(Inquiry&)>& ask, const std::stop_token& stop) {
  try {
    Inquiry inquiry(state_->context, stop);
    ask(inquiry);
  } catch (const relational::DeviceFailure&) {
    throw;
  } catch (...) {
    state_->catalog.recover();
    throw;
  }
}

u64 Evaluator::size(RelationId relation) const {
  const auto count = schedule_.pair_counts.find(relation);
  if (count == schedule_.pair_counts.end()) return state_->catalog.rows(relation);
  // The range of a relation of one row is that row.
  return static_cast<u64>(state_->catalog.ranges(count->second).front().low);
}

std::vector<const Relation*> Evaluator::forms_of(RelationId relation) const {
  const auto classes = schedule_.classes.find(relation);
  std::vector<const Relation*> forms;
  // The pairs and labels of an equivalence have no element that its links lack.
  for (const RelationId id :
       {schedule_.given(relation), classes == schedule_.classes.end() ? relation : classes->second.links})
    if (state_->catalog.has_storage(id)) forms.push_back(&state_->catalog.relation(id).history());
  if (const auto withdrawn = edits_.withdrawn.find(relation); withdrawn != edits_.withdrawn.end())
    forms.push_back(withdrawn->second.get());
  return forms;
}

u64 Evaluator::stored_rows() const {
  u64 rows = 0;
  for (RelationId id = 0; id < schedule_.first_given; ++id)
    for (const Relation* form : forms_of(id)) rows += form->size();
  return rows;
}

std::vector<bool> Evaluator::values_in(std::span<const planner::ColumnRef> columns, u64 bound) {
  const auto bits = Vector<u32>::zeros(state_->backend, relational::divide_up(bound, 32));
  for (const auto& [relation, column] : columns)
    for (const Relation* form : forms_of(relation))
      state_->backend.run(relational::MarkValues{form->rows(), column, bits.view()});
  const std::vector<u32> words = bits.to_host();
  std::vector<bool> is_there(bound);
  for (u64 value = 0; value < bound; ++value) is_there[value] = (words[value / 32] >> value % 32 & 1) != 0;
  return is_there;
}

void Evaluator::drop_answers() { state_->catalog.drop_answers(); }

}  // namespace warplog::runtime
