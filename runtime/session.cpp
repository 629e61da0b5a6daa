#include "runtime/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "relational/errors.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/exchange/rows.hpp"
#include "runtime/functor_adapter.hpp"
#include "runtime/make_receipt.hpp"
#include "runtime/rule_texts.hpp"
#include "runtime/stored_view.hpp"

namespace warplog::runtime {

Session::Session(const std::filesystem::path& file, const Options& options) : options_(options) {
  const TraceRange range("compile");
  const frontend::CompileOptions settings = compile_options(options);
  start(shortcuts_.freezes_program ? frontend::Revision{frontend::compile_file(file, settings)}
                                   : frontend::Draft::from_file(file, settings, interner_),
        {});
}

Session::Session(frontend::Text text, const Options& options, const LinkedFunctors& linked) : options_(options) {
  const TraceRange range("compile");
  const frontend::CompileOptions settings = compile_options(options);
  start(shortcuts_.freezes_program
            ? frontend::Revision{frontend::compile_text(std::move(text.text), text.name, settings)}
            : frontend::Draft::from_text(std::move(text), settings, interner_),
        linked);
}

Session::Session(frontend::Text text, const Options& options, Values values)
    : options_(options), symbols_(std::move(values.symbols)), records_(std::move(values.records)) {
  const TraceRange range("compile");
  start(frontend::Draft::from_text(std::move(text), compile_options(options), interner_), {});
  if (std::ranges::none_of(program().rules, &frontend::Rule::exposes_numbering)) return;
  // Any of them may be held as a number.
  for (Value symbol = 0; std::cmp_less(symbol, symbols_.size()); ++symbol)
    if (symbols_.contains(symbol)) symbols_.pin(symbol);
}

Session::~Session() = default;

void Session::start(frontend::Revision first, const LinkedFunctors& linked) {
  revision_ = ProgramRevision(std::move(first), options_);
  compiled().require_runnable();
  first_added_transfer_ = compiled().transfers.size();
  functions_.emplace(symbols_, records_,
                     FunctorLibraries{compiled().libraries.names, compiled().libraries.directories, linked});
  collector_.emplace(symbols_, records_, *functions_);
  constants_ = hold_constants();
  if (depends_on_symbol_order(program())) symbols_.keep_order();
  if (!shortcuts_.freezes_program) return;
  symbols_ = SymbolTable(program().symbols);
  records_ = RecordTable(program().records);
  bind_functors(frontend::called_functors(program(), shortcuts_.skips_unobserved));
}

Session::CallScope::~CallScope() {
  session_.symbols_.pin_interned(false);
  session_.interner_.take_symbols();
  const Placement& placement = session_.placement_;
  // A batch run is about to write and end, and would only wait for memory to be unmapped.
  if (placement.is_on_parents_gpu() || session_.shortcuts_.skips_updates) return;
  placement.backend().trim();
  if (placement.gpu() != nullptr && placement.gpu() != &placement.backend()) placement.gpu()->trim();
}

void Session::collect_symbols() {
  // A transaction's journal holds symbols too.
  if (!shortcuts_.freezes_program && evaluator_ && !evaluator_->keeps_journal())
    collector_.value().collect_if_due(program(), *evaluator_);
}

SymbolCollector::Hold Session::hold_constants() { return collector_.value().hold(interner_.take_symbols()); }

warplog::TensorView Session::view_of_stored(const void* data, DataType type, u64 rows, u64 columns) const {
  return runtime::view_of_stored(placement_.backend(), options_.gpu, data, type, rows, columns);
}

void Session::sync_records() {
  if (evaluator_) evaluator_->export_records();
}

Dictionary Session::open_dictionary() {
  sync_records();
  return dictionary();
}

Evaluator& Session::evaluator_so_far() {
  placement_.take_gpu_if_ready();
  if (!evaluator_)
    evaluator_.emplace(program(), symbols_, records_, functions_.value(), placement_.backend(), shortcuts_,
                       count_threads(options_.threads), shortcuts_.spills ? &placement_.host() : nullptr);
  if (&evaluator_->backend() != &placement_.backend()) evaluator_->move_to(placement_.backend());
  return *evaluator_;
}

Evaluator& Session::evaluator() {
  placement_.settle();
  return evaluator_so_far();
}

Evaluator& Session::current_evaluator() {
  if (!evaluator_ || !evaluator_->is_current())
    throw NotReadyError("there are no results until a run has converged, after the last change");
  return *evaluator_;
}

Backend& Session::settled_backend() {
  placement_.settle();
  return placement_.gpu() != nullptr ? *placement_.gpu() : placement_.backend();
}

Evaluator::Filler Session::filler(RelationId relation, const Source& source) {
  return [this, relation, &source](FactList& list) {
    Dictionary dictionary = open_dictionary();
    source(program().relations[relation], dictionary, [&](auto values, u64 count) { list.append(values, count); });
  };
}

void Session::insert(const std::string& relation, const Source& source) {
  const RelationId id = find(relation);
  evaluator().give(id, filler(id, source));
}

u64 Session::remove(const std::string& relation, const Source& source) {
  const RelationId id = find(relation);
  return withdraw(id, filler(id, source));
}

u64 Session::withdraw(RelationId relation, const Evaluator::Filler& fill) {
  if (calls_.is_nested()) throw UsageError("facts cannot be removed within atomically");
  const u64 count = evaluator().withdraw(relation, fill);
  collector_.value().note_removal(count);
  return count;
}

bool Session::retract(frontend::Text text) {
  if (text.name.empty()) text.name = "<retracted>";
  ProgramRevision next = revision_.retract(std::move(text), options_);
  bool had_all = true;
  for (RelationId id = 0; id < program().relations.size(); ++id) {
    const frontend::Relation& named = next.program().relations[id];
    if (named.fact_count == 0) continue;
    had_all &= withdraw(id, [&](FactList& list) { list.append(named.facts, named.fact_count); }) == named.fact_count;
  }
  advance_to(std::move(next));
  return had_all;
}

void Session::advance_to(ProgramRevision next) {
  // A text of facts alone is compiled without the rules, so their constants were not interned again.
  const bool has_same_rules = next.has_rules_of(revision_);
  SymbolCollector::Hold constants = has_same_rules ? constants_ : hold_constants();
  if (!has_same_rules && depends_on_symbol_order(next.program())) symbols_.keep_order();
  set_revision(std::move(next), std::move(constants));
}

void Session::set_revision(ProgramRevision revision, SymbolCollector::Hold constants) {
  evaluator_so_far().change_program(revision.program());
  functions_.value().unbind(static_cast<std::uint32_t>(revision.program().functors.size()));
  revision_ = std::move(revision);
  constants_ = std::move(constants);
}

void Session::revert_to(ProgramRevision revision, SymbolCollector::Hold constants) {
  if (revision_ == revision) return;
  ++reversions_;
  set_revision(std::move(revision), std::move(constants));
}

std::string Session::add(frontend::Text text) {
  // Rules are identified by their positions, so each text needs a name of its own.
  if (text.name.empty()) text.name = fmt::format("<added {}>", ++unnamed_texts_);
  const ProgramRevision next = revision_.add(std::move(text), options_);
  Evaluator& evaluator = this->evaluator();
  atomically([&] {
    advance_to(next);
    for (RelationId id = 0; id < program().relations.size(); ++id)
      evaluator.give(id, program().relations[id].facts, program().relations[id].fact_count);
  });
  return next.compiled().warnings;
}

void Session::atomically(const std::function<void()>& action) {
  const Evaluator::Savepoint point = evaluator_so_far().savepoint();
  const ProgramRevision revision = revision_;
  const SymbolCollector::Hold constants = constants_;
  try {
    action();
  } catch (...) {
    revert_to(revision, constants);
    evaluator_.value().take_back(point);
    throw;
  }
}

void Session::register_functor(const std::string& name, Functor functor) {
  const std::uint32_t number = revision_.find_functor(name);
  const frontend::Functor& declaration = program().functors[number];
  // Results that a checkpoint brought stand until the functor changes.
  const bool replaces = functions_.value().is_bound(number);
  functions_.value().supply(number, declaration,
                            adapt_functor(std::move(functor), declaration, [this] { return dictionary(); }));
  if (evaluator_ && replaces) evaluator_->distrust_results();
}

void Session::bind_functors(const frontend::FunctorSet& called) {
  try {
    functions_.value().bind(called, program());
  } catch (const MissingFunctor& missing) {
    refuse_errors({missing.cause()});
  }
}

void Session::start_over(Device device, unsigned threads) {
  evaluator_.reset();
  if (std::exchange(options_.device, device) != device) placement_.give_up_gpu();
  if (std::exchange(options_.threads, threads) != threads) placement_.set_threads(threads);
}

Receipt Session::run(const RunOptions& options, const std::function<void(FreshRun&)>& distribute) {
  const TraceRange range("evaluate");
  std::optional<Profiler> profiler;
  EvaluationOptions settings{.describe_plans = options.describe_plans,
                             .timeout = options.timeout,
                             .stop = options.stop,
                             .progress = options.progress,
                             .distribute = distribute};
  if (options.profile) settings.profiler = &profiler.emplace();
  if (options.max_iterations) settings.max_rounds = *options.max_iterations;
  if (options.tuning != nullptr) settings.tuning = *options.tuning;
  const Dictionary values = dictionary();
  debug_events.attach(settings, program(), values, options_.gpu);
  bind_functors(frontend::called_functors(program(), shortcuts_.skips_unobserved));
  if (options.memory_limit) placement_.set_memory_limit(*options.memory_limit);

  // Where a rule turns a symbol into its number, the collector cannot see that use, so new symbols are never freed.
  symbols_.pin_interned(std::ranges::any_of(program().rules, &frontend::Rule::exposes_numbering));
  Evaluator& evaluator = this->evaluator();
  settings.gpu = placement_.gpu_source();
  if (profiler) profiler->timer().end_placing();
  const Evaluation evaluation = evaluator.run(settings);
  if (evaluator.keeps_journal() && evaluator.is_current()) note_run_in_transaction();
  const bool is_on_gpu = evaluation.has_used_gpu || &evaluator.backend() == placement_.gpu();
  Receipt receipt = make_receipt(evaluation, is_on_gpu ? Device::Gpu : Device::Cpu, program());
  if (const auto& flipping = evaluation.flipping) {
    const frontend::Relation& relation = program().relations[flipping->first];
    const std::string row = to_string(Record{make_rows({flipping->second, 1, 1}, relation.columns, dictionary())[0]});
    receipt.message += fmt::format(", and {}({}) flips", relation.name, row.substr(1, row.size() - 2));
  }
  if (profiler)
    add_rule_texts(receipt.profile.emplace(std::move(*profiler).finish()), program(), revision_.written_rules());
  receipt.warnings.insert(receipt.warnings.begin(), load_warnings.begin(), load_warnings.end());
  load_warnings.clear();
  if (auto note = placement_.take_note()) receipt.warnings.push_back(std::move(*note));
  std::ranges::move(functions_.value().take_warnings(), std::back_inserter(receipt.warnings));
  return receipt;
}

}  // namespace warplog::runtime
