#include "runtime/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "frontend/wording.hpp"
#include "relational/errors.hpp"
#include "runtime/exchange/rows.hpp"
#include "runtime/exchange/tensors.hpp"
#include "runtime/exchange/values.hpp"
#include "runtime/rule_texts.hpp"

namespace warplog::runtime {
namespace {

template <class Named>
std::uint32_t find_by_name(const std::vector<Named>& all, const std::string& name, std::string_view noun) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return static_cast<std::uint32_t>(found - all.begin());
  std::vector<std::string_view> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  std::string message = fmt::format("there is no {} {}", noun, frontend::quote(name));
  for (const std::string& note : frontend::suggest(name, names)) message += "; " + note;
  throw NameError(message);
}

Receipt make_receipt(const Evaluation& evaluation, Device device, const frontend::Program& program) {
  Receipt receipt{
      .status = evaluation.status,
      .message = evaluation.message,
      .device = device,
      .iterations = evaluation.rounds,
      .launches = evaluation.launches,
      .peak_bytes = evaluation.peak_bytes,
  };
  for (const StratumReport& report : evaluation.strata) {
    Receipt::Stratum stratum{
        .updated = report.updated, .rounds = report.rounds, .launches = report.launches, .plan = report.plan};
    for (const RelationId id : report.relations) stratum.relations.push_back(program.relations[id].name);
    receipt.strata.push_back(std::move(stratum));
  }
  return receipt;
}

}  // namespace

class Session::Numbering final : public frontend::Constants {
 public:
  explicit Numbering(Session& session) : session_(session) {}

  frontend::Value symbol(std::string_view text) override { return met.emplace_back(session_.symbols_.intern(text)); }
  [[nodiscard]] std::string_view text(frontend::Value symbol) const override { return session_.symbols_.text(symbol); }
  frontend::Value record(std::span<const frontend::Value> fields) override {
    if (session_.evaluator_) session_.evaluator_->export_records();
    return session_.records_.intern(fields);
  }

  std::vector<frontend::Value> met;  ///< The symbols, in the present call.

 private:
  Session& session_;
};

Session::Turn::Turn(Session& session) : session_(session), lock_(session.lock_) {
  if (session.placement_.is_on_parents_gpu())
    throw DeviceUnavailableError("this process was forked, and the database is on its parent's GPU");
  if (std::exchange(session.is_busy_, true))
    throw UsageError("a functor or a listener cannot use the database that calls it");
}

Session::Turn::~Turn() {
  session_.is_busy_ = false;
  session_.symbols_.pin_interned(false);
  session_.numbering_->met = std::vector<frontend::Value>();
  if (!session_.placement_.is_on_parents_gpu()) session_.placement_.backend().trim();
}

void Session::collect_symbols() {
  if (draft_ && evaluator_) collector_.value().collect_if_due(program(), *evaluator_);
}

SymbolCollector::Hold Session::hold_constants() { return collector_.value().hold(std::exchange(numbering_->met, {})); }

warplog::TensorView Session::view_of_stored(const void* data, DataType type, u64 rows, u64 columns) const {
  const bool is_on_gpu = placement_.device() == Device::Gpu;
  warplog::TensorView view = view_of(data, is_on_gpu ? Location::Device : Location::Host, type, rows, columns);
  if (is_on_gpu) view.gpu = options_.gpu;
  return view;
}

void Session::let_in(const std::function<void()>& action) {
  is_busy_ = false;
  const bool might_remove = std::exchange(may_remove_, false);
  try {
    action();
  } catch (...) {
    may_remove_ = might_remove;
    throw;
  }
  may_remove_ = might_remove;
}

template <class Compile>
void Session::start(const Compile& compile, const LinkedFunctors& linked) {
  const TraceRange range("compile");
  frontend::Revision first = compile(compile_options(options_));
  compiled_ = std::make_shared<CompiledProgram>(std::move(first.compilation), options_);
  compiled_->require_runnable();
  first_added_transfer_ = compiled_->transfers.size();
  draft_ = std::move(first.draft);
  functions_.emplace(symbols_, records_,
                     FunctorLibraries{compiled_->libraries.names, compiled_->libraries.directories, linked});
  collector_.emplace(symbols_, records_, *functions_);
  constants_ = hold_constants();
  if (depends_on_symbol_order(program())) symbols_.keep_order();
  if (draft_) return;
  symbols_ = SymbolTable(program().symbols);
  records_ = RecordTable(program().records);
  bind_functors(frontend::called_functors(program(), true));
}

Session::Session(const std::filesystem::path& file, const Options& options)
    : options_(options), placement_(options), numbering_(std::make_unique<Numbering>(*this)) {
  start([&](const frontend::CompileOptions& settings) {
    return options.outputs_only ? frontend::Revision{frontend::compile_file(file, settings)}
                                : frontend::Draft::from_file(file, settings, *numbering_);
  });
}

