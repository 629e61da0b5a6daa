#include "runtime/evaluation/evaluator.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "planner/rewrite/closures.hpp"
#include "planner/rewrite/renumbering.hpp"
#include "relational/errors.hpp"
#include "runtime/evaluation/fresh_run.hpp"
#include "runtime/evaluation/restoration.hpp"

namespace warplog::runtime {
namespace {

/// The numbers that the relations of one schedule have in another, as far as they outlast a change of the program.
std::map<RelationId, RelationId> lasting_relations(const planner::Schedule& old_schedule,
                                                   const planner::Schedule& new_schedule) {
  const planner::Schema& before = old_schedule.schema;
  const planner::Schema& after = new_schedule.schema;
  std::map<RelationId, RelationId> numbers;
  for (RelationId id = 0; id < std::min(before.first_given, after.first_given); ++id) {
    numbers[id] = id;
    numbers[before.given(id)] = after.given(id);
    if (!before.classes.contains(id) || !after.classes.contains(id)) continue;
    numbers[before.classes.at(id).links] = after.classes.at(id).links;
    numbers[before.classes.at(id).labels] = after.classes.at(id).labels;
    numbers[old_schedule.pair_counts.at(id)] = new_schedule.pair_counts.at(id);
  }
  for (const auto& [arity, table] : before.record_tables)
    if (after.record_tables.contains(arity)) numbers[table] = after.record_tables.at(arity);
  return numbers;
}

/// None if there are none, as the run itself is then what is wanted.
std::optional<Outputs> outputs_of(const frontend::Program& program) {
  using Action = frontend::Directive::Action;
  Outputs outputs;
  for (const frontend::Directive& directive : program.directives)
    if (directive.action != Action::Input)
      (directive.action == Action::Output ? outputs.written : outputs.counted).insert(directive.relation);
  return outputs.written.empty() && outputs.counted.empty() ? std::nullopt : std::optional(std::move(outputs));
}

/// Whoever watches or limits the rounds of a batch run gets those of the rules as they are written.
planner::Tuning tuning_for(const EvaluationOptions& options) {
  planner::Tuning tuning = options.tuning;
  if (options.watched.empty() && options.max_rounds == EvaluationOptions{}.max_rounds) return tuning;
  tuning.rewrites.closures = tuning.rewrites.best_first = false;
  tuning.rewrites.demand = planner::Forced::Off;
  return tuning;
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

Evaluator::Evaluator(const frontend::Program& program, SymbolTable& symbols, RecordTable& records,
                     HostFunctions& functions, Backend& backend, const Shortcuts& shortcuts, unsigned host_threads,
                     Backend* host)
    : program_(&program),
      shortcuts_(shortcuts),
      backend_(&backend),
      host_{symbols, functions, program.types, host_threads},
      schedule_(planner::make_schedule(program, shortcuts.skips_unobserved, {})),
      catalog_(schedule_.schema, symbols, records, backend, !shortcuts.skips_updates, host_threads) {
  if (host != nullptr) catalog_.allow_spilling(*host);
  if (shortcuts.renumbers_identifiers) identifiers_ = planner::find_identifiers(program);
  for (RelationId id = 0; id < program.relations.size(); ++id)
    give(id, program.relations[id].facts, program.relations[id].fact_count);
}

void Evaluator::change_program(const frontend::Program& program) {
  const auto settings = [](const frontend::Relation& relation) {
    return std::tuple(relation.size_limit, relation.demand, relation.iterates);
  };
  if (program.rules != program_->rules ||
      !std::ranges::equal(program.relations, program_->relations, {}, settings, settings)) {
    const bool had_deferred = !schedule_.deferred.empty();
    set_schedule(planner::make_schedule(program, shortcuts_.skips_unobserved, tuning()));
    // No change of a rule can be followed through a call.
    if (had_deferred || !schedule_.deferred.empty()) distrust_results();
    edits_.withdrawn.erase(edits_.withdrawn.lower_bound(schema().first_given), edits_.withdrawn.end());
    note_changed_rules(program);
    has_changed_rules_ = true;
    is_current_ = false;
  }
  program_ = &program;
  host_.types = program.types;
}

/// A relation can be resumed if it has kept its rules and its component, whose rounds tell its rows' order.
void Evaluator::note_changed_rules(const frontend::Program& program) {
  const auto rules_before = planner::rules_by_head(*program_);
  const auto rules_after = planner::rules_by_head(program);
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
        program.relations[id].size_limit == program_->relations[id].size_limit &&
        program.relations[id].iterates == program_->relations[id].iterates)
      continue;
    catalog_.settle(schema().stored(id), std::nullopt);
  }
}

void Evaluator::forget_results() {
  catalog_.clear();
  edits_ = {};
  changes_.reset();
  has_results_ = is_current_ = false;
}

void Evaluator::distrust_results() {
  for (RelationId id = 0; id < schema().size(); ++id) catalog_.settle(id, std::nullopt);
  has_changed_rules_ = true;
  is_current_ = false;
}

void Evaluator::move_to(Backend& backend) {
  forget_results();
  catalog_.use(*(backend_ = &backend));
  for (RelationId id = schema().first_given; schema().is_given(id); ++id) {
    if (!catalog_.has_storage(id)) continue;
    turn_to_facts(catalog_.peek(id).rows().words.bytes());
    catalog_.relation(id);
  }
}

void Evaluator::set_schedule(planner::Schedule schedule) {
  catalog_.export_records();
  const std::map<RelationId, RelationId> numbers = lasting_relations(schedule_, schedule);
  schedule_ = std::move(schedule);
  catalog_.renumber(schema(), numbers);
}

/// Which rules there are depends on the tuning, and on how the given identifiers are scattered.
void Evaluator::fit_schedule(const planner::Tuning& wanted) {
  std::vector<RelationId> lists;
  for (const planner::IdentifierClass& identifiers : identifiers_)
    for (const planner::ColumnRef& column : identifiers) lists.push_back(schema().given(column.relation));
  std::ranges::sort(lists);
  lists.erase(std::ranges::unique(lists).begin(), lists.end());
  catalog_.measure(lists, true, false);

  std::vector<planner::IdentifierClass> sparse;
  for (const planner::IdentifierClass& identifiers : identifiers_)
    if (planner::is_sparse(identifiers, schema().first_given, catalog_, wanted)) sparse.push_back(identifiers);
  if (sparse != renumbered_ || wanted.rewrites != tuning().rewrites) {
    forget_results();
    set_schedule(planner::make_schedule(*program_, shortcuts_.skips_unobserved, wanted, sparse));
    renumbered_ = std::move(sparse);
  }
  catalog_.set_tuning(wanted);
}

void Evaluator::restore(const std::function<bool(Restoration&)>& read) {
  Restoration restoration(schedule_, catalog_);
  if (!read(restoration)) return forget_results();
  catalog_.ranks().start_run();
  Executor executor(catalog_, host_, {});
  if (!restoration.complete(executor)) return forget_results();
  catalog_.settle_lists();
  changes_ = std::make_shared<RunChanges>();
  has_results_ = is_current_ = true;
}

Evaluation Evaluator::run(const EvaluationOptions& options) {
  if (shortcuts_.skips_updates) forget_results();
  const bool is_update = has_results_;
  const auto start = std::chrono::steady_clock::now();
  Evaluation evaluation;
  if (!is_current_) {
    evaluation = attempt_run(options);
  } else {
    changes_ = std::make_shared<RunChanges>();
    if (options.profiler != nullptr) options.profiler->note_relations(catalog_);
  }
  // An update may hold a relation twice, so a fresh run may fit where it did not.
  if (is_update && evaluation.status == Status::MemoryLimit) {
    EvaluationOptions rest = options;
    if (rest.timeout) *rest.timeout -= std::chrono::steady_clock::now() - start;
    evaluation = attempt_run(rest);
  }
  evaluation.peak_bytes = peak_bytes();
  evaluation.spilled_bytes = catalog_.spilled_bytes();
  return evaluation;
}

Evaluation Evaluator::attempt_run(const EvaluationOptions& options) {
  catalog_.use(*backend_);
  Executor executor(catalog_, host_, options);
  try {
    backend_->pool().measure_budget();
    catalog_.ranks().start_run();
    catalog_.drop_answers(true);
    changes_.reset();
    host_.next_number = 0;
    {
      const ActivityScope scope = executor.observer.spend_on(Activity::Planning);
      fit_schedule(shortcuts_.skips_unobserved ? tuning_for(options) : options.tuning);
    }
    if (has_results_) {
      changes_ = std::make_shared<RunChanges>(run_update(executor, schedule_, std::exchange(edits_, {})));
    } else {
      edits_ = {};
      FreshRun fresh(executor, schedule_, shortcuts_.frees_intermediates ? outputs_of(*program_) : std::nullopt);
      options.distribute ? options.distribute(fresh) : fresh.run();
      changes_ = std::make_shared<RunChanges>(RunChanges{.is_everything = true});
    }
    catalog_.settle_lists();
  } catch (const relational::OutOfMemory& shortage) {
    executor.fail_by_memory(shortage);
  } catch (...) {
    forget_results();
    throw;
  }
  if (options.profiler != nullptr) options.profiler->note_relations(catalog_);
  has_changed_rules_ = false;
  has_results_ = is_current_ = executor.ok();
  if (!has_results_) forget_results();
  return std::move(executor.evaluation);
}

void Evaluator::query(const std::function<void(QueryContext&)>& ask, const std::stop_token& stop) {
  try {
    QueryContext context(schedule_, catalog_, host_, stop);
    ask(context);
  } catch (const relational::DeviceFailure&) {
    throw;
  } catch (...) {
    catalog_.recover();
    throw;
  }
}

void Evaluator::with_support(RelationId relation, std::span<const Value> row, const std::stop_token& stop,
                             const std::function<void()>& action) {
  const auto drop = [&] { drop_rows(*schedule_.deferred.at(relation), schedule_, catalog_); };
  try {
    query([&](QueryContext& context) { context.derive_support(relation, row); }, stop);
    action();
  } catch (...) {
    drop();
    throw;
  }
  drop();
}

u64 Evaluator::size(RelationId relation) {
  u64 size = 0;
  query([&](QueryContext& context) { size = context.size(relation); });
  return size;
}

std::vector<const StoredRelation*> Evaluator::forms_of(RelationId relation) const {
  const auto classes = schema().classes.find(relation);
  std::vector<const StoredRelation*> forms;
  // The pairs and labels of an equivalence have no element that its links lack.
  for (const RelationId id :
       {schema().given(relation), classes == schema().classes.end() ? relation : classes->second.links})
    if (catalog_.has_storage(id)) forms.push_back(&catalog_.peek(id).history());
  if (const auto withdrawn = edits_.withdrawn.find(relation); withdrawn != edits_.withdrawn.end())
    forms.push_back(withdrawn->second.get());
  if (changes_ && changes_->of_relation.contains(relation))
    if (const auto& removed = changes_->of_relation.at(relation).removed) forms.push_back(removed.get());
  return forms;
}

u64 Evaluator::stored_rows() const {
  u64 rows = 0;
  for (RelationId id = 0; id < schema().first_given; ++id)
    for (const StoredRelation* form : forms_of(id)) rows += form->size();
  return rows;
}

std::vector<bool> Evaluator::values_in(std::span<const planner::ColumnRef> columns, u64 bound) {
  const auto bits = Vector<u32>::zeros(*backend_, relational::divide_up(bound, 32));
  for (const auto& [relation, column] : columns)
    for (const StoredRelation* form : forms_of(relation))
      backend_->run(relational::MarkValues{form->rows(), column, bits.view()});
  const std::vector<u32> words = bits.to_host();
  std::vector<bool> is_there(bound);
  for (u64 value = 0; value < bound; ++value) is_there[value] = (words[value / 32] >> value % 32 & 1) != 0;
  return is_there;
}

}  // namespace warplog::runtime
