#include "runtime/evaluation/launcher.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace warplog::runtime {
namespace {

constexpr u64 kMostSnapshotBytes = u64{24} << 20;

}  // namespace

Launcher::Launcher(RunContext& context, planner::Plan plan, relational::Repetition repetition,
                   relational::ConvergenceControl convergence)
    : schedule_(context.schedule),
      catalog_(context.catalog),
      backend_(*catalog_.workshop().backend),
      ranks_(context.ranks),
      plan_(std::move(plan)),
      control_{.convergence = convergence} {
  loop_.repetition = repetition;
  loop_.signals = &backend_.signals();
  loop_.reports_progress = context.meter.has_value();
  loop_.slice = context.options.tuning.slice;
  load_tables();
  lay_out_filters();
}

relational::Receipt Launcher::launch(u64 batch_budget) {
  if (control_.convergence.spoiled()) restart_round();
  control_.convergence.rearm();
  control_.stalled = 0;
  make_room_in_backlogs();

  const planner::Tables& tables = plan_.tables;
  BufferList buffers = own_buffers();
  std::map<RelationId, u32> numbers;
  std::vector<relational::RelationView> relations;
  control_.derived_rows = 0;
  for (const RelationId id : tables.relations) {
    numbers[id] = static_cast<u32>(relations.size());
    relations.push_back(catalog_.relation(id).view());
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

  const auto control = Vector<relational::Control>::from_host(backend_, {&control_, 1});
  const auto relation_views = Vector<relational::RelationView>::from_host(backend_, relations);
  const auto index_views = Vector<relational::IndexView>::from_host(backend_, indexes);
  const auto filter_views = Vector<relational::Table>::from_host(backend_, filters);
  loop_.control = control.data();
  loop_.relations = relation_views.view();
  loop_.indexes = index_views.view();
  loop_.duplicate_filters = filter_views.data();
  loop_.symbol_ranks = plan_.orders_symbols() ? ranks_.view(SymbolOrder::ByText).data() : nullptr;
  const bool chooses_symbols =
      std::ranges::count(tables.shapes, relational::Domain::Symbol, &relational::Shape::domain) > 0;
  loop_.choice_ranks = chooses_symbols ? ranks_.view(SymbolOrder::ByOccurrence).data() : nullptr;
  loop_.batch_budget = batch_budget;
  buffers.insert(buffers.end(), {control.data(), relation_views.data(), index_views.data(), filter_views.data(),
                                 loop_.symbol_ranks, loop_.choice_ranks});
  backend_.launch(loop_, buffers);

  control_ = control.to_host().front();
  relations = relation_views.to_host();
  indexes = index_views.to_host();
  for (std::size_t at = 0; at < relations.size(); ++at)
    catalog_.relation(tables.relations[at]).take_cursor(relations[at].cursor);
  for (std::size_t at = 0; at < indexes.size(); ++at)
    catalog_.index(tables.indexes[at]).take_cursor(indexes[at].cursor);
  return control_.convergence.receipt();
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
  lay_out_filters();
}

void Launcher::load_tables() {
  const planner::Tables& tables = plan_.tables;
  rules_ = Vector<relational::RuleEntry>::from_host(backend_, tables.rules);
  steps_ = Vector<relational::Step>::from_host(backend_, tables.steps);
  operands_ = Vector<relational::Slot>::from_host(backend_, tables.operands);
  moves_ = Vector<relational::Move>::from_host(backend_, tables.moves);
  shapes_ = Vector<relational::Shape>::from_host(backend_, tables.shapes);
  loop_.code = {.rules = rules_.data(),
                .steps = steps_.data(),
                .operands = operands_.data(),
                .moves = moves_.data(),
                .shapes = shapes_.data(),
                .rule_count = static_cast<u32>(tables.rules.size()),
                .is_basic = plan_.is_basic()};
  for (const relational::RuleEntry& rule : tables.rules) loop_.code.phases |= 1U << static_cast<u32>(rule.phase);

  agendas_ = Vector<relational::Assignment>::uninitialised(backend_, tables.rules.size() + tables.indexes.size());
  loop_.rule_agenda = agendas_.data();
  loop_.index_agenda = agendas_.data() + tables.rules.size();
  allocate_workspace();
}

void Launcher::allocate_workspace() {
  loop_.frame = {backend_.lanes(), plan_.tables.levels, plan_.tables.slots};
  const relational::Staffing staffing = backend_.staff(loop_.frame, loop_.code.is_basic);
  loop_.workers = staffing.workers;
  frames_ = Tensor<Value>::uninitialised(backend_, staffing.needs_frames ? staffing.workers : 0, loop_.frame.size());
  loop_.frames = frames_.data();
  for (BacklogStore& backlog : backlogs_)
    backlog = {Vector<relational::Task>::uninitialised(backend_, 0),
               Tensor<Value>::uninitialised(backend_, 0, std::max(loop_.frame.slots, 1U) * loop_.frame.lanes)};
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
  BufferList buffers{rules_.data(),  steps_.data(),   operands_.data(), moves_.data(),
                     shapes_.data(), agendas_.data(), frames_.data()};
  for (const BacklogStore& backlog : backlogs_)
    buffers.insert(buffers.end(), {backlog.tasks.data(), backlog.snapshots.data()});
  return buffers;
}

}  // namespace warplog::runtime
