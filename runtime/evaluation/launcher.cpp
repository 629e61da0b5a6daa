#include "runtime/evaluation/launcher.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/evaluation/chain_linker.hpp"

namespace warplog::runtime {
namespace {

using relational::Repertoire;

constexpr u64 kMostSnapshotBytes = u64{24} << 20;
constexpr u64 kJournalRoom = 4096;

}  // namespace

Launcher::Launcher(RunContext& context, planner::Plan plan, relational::Repetition repetition,
                   relational::ConvergenceControl convergence, bool keeps_journal)
    : context_(context),
      schedule_(context.schedule),
      catalog_(context.catalog),
      backend_(*catalog_.workshop().backend),
      ranks_(context.ranks),
      plan_(std::move(plan)),
      control_{.convergence = convergence} {
  const ActivityScope scope = context.spend_on(Activity::Growing);
  loop_.repetition = repetition;
  loop_.signals = &backend_.signals();
  loop_.reports_progress = context.meter.has_value();
  loop_.slice = context.options.tuning.slice;
  const u64 time_limit = context.options.tuning.launch_time_limit;
  loop_.time_limit = time_limit != 0 ? time_limit : backend_.launch_time_limit();
  // Every plan of a loop has the same rules, and so the same tiers.
  tier_ends_ = Tensor<u64>::zeros(backend_, plan_.tables.own_relations, plan_.tables.last_tier);
  loop_.tier_ends = tier_ends_.view();
  load_tables();
  lay_out_filters();
  if (keeps_journal)
    journal_ = Vector<relational::JournalEntry>::uninitialised(backend_, kJournalRoom + schedule_.relations.size());
  loop_.journal = journal_.view();
  start_recording();
}

relational::Receipt Launcher::launch(u64 batch_budget) {
  const ActivityScope growing = context_.spend_on(Activity::Growing);
  if (control_.convergence.spoiled()) restart_round();
  control_.convergence.rearm();
  control_.stalled = 0;
  control_.deadline = 0;
  control_.laps = {};
  const planner::Tables& tables = plan_.tables;
  const LinkedChains linked = link_chains(tables, catalog_, filters_);
  hire_workers(linked.chains.size() == tables.rules.size() ? Repertoire::Chains
               : plan_.is_basic()                          ? Repertoire::Basic
                                                           : Repertoire::Full);
  make_room_in_backlogs();

  BufferList buffers = own_buffers();
  std::map<RelationId, u32> numbers;
  std::vector<relational::RelationView> relations;
  control_.derived_rows = 0;
  for (const RelationId id : tables.relations) {
    numbers[id] = static_cast<u32>(relations.size());
    relations.push_back(catalog_.relation(id).view());
    relations.back().is_watched = context_.options.watched.contains(id);
    catalog_.relation(id).list_buffers(buffers);
    if (catalog_.is_growing(id)) control_.derived_rows += catalog_.rows(id);
    if (const auto limit = schedule_.relations[id].size_limit; limit && catalog_.is_growing(id)) {
      relations.back().size_limit = *limit;
      loop_.has_size_limits = loop_.repetition == relational::Repetition::Fixpoint;
    }
  }
  std::vector<relational::IndexView> indexes;
  for (const planner::IndexKey& key : tables.indexes) {
    indexes.push_back(catalog_.index(key).view(numbers[key.relation]));
    if (tables.contests.contains(key)) indexes.back().contest = tables.contests.at(key);
    catalog_.index(key).list_buffers(buffers);
  }
  std::vector<relational::Table> filters;
  for (const TableStore& filter : filters_) {
    filters.push_back(filter.view({}));
    filter.list_buffers(buffers);
  }

  // Or the launch would seem to take as long as the growth that it waits for.
  if (recorder_) backend_.finish();
  const ActivityScope launching = context_.spend_on(Activity::Launching);
  const auto start = std::chrono::steady_clock::now();
  Parcel state;
  const auto control = state.add<relational::Control>({&control_, 1});
  const auto relation_views = state.add(relations);
  const auto index_views = state.add(indexes);
  const auto filter_views = state.add(filters);
  const auto chains = state.add(linked.chains);
  const auto chain_of_step = state.add(linked.of_step);
  if (recorder_) recorder_->add_tallies(state, loop_.workers);
  state.send(backend_);
  if (recorder_) loop_.tallies = recorder_->tallies(state);
  loop_.chains = state.view(chains).data();
  loop_.chain_of_step = linked.chains.empty() ? nullptr : state.view(chain_of_step).data();
  loop_.control = state.view(control).data();
  loop_.relations = state.view(relation_views);
  loop_.indexes = state.view(index_views);
  loop_.duplicate_filters = state.view(filter_views).data();
  loop_.symbol_ranks = plan_.orders_symbols() ? ranks_.view(SymbolOrder::ByText).data() : nullptr;
  const bool chooses_symbols =
      std::ranges::count(tables.shapes, relational::Domain::Symbol, &relational::Shape::domain) > 0;
  loop_.choice_ranks = chooses_symbols ? ranks_.view(SymbolOrder::ByOccurrence).data() : nullptr;
  loop_.batch_budget = batch_budget;
  buffers.insert(buffers.end(), {state.address(), loop_.symbol_ranks, loop_.choice_ranks});
  backend_.launch(loop_, buffers);

  state.fetch();
  control_ = state.read(control, 0);
  for (std::size_t at = 0; at < relations.size(); ++at)
    catalog_.relation(tables.relations[at]).take_cursor(state.read(relation_views, at).cursor);
  for (std::size_t at = 0; at < indexes.size(); ++at)
    catalog_.index(tables.indexes[at]).take_cursor(state.read(index_views, at).cursor);
  read_journal(relations);
  if (recorder_) recorder_->record(state, control_, std::chrono::steady_clock::now() - start);
  return control_.convergence.receipt();
}

void Launcher::start_recording() {
  if (context_.options.profiler != nullptr) recorder_.emplace(context_, plan_);
}

void Launcher::read_journal(std::span<relational::RelationView> before) {
  std::vector<relational::JournalEntry> entries(std::exchange(control_.journal_size, 0));
  if (!entries.empty()) backend_.download(entries.data(), journal_.data(), std::span(entries).size_bytes());
  const u64 first_round = loop_.repetition == relational::Repetition::Fixpoint
                              ? control_.convergence.receipt().rounds - control_.rounds_moved + 1
                              : 0;
  for (const auto& [relation, round, end] : entries) {
    const RelationId id = plan_.tables.relations[relation];
    catalog_.relation(id).note_round({context_.next_round + round, end});
    const u64 rows = end - std::exchange(before[relation].cursor.end, end);
    if (recorder_) context_.options.profiler->note_delta(id, context_.strata_begun, {first_round + round, rows});
  }
  context_.next_round += std::exchange(control_.rounds_moved, 0);
}

const planner::Rule* Launcher::feeding_rule() const {
  if (control_.feeding_step >= plan_.tables.steps.size()) return nullptr;
  const auto& rules = plan_.tables.rules;
  const auto after = std::ranges::upper_bound(rules, control_.feeding_step, {}, &relational::RuleEntry::first_step);
  return plan_.pipelines[after - rules.begin() - 1].variant.rule;
}

void Launcher::change_plan(planner::Plan plan) {
  const bool same_steps = plan.tables == plan_.tables;
  plan_ = std::move(plan);
  start_recording();
  if (same_steps) {
    lay_out_filters();
  } else {
    control_.feeding_step = relational::Control{}.feeding_step;
    load_tables();
    restart_round();
  }
}

/// What the filters have seen may not have reached a relation, so they forget it.
void Launcher::restart_round() {
  control_.phase_begun = control_.only_askers = false;
  control_.convergence.rearm();
  filters_.clear();
  for (const RelationId id : plan_.tables.relations) {
    Relation& relation = catalog_.relation(id);
    const u64 rows = relation.rows_so_far();
    relation.restart_round();
    if (recorder_) recorder_->take_back(id, rows - relation.rows_so_far());
  }
  lay_out_filters();
}

void Launcher::load_tables() {
  const planner::Tables& tables = plan_.tables;
  code_ = {};
  const auto rules = code_.add(tables.rules);
  const auto steps = code_.add(tables.steps);
  const auto operands = code_.add(tables.operands);
  const auto moves = code_.add(tables.moves);
  const auto shapes = code_.add(tables.shapes);
  const auto agendas = code_.add(std::vector<relational::Assignment>(tables.rules.size() + tables.indexes.size()));
  code_.send(backend_);
  loop_.code = {.rules = code_.view(rules).data(),
                .steps = code_.view(steps).data(),
                .operands = code_.view(operands).data(),
                .moves = code_.view(moves).data(),
                .shapes = code_.view(shapes).data(),
                .rule_count = static_cast<u32>(tables.rules.size())};
  for (const relational::RuleEntry& rule : tables.rules) loop_.code.phases |= 1U << static_cast<u32>(rule.phase);

  loop_.rule_agenda = code_.view(agendas).data();
  loop_.index_agenda = loop_.rule_agenda + tables.rules.size();
  loop_.indexes_grow =
      std::ranges::any_of(tables.indexes, [&](const auto& key) { return catalog_.is_growing(key.relation); });
  for (const relational::Step& step : tables.steps)
    if (step.kind == relational::StepKind::Probe && !step.in_index)
      catalog_.relation(tables.relations[step.target]).require_set();

  loop_.frame = {backend_.lanes(), tables.levels, tables.slots};
  loop_.workers = 0;
  for (BacklogStore& backlog : backlogs_)
    backlog = {Vector<relational::Task>::uninitialised(backend_, 0),
               Tensor<Value>::uninitialised(backend_, 0, std::max(loop_.frame.slots, 1U) * loop_.frame.lanes)};
}

void Launcher::hire_workers(Repertoire repertoire) {
  if (loop_.workers > 0 && loop_.repertoire == repertoire) return;
  const relational::Staffing staffing = backend_.staff(loop_.frame, repertoire);
  frames_ = Tensor<Value>::uninitialised(backend_, staffing.needs_frames ? staffing.workers : 0, loop_.frame.size());
  loop_.frames = frames_.data();
  loop_.workers = staffing.workers;
  loop_.repertoire = repertoire;
}

/// A pause fills the backlog in the middle of a pass, and the workers will need to share again at its end.
void Launcher::make_room_in_backlogs() {
  for (u32 number = 0; number < 2; ++number) {
    auto& [tasks, snapshots] = backlogs_[number];
    const bool filling = control_.phase_begun && number == control_.pass.number % 2;
    if (filling) control_.shared_snapshots = std::min(control_.shared_snapshots, snapshots.rows());
    const auto reserve = [](auto& tensor, u64 used, u64 room) {
      if (used + room > tensor.rows()) tensor.grow(used + room, used);
    };
    reserve(tasks, filling ? control_.shared_tasks : 0, relational::kTasksPerWorker * loop_.workers);
    reserve(snapshots, filling ? control_.shared_snapshots : 0,
            std::clamp<u64>(kMostSnapshotBytes / (snapshots.columns() * sizeof(Value)), 1, loop_.workers));
    loop_.backlogs[number] = {tasks.view(), snapshots.view()};
  }
}

/// A filter keeps what it has seen unless it should now be a bitmap, or much larger.
void Launcher::lay_out_filters() {
  constexpr planner::TableUse kUse = planner::TableUse::Filter;
  constexpr double kMostKeys = 1e12;
  const Workshop& workshop = catalog_.workshop();
  const u64 room = workshop.spare_bytes() / std::max<u64>(plan_.filters.size(), 1);
  filters_.resize(plan_.filters.size());
  for (std::size_t at = 0; at < filters_.size(); ++at) {
    const planner::DuplicateFilter& filter = plan_.filters[at];
    // Plans are made again after four times the work.
    const double keys = filter.keys * (loop_.repetition == relational::Repetition::Fixpoint ? 4 : 1);
    planner::TableLayout layout =
        planner::lay_out_table(planner::lay_out_rows(filter.ranges).columns, kUse,
                               static_cast<u64>(std::min(keys, kMostKeys)), room, workshop.tuning);
    const planner::TableLayout& present = filters_[at].layout();
    const bool serves = present.kind == relational::TableKind::Dense ||
                        (layout.kind != relational::TableKind::Dense && 4 * present.places > layout.places);
    if (present.places > 0 && serves) continue;
    filters_[at] = {};
    filters_[at] = {backend_, std::move(layout), kUse};
  }
}

BufferList Launcher::own_buffers() const {
  BufferList buffers{code_.address(), frames_.data(), tier_ends_.data(), journal_.data()};
  for (const BacklogStore& backlog : backlogs_)
    buffers.insert(buffers.end(), {backlog.tasks.data(), backlog.snapshots.data()});
  return buffers;
}

}  // namespace warplog::runtime
