#include "runtime/evaluation/execution/launcher.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/evaluation/execution/chain_linker.hpp"
#include "runtime/evaluation/observation/step_tallies.hpp"

namespace warplog::runtime {
namespace {

using relational::KernelVariant;
using relational::Repetition;

constexpr u64 kJournalRoom = 4096;

}  // namespace

/// What the steps of a plan refer to, in the order of its tables.
struct Launcher::Views {
  std::vector<relational::RelationView> relations;
  std::vector<relational::IndexView> indexes;
  std::vector<relational::Table> filters;
  std::vector<relational::DenseBlock> dense_blocks;
};

Launcher::Launcher(Catalog& catalog, const SymbolTable& symbols, Observer& observer, planner::Plan plan,
                   Repetition repetition, relational::ConvergenceControl convergence, bool keeps_journal)
    : catalog_(catalog),
      symbols_(symbols),
      observer_(observer),
      plan_(std::move(plan)),
      control_{.convergence = convergence},
      keeps_journal_(keeps_journal) {
  const ActivityScope scope = observer.spend_on(Activity::Growing);
  loop_.repetition = repetition;
  loop_.reports_progress = observer.reports_progress();
  loop_.most_contest_passes = catalog.storage().tuning.contest_passes;
  loop_.long_move_words = catalog.storage().tuning.long_move_words;
  loop_.slice = catalog.storage().tuning.slice;
  // Every plan of a loop has the same rules, and so the same tiers.
  tier_ends_ = Tensor<u64>::zeros(catalog.backend(), plan_.tables.own_relations, plan_.tables.last_tier);
  load_tables();
  lay_out_filters();
  start_recording();
}

relational::Receipt Launcher::launch(LaunchLimits limits, LaunchBuffers& reused, MailServer& mail) {
  const ActivityScope growing = observer_.spend_on(Activity::Growing);
  Backend& backend = catalog_.backend();
  purge_logs();
  if (control_.convergence.spoiled()) restart_round();
  control_.convergence.rearm();
  control_.stalled = control_.posts = 0;
  control_.deadline = 0;
  control_.laps = {};
  catalog_.import_records();
  loop_.symbol_ranks = plan_.orders_symbols() ? catalog_.ranks().keys(SymbolOrder::ByText).view(backend) : nullptr;
  loop_.choice_ranks =
      plan_.chooses_symbols() ? catalog_.ranks().keys(SymbolOrder::ByOccurrence).view(backend) : nullptr;

  BufferList buffers{code_.address(), tier_ends_.data(), journal_.data()};
  Views views = make_views(buffers);
  mail.prepare(views.relations);
  const LinkedChains linked = link_chains(plan_, catalog_, filters_);
  loop_.variant = linked.chains.size() == plan_.pipelines.size() ? KernelVariant::Chains
                  : plan_.is_basic()                             ? KernelVariant::Basic
                                                                 : KernelVariant::Full;
  reused.attach(loop_, control_, buffers);
  loop_.batch_budget = limits.batches;
  const u64 most_time = backend.launch_time_limit();
  loop_.time_limit =
      limits.nanoseconds != 0 && (most_time == 0 || limits.nanoseconds < most_time) ? limits.nanoseconds : most_time;
  loop_.mailbox = mail.open();

  // Or the launch would seem to take as long as the growth that it waits for.
  if (recorder_) backend.finish();
  const ActivityScope launching = observer_.spend_on(Activity::Launching);
  const auto start = std::chrono::steady_clock::now();
  UploadBatch& state = reused.state;
  state.clear();
  const auto control = state.add<relational::Control>({&control_, 1});
  const auto relations = state.add(views.relations);
  const auto indexes = state.add(views.indexes);
  const auto filters = state.add(views.filters);
  const auto dense_blocks = state.add(views.dense_blocks);
  const auto chains = state.add(linked.chains);
  const auto chain_of_step = state.add(linked.of_step);
  const auto mailed = state.add(mail.mailed());
  std::optional<StepTallies> tallies;
  if (recorder_ || counting_) tallies.emplace(state, plan_, loop_.workers);
  state.send(backend);
  loop_.tallies = tallies ? tallies->view(state) : relational::TensorView<relational::StepCounters>{};
  loop_.control = state.view(control).data();
  loop_.relations = state.view(relations);
  loop_.indexes = state.view(indexes);
  loop_.duplicate_filters = state.view(filters).data();
  loop_.dense_blocks = state.view(dense_blocks);
  loop_.chains = state.view(chains).data();
  loop_.chain_of_step = linked.chains.empty() ? nullptr : state.view(chain_of_step).data();
  loop_.mailed = state.view(mailed);
  buffers.insert(buffers.end(), {state.address(), loop_.symbol_ranks, loop_.choice_ranks});
  backend.launch(loop_, buffers, [&] { mail.serve(); });

  state.fetch();
  control_ = state.read(control, 0);
  for (std::size_t at = 0; at < relations.count; ++at)
    catalog_.relation(plan_.tables.relations[at]).take_cursor(state.read(relations, at).cursor);
  for (std::size_t at = 0; at < indexes.count; ++at)
    catalog_.index(plan_.tables.indexes[at]).take_cursor(state.read(indexes, at).cursor);
  mail.close();
  read_journal(views.relations);
  if (tallies && counting_) tallies->add_to(counting_->totals, state);
  if (tallies && recorder_) {
    std::vector<relational::StepCounters> totals(plan_.tables.steps.size());
    tallies->add_to(totals, state);
    recorder_->record(totals, control_, std::chrono::steady_clock::now() - start);
  }
  return control_.convergence.receipt();
}

/// From their starts, by a scan or for a new index.
std::vector<RelationId> Launcher::logs_to_read() const {
  const planner::Tables& tables = plan_.tables;
  std::vector<RelationId> logs;
  for (const relational::Step& step : tables.steps)
    if (step.kind == relational::StepKind::Scan && step.target != relational::kNoRelation &&
        step.version != relational::Version::Delta)
      logs.push_back(tables.relations[step.target]);
  for (const planner::IndexKey& key : tables.indexes)
    if (!catalog_.has_index(key) || catalog_.index(key).rows() == 0) logs.push_back(key.relation);
  return logs;
}

bool Launcher::has_indexes_to_build() const {
  constexpr u64 kManyRows = 4096;
  return std::ranges::any_of(plan_.tables.indexes, [&](const planner::IndexKey& key) {
    const u64 held = catalog_.has_index(key) ? catalog_.index(key).rows() : 0;
    return !catalog_.is_growing(key.relation) && catalog_.rows(key.relation) > held + kManyRows;
  });
}

/// Rows move when a log is purged, so a round that is under way starts again.
void Launcher::purge_logs() {
  for (const RelationId id : logs_to_read()) catalog_.purged(id);
  u64 purged = 0;
  for (const RelationId id : plan_.tables.relations) purged += catalog_.relation(id).cursor().purged;
  if (std::exchange(purged_, purged) != purged && control_.phase_begun) restart_round();
}

Launcher::Views Launcher::make_views(BufferList& buffers) {
  const planner::Tables& tables = plan_.tables;
  Views views;
  std::map<RelationId, u32> places;
  control_.derived_rows = 0;
  for (const RelationId id : tables.relations) {
    places[id] = static_cast<u32>(views.relations.size());
    const StoredRelation& relation = catalog_.relation(id);
    relational::RelationView& view = views.relations.emplace_back(relation.view());
    relation.list_buffers(buffers);
    if (!catalog_.is_growing(id)) continue;
    view.is_watched = observer_.is_watched(id);
    control_.derived_rows += relation.size();
    if (const auto limit = catalog_.schema()[id].size_limit) {
      view.size_limit = *limit;
      loop_.has_size_limits = loop_.repetition == Repetition::Fixpoint;
    }
  }
  for (const planner::IndexKey& key : tables.indexes) {
    Index& index = catalog_.index(key);
    index.prepare(catalog_.is_growing(key.relation), loop_.symbol_ranks);
    views.indexes.push_back(index.view(places[key.relation]));
    if (tables.contests.contains(key)) views.indexes.back().contest = tables.contests.at(key);
    index.list_buffers(buffers);
  }
  for (const KeyTable& filter : filters_) {
    views.filters.push_back(filter.view({}));
    filter.list_buffers(buffers);
  }
  views.dense_blocks = dense_blocks_.prepare(plan_, views.relations, views.indexes, catalog_.storage(), buffers);
  return views;
}

void Launcher::start_recording() {
  if (Profiler* const profiler = observer_.profiler()) recorder_.emplace(*profiler, catalog_.schema(), symbols_, plan_);
}

void Launcher::read_journal(std::span<relational::RelationView> before) {
  std::vector<relational::JournalEntry> entries(std::exchange(control_.journal_size, 0));
  if (!entries.empty()) catalog_.backend().download(entries.data(), journal_.data(), std::span(entries).size_bytes());
  const u64 first_round =
      loop_.repetition == Repetition::Fixpoint ? control_.convergence.receipt().rounds - control_.rounds_moved + 1 : 0;
  for (const auto& [place, round, end] : entries) {
    const RelationId id = plan_.tables.relations[place];
    if (catalog_.is_updatable()) catalog_.derived(id).note_round({catalog_.next_round + round, end});
    const u64 rows = end - std::exchange(before[place].cursor.end, end);
    if (recorder_) observer_.profiler()->note_delta(id, {first_round + round, rows});
  }
  catalog_.next_round += std::exchange(control_.rounds_moved, 0);
}

const planner::Rule* Launcher::feeding_rule() const {
  if (control_.feeding_step >= plan_.tables.steps.size()) return nullptr;
  const auto& rules = plan_.tables.rules;
  const auto after = std::ranges::upper_bound(rules, control_.feeding_step, {}, &relational::RuleEntry::first_step);
  return plan_.pipelines[after - rules.begin() - 1].variant.rule;
}

void Launcher::start_counting() {
  counting_ = {control_.convergence.receipt().total_rounds,
               std::vector<relational::StepCounters>(plan_.tables.steps.size())};
}

void Launcher::report_counts(planner::Feedback& feedback) {
  const Counting counted = std::exchange(counting_, std::nullopt).value();
  // Only the first and the last round are counted in part, so they matter less the more there are.
  const u64 rounds = control_.convergence.receipt().total_rounds - counted.first_round;
  const u64 lanes = loop_.frame.lanes;
  const u64 in_flight = std::max(lanes * loop_.workers / (1 + rounds * rounds), lanes);
  for (std::size_t rule = 0; rule < plan_.pipelines.size(); ++rule)
    feedback.learn(plan_.pipelines[rule], count_rows(plan_, rule, counted.totals), in_flight, catalog_,
                   catalog_.storage().tuning);
}

bool Launcher::change_plan(planner::Plan plan) {
  const bool same_steps = plan.tables == plan_.tables;
  if (!same_steps) counting_.reset();
  for (const planner::IndexKey& key : plan_.tables.indexes)
    if (catalog_.is_growing(key.relation) && std::ranges::count(plan.tables.indexes, key) == 0)
      catalog_.drop_index(key);
  plan_ = std::move(plan);
  start_recording();
  if (same_steps) {
    lay_out_filters();
  } else {
    control_.feeding_step = relational::Control{}.feeding_step;
    load_tables();
    restart_round();
  }
  return !same_steps;
}

void Launcher::bound_memos() {
  constexpr u32 kSplit = 8;
  constexpr u32 kMostParts = 1 << 21;
  if (control_.has_all_rows) return;
  std::vector<Memo*> memos;
  u64 requests = 0;
  std::size_t arity = 0;
  u64 largest = 0;
  for (const RelationId id : plan_.tables.relations) {
    const planner::Responder* const responder = catalog_.schema()[id].responder.get();
    if (responder == nullptr) largest = std::max(largest, catalog_.peek(id).rows_so_far());
    // What autoinc and lattices answer depends on what they have answered before.
    if (responder == nullptr || std::holds_alternative<planner::Numbering>(*responder) ||
        std::holds_alternative<planner::LatticeJoin>(*responder))
      continue;
    // An update follows its answers.
    if (catalog_.cost_if_settled(id)) continue;
    requests = std::max(requests, memos.emplace_back(&catalog_.memo(id))->size());
    arity = std::max(arity, catalog_.schema()[id].columns.size());
  }
  const planner::Tuning& tuning = catalog_.storage().tuning;
  // A memo may grow eightfold before it is next looked at, and a request takes an answer and room in a set.
  const u64 affordable = catalog_.backend().pool().available() / (8 * sizeof(Value) * (arity + 6));
  const u64 limit = tuning.trusts_estimates() ? std::max(std::min(tuning.requests_to_keep, affordable), 2 * largest)
                                              : tuning.requests_to_keep;
  const bool is_between_parts = control_.part > 0 && !control_.phase_begun && !control_.only_askers;
  const bool splits = !is_between_parts && requests > limit && control_.phase == relational::Phase::Derive &&
                      control_.scanned_rows > 1 && control_.parts < std::min<u64>(largest, kMostParts);
  if (!splits && !is_between_parts) return;
  for (Memo* memo : memos)
    if (memo->size() > limit / 4) memo->forget();
  if (!splits) {
    // The filters of a fold have seen the numbers of requests, which are now used again.
    filters_.clear();
    return lay_out_filters();
  }
  control_.parts *= kSplit;
  restart_round();
}

void Launcher::follow_catalog() {
  filters_.clear();
  tier_ends_ = tier_ends_.copy_to(catalog_.backend(), tier_ends_.rows(), tier_ends_.rows());
  journal_ = {};
  load_tables();
  restart_round();
}

/// What the filters have seen may not have reached a relation, so they forget it.
void Launcher::restart_round() {
  control_.convergence.rearm();
  filters_.clear();
  // Its rules have run to their end.
  if (control_.has_all_rows) return lay_out_filters();
  control_.phase_begun = control_.only_askers = control_.folding = false;
  control_.unanswered = control_.part = 0;
  for (const RelationId id : plan_.tables.relations) {
    StoredRelation& relation = catalog_.relation(id);
    const u64 rows = relation.rows_so_far();
    relation.restart_round();
    // Without a set, rows that are derived again would stand twice. Those of an earlier tier are not derived again.
    if (relation.set().kind() == relational::TableKind::None && catalog_.is_growing(id) && control_.tier == 0)
      relation.forget_round();
    if (recorder_) recorder_->take_back(id, rows - relation.rows_so_far());
  }
  lay_out_filters();
}

void Launcher::load_tables() {
  const planner::Tables& tables = plan_.tables;
  Backend& backend = catalog_.backend();
  dense_blocks_.clear();
  code_.clear();
  const auto rules = code_.add(tables.rules);
  const auto steps = code_.add(tables.steps);
  const auto operands = code_.add(tables.operands);
  const auto moves = code_.add(tables.moves);
  const auto shapes = code_.add(tables.shapes);
  const auto agendas = code_.add_blank<relational::Assignment>(tables.rules.size() + tables.indexes.size());
  code_.send(backend);
  loop_.code = {.rules = code_.view(rules).data(),
                .steps = code_.view(steps).data(),
                .operands = code_.view(operands).data(),
                .moves = code_.view(moves).data(),
                .shapes = code_.view(shapes).data(),
                .rule_count = static_cast<u32>(tables.rules.size())};
  for (const relational::RuleEntry& rule : tables.rules) loop_.code.phases |= 1U << static_cast<u32>(rule.phase);
  loop_.rule_agenda = code_.view(agendas).data();
  loop_.index_agenda = loop_.rule_agenda + tables.rules.size();
  loop_.indexes_grow = loop_.orderings_grow = false;
  for (const planner::IndexKey& key : tables.indexes)
    (key.holding == planner::Holding::OrderedRun ? loop_.orderings_grow : loop_.indexes_grow) |=
        catalog_.is_growing(key.relation);
  // Unless some grow, they are extended before the loop or never.
  loop_.prompt_indexes = loop_.indexes_grow && catalog_.storage().tuning.late_indexes ? tables.prompt_indexes : ~0U;
  loop_.frame = {backend.lanes(), tables.levels, tables.slots};
  loop_.signals = &backend.signals();
  loop_.has_copies = tables.has_copies;
  loop_.tier_ends = tier_ends_.view();
  if (keeps_journal_ && journal_.rows() < kJournalRoom + tables.relations.size())
    journal_ = Vector<relational::JournalEntry>::uninitialised(backend, kJournalRoom + tables.relations.size());
  loop_.journal = journal_.view();
  for (const relational::Step& step : tables.steps)
    if (step.kind == relational::StepKind::Probe && !step.in_index)
      catalog_.relation(tables.relations[step.target]).require_set();
}

/// A filter keeps what it has seen unless it should now be a bitmap, or much larger.
void Launcher::lay_out_filters() {
  constexpr planner::TableUse kUse = planner::TableUse::Filter;
  constexpr double kMostKeys = 1e12;
  const StorageContext& storage = catalog_.storage();
  filters_.resize(plan_.filters.size());
  if (filters_.empty()) return;
  // Estimates may be far too high, so the filters' memory is capped by the numbers of workers and of rows.
  constexpr u64 kBytesPerWorker = u64{32} << 20;
  u64 earned = kBytesPerWorker * storage.workers;
  for (const RelationId id : plan_.tables.relations) earned += storage.tuning.filter_bytes_per_row * catalog_.rows(id);
  const u64 room = std::min(storage.spare_bytes(), earned) / filters_.size();
  for (std::size_t at = 0; at < filters_.size(); ++at) {
    const planner::DuplicateFilter& filter = plan_.filters[at];
    // Plans are made again after four times the work.
    const double keys = filter.keys * (loop_.repetition == relational::Repetition::Fixpoint ? 4 : 1);
    planner::TableLayout layout =
        planner::lay_out_table(planner::lay_out_rows(filter.ranges).columns, kUse,
                               static_cast<u64>(std::min(keys, kMostKeys)), room, storage.tuning);
    const planner::TableLayout& present = filters_[at].layout();
    const bool serves = present.kind == relational::TableKind::Bitmap ||
                        (layout.kind != relational::TableKind::Bitmap && 4 * present.places > layout.places);
    if (present.places > 0 && serves) continue;
    filters_[at] = {};
    filters_[at] = {catalog_.backend(), std::move(layout), kUse};
  }
}

}  // namespace warplog::runtime