Session::Session(frontend::Text text, const Options& options, const LinkedFunctors& linked)
    : options_(options), placement_(options), numbering_(std::make_unique<Numbering>(*this)) {
  start(
      [&](const frontend::CompileOptions& settings) {
        return options.outputs_only
                   ? frontend::Revision{frontend::compile_text(std::move(text.text), text.name, settings)}
                   : frontend::Draft::from_text(std::move(text), settings, *numbering_);
      },
      linked);
}

Session::~Session() = default;

const frontend::Draft& Session::draft() const {
  if (!draft_)
    throw UsageError("the database was made with outputs_only, so it can only be loaded, run and written out");
  return *draft_;
}

RelationId Session::find(const std::string& relation) const {
  return find_by_name(program().relations, relation, "relation");
}

RelationId Session::find_readable(const std::string& relation) const {
  static_cast<void>(draft());
  const RelationId id = find(relation);
  if (program().relations[id].is_inlined)
    throw UsageError(relation + " has an inline rule that means something only where it is used; ask a query instead");
  return id;
}

Dictionary Session::open_dictionary() {
  if (evaluator_) evaluator_->export_records();
  return dictionary();
}

Evaluator& Session::evaluator_so_far() {
  placement_.take_gpu_if_ready();
  if (!evaluator_)
    evaluator_.emplace(program(), symbols_, records_, functions_.value(), placement_.backend(), options_.outputs_only);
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
  return (evaluator_ && evaluator_->is_current() ? *evaluator_ : evaluator()).backend();
}

Evaluator::Filler Session::filler(RelationId relation, const Source& source) {
  return [this, relation, &source](Relation& list) {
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
  if (!may_remove_) throw UsageError("facts cannot be removed within atomically");
  const u64 count = evaluator().withdraw(relation, fill);
  collector_.value().note_removal(count);
  return count;
}

bool Session::retract(frontend::Text text) {
  if (text.name.empty()) text.name = "<retracted>";
  frontend::Revision revision = draft().retract(std::move(text));
  const auto compiled =
      std::make_shared<CompiledProgram>(std::move(revision.compilation), options_, compiled_->transfers.size());
  bool had_all = true;
  for (RelationId id = 0; id < program().relations.size(); ++id) {
    const frontend::Relation& named = compiled->program.relations[id];
    if (named.fact_count == 0) continue;
    had_all &= withdraw(id, [&](Relation& list) { list.append(named.facts, named.fact_count); }) == named.fact_count;
  }
  take_revision(compiled, std::move(revision.draft));
  return had_all;
}

void Session::take_revision(std::shared_ptr<const CompiledProgram> compiled, std::optional<frontend::Draft> draft) {
  // Facts alone are compiled without the rules.
  SymbolCollector::Hold constants = draft == draft_ ? constants_ : hold_constants();
  if (draft != draft_ && depends_on_symbol_order(compiled->program)) symbols_.keep_order();
  take_program(std::move(compiled), std::move(draft), std::move(constants));
}

void Session::take_program(std::shared_ptr<const CompiledProgram> compiled, std::optional<frontend::Draft> draft,
                           SymbolCollector::Hold constants) {
  evaluator_so_far().change_program(compiled->program);
  functions_.value().unbind(static_cast<std::uint32_t>(compiled->program.functors.size()));
  compiled_ = std::move(compiled);
  draft_ = std::move(draft);
  constants_ = std::move(constants);
}

std::string Session::add(frontend::Text text) {
  // A rule is known by its place.
  if (text.name.empty()) text.name = fmt::format("<added {}>", ++unnamed_texts_);
  frontend::Revision revision = draft().add(std::move(text));
  auto compiled =
      std::make_shared<CompiledProgram>(std::move(revision.compilation), options_, compiled_->transfers.size());
  compiled->require_runnable();
  Evaluator& evaluator = this->evaluator();
  atomically([&] {
    take_revision(compiled, std::move(revision.draft));
    for (RelationId id = 0; id < program().relations.size(); ++id)
      evaluator.give(id, program().relations[id].facts, program().relations[id].fact_count);
  });
  return compiled->warnings;
}

void Session::atomically(const std::function<void()>& action) {
  const std::vector<u64> counts = evaluator_so_far().given_counts();
  const std::shared_ptr<const CompiledProgram> compiled = compiled_;
  const std::optional<frontend::Draft> draft = draft_;
  const SymbolCollector::Hold constants = constants_;
  try {
    action();
  } catch (...) {
    if (compiled_ != compiled) take_program(compiled, draft, constants);
    evaluator_.value().take_back(counts);
    throw;
  }
}

void Session::register_functor(const std::string& name, Functor functor) {
  const std::uint32_t number = find_by_name(program().functors, name, "functor");
  const frontend::Functor& declaration = program().functors[number];
  functions_.value().supply(number, declaration, [this, declaration, functor = std::move(functor)](auto arguments) {
    Dictionary values = dictionary();
    Row row;
    for (std::size_t at = 0; at < arguments.size(); ++at)
      row.push_back(decode(arguments[at], declaration.parameters[at], values));
    const Row result{functor(row)};
    try {
      std::vector<frontend::Value> encoded;
      encode(result, std::array{frontend::Column{"its result", declaration.result.kind, declaration.result.type}},
             values, encoded);
      return encoded.front();
    } catch (const InputError& cause) {
      throw InputError(fmt::format("the functor {}: {}", declaration.name, cause.what()));
    }
  });
  if (evaluator_) evaluator_->forget_results();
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

Receipt Session::run(const RunOptions& options) {
  const TraceRange range("evaluate");
  std::optional<Profiler> profiler;
  EvaluationOptions settings{.describe_plans = options.describe_plans,
                             .timeout = options.timeout,
                             .stop = options.stop,
                             .progress = options.progress};
  if (options.profile) settings.profiler = &profiler.emplace();
  if (options.max_iterations) settings.max_rounds = *options.max_iterations;
  if (options.tuning != nullptr) settings.tuning = *options.tuning;
  if (listener) {
    for (RelationId id = 0; id < program().relations.size(); ++id)
      if (watched.contains(program().relations[id].name)) settings.watched.insert(id);
    settings.watcher = std::bind_front(&Session::tell_listener, this);
  }
  bind_functors(frontend::called_functors(program(), options_.outputs_only));
  if (options.memory_limit) placement_.set_memory_limit(*options.memory_limit);

  // A symbol that a rule makes may live on as a mere number.
  symbols_.pin_interned(std::ranges::any_of(program().rules, &frontend::Rule::exposes_numbering));
  const Evaluation evaluation = evaluate(settings);
  Receipt receipt = make_receipt(evaluation, placement_.device(), program());
  if (profiler)
    add_rule_texts(receipt.profile.emplace(std::move(*profiler).finish()), program(),
                   draft_ ? draft_->rules() : compiled_->written_rules);
  receipt.warnings = std::exchange(load_warnings, {});
  if (auto note = placement_.take_note()) receipt.warnings.push_back(std::move(*note));
  std::ranges::move(functions_.value().take_warnings(), std::back_inserter(receipt.warnings));
  return receipt;
}

/// While the GPU is opening, the CPU may have a try. If the GPU comes first, it starts over.
Evaluation Session::evaluate(EvaluationOptions settings) {
  Evaluator& evaluator = this->evaluator();
  if (settings.profiler != nullptr) settings.profiler->start_over();
  const std::stop_token gpu_opened = placement_.gpu_opened();
  if (!gpu_opened.stop_possible()) return evaluator.run(settings);

  std::stop_source either;
  const std::stop_token cancelled = std::exchange(settings.stop, either.get_token());
  const std::stop_callback on_cancel(cancelled, [&] { either.request_stop(); });
  const std::stop_callback on_gpu(gpu_opened, [&] { either.request_stop(); });
  const auto start = std::chrono::steady_clock::now();
  Evaluation attempt = evaluator.run(settings);
  if (attempt.status != Status::Cancelled || cancelled.stop_requested()) return attempt;
  settings.stop = cancelled;
  if (settings.timeout) *settings.timeout -= std::chrono::steady_clock::now() - start;
  return evaluate(settings);
}

bool Session::tell_listener(RelationId relation, u64 round, relational::TensorView<const frontend::Value> rows) {
  const frontend::Relation& declared = program().relations[relation];
  const DataType type = data_type_of(describe(declared.columns, dictionary())).value_or(DataType::Int64);
  Backend& backend = placement_.backend();
  DebugEvent event{declared.name, round, view_of_stored(rows.data(), type, rows.rows(), rows.columns()), [&] {
                     std::vector<frontend::Value> values(rows.rows() * rows.columns());
                     backend.download(values.data(), rows.data(), rows.bytes());
                     return make_rows({std::move(values), rows.rows(), rows.rows()}, declared.columns, dictionary());
                   }};
  event.snapshot = [&] {
    const std::shared_ptr<void> memory = backend.allocate_detached(rows.bytes());
    if (rows.bytes() > 0) backend.copy(memory.get(), rows.data(), rows.bytes());
    backend.finish();
    return warplog::Tensor{view_of_stored(memory.get(), type, rows.rows(), rows.columns()), memory};
  };
  event.tensor.stream = backend.stream();
  return listener->on_rows(event);
}

}  // namespace warplog::runtime
