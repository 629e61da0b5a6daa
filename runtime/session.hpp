// What stands behind a Database, and behind the relations and queries that it hands out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/call_serializer.hpp"
#include "runtime/constant_interner.hpp"
#include "runtime/debug_events.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/evaluation/shortcuts.hpp"
#include "runtime/exchange/public_errors.hpp"
#include "runtime/io/format.hpp"
#include "runtime/placement.hpp"
#include "runtime/program_revision.hpp"
#include "runtime/symbol_collector.hpp"
#include "warplog/database.hpp"

namespace warplog::runtime {

/// Owns a database's parts, and keeps its program, its symbols and its evaluator consistent with each other.
class Session {
 public:
  /// Hands a relation's facts to the sink.
  using Source = std::function<void(const frontend::Relation&, Dictionary&, const RowSink&)>;

  using LinkedFunctors = decltype(FunctorLibraries::linked);

  Session(const std::filesystem::path& file, const Options& options);
  Session(frontend::Text text, const Options& options, const LinkedFunctors& linked = {});
  /// The numbers that stored rows give their symbols and records.
  struct Values {
    SymbolTable symbols;
    RecordTable records;
  };
  Session(frontend::Text text, const Options& options, Values values);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// A forked child leaves the session undestroyed if it cannot use it.
  template <class... Arguments>
  static std::shared_ptr<Session> make(Arguments&&... arguments) {
    return {new Session(std::forward<Arguments>(arguments)...), [](Session* session) {
              if (!session->calls_.is_abandoned() && !session->placement_.is_on_parents_gpu()) delete session;
            }};
  }
  static Database as_database(std::shared_ptr<Session> session) { return Database(std::move(session)); }

  static Session& of(const Database& database) { return *database.session_; }

  /// Every other member must be used within this, which serialises calls and turns exceptions into public ones.
  template <class Action>
  auto call(const Action& action) {
    const CallScope scope(*this);
    try {
      collect_symbols();
      return action();
    } catch (...) {
      rethrow_as_public();
    }
  }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Shortcuts& shortcuts() const { return shortcuts_; }
  /// For a caller that must do without some. A change holds for evaluators that are made from then on.
  [[nodiscard]] Shortcuts& shortcuts() { return shortcuts_; }

  /// Of the present revision.
  [[nodiscard]] const CompiledProgram& compiled() const { return revision_.compiled(); }
  [[nodiscard]] const frontend::Program& program() const { return revision_.program(); }
  [[nodiscard]] const frontend::Draft& draft() const { return revision_.draft(); }
  [[nodiscard]] RelationId find(const std::string& relation) const { return revision_.find_relation(relation); }
  [[nodiscard]] RelationId find_readable(const std::string& name) const { return revision_.find_readable(name); }
  [[nodiscard]] std::size_t first_added_transfer() const { return first_added_transfer_; }

  /// For reading values.
  [[nodiscard]] Dictionary dictionary() { return {program().types, symbols_, records_}; }
  [[nodiscard]] const SymbolTable& symbols() const { return symbols_; }
  [[nodiscard]] const RecordTable& records() const { return records_; }
  // For a caller that numbers values as another session has. The host's records may lack those that rules have made.
  [[nodiscard]] SymbolTable& symbols() { return symbols_; }
  [[nodiscard]] RecordTable& records() { return records_; }
  [[nodiscard]] HostFunctions& functions() { return functions_.value(); }
  /// For making values too: it first fetches the records that rules have made.
  [[nodiscard]] Dictionary open_dictionary();
  /// Keeps the symbols of the text that this call has compiled.
  [[nodiscard]] SymbolCollector::Hold hold_constants();

  [[nodiscard]] Placement& placement() { return placement_; }
  /// On the device where it is to stay, as far as that is known without waiting.
  Evaluator& evaluator_so_far();
  Evaluator& evaluator();
  /// The same, or NotReadyError.
  Evaluator& current_evaluator();
  /// The GPU, if it is in use.
  Backend& settled_backend();
  /// Of values in the back end's memory, row after row.
  [[nodiscard]] warplog::TensorView view_of_stored(const void* data, DataType type, u64 rows, u64 columns) const;

  void insert(const std::string& relation, const Source& source);
  u64 remove(const std::string& relation, const Source& source);
  u64 withdraw(RelationId relation, const Evaluator::Filler& fill);
  bool retract(frontend::Text text);
  /// Returns the warnings.
  std::string add(frontend::Text text);
  /// If the action throws, the statements and facts that it has added are taken back.
  void atomically(const std::function<void()>& action);
  /// Lets the action make calls of its own within the present one, but none that remove facts.
  void allow_nested_calls(const std::function<void()>& action) { calls_.allow_nested_calls(action); }

  /// What a transaction puts back, beside the facts.
  struct TransactionStart {
    ProgramRevision revision;
    SymbolCollector::Hold constants;
    std::optional<u64> memory_limit;
    std::shared_ptr<const RunChanges> changes;  ///< Null if there were no results.
  };
  /// Keeps other threads out between calls. It needs no call itself.
  [[nodiscard]] std::unique_lock<CallLock> lock() { return calls_.hold(); }
  TransactionStart begin_transaction();
  void commit_transaction();
  void roll_back(const TransactionStart& start);
  /// How often declarations may have been taken back, so that their numbers now mean something else.
  [[nodiscard]] u64 reversions() const { return reversions_; }

  void register_functor(const std::string& name, Functor functor);
  /// Throws ProgramError.
  void bind_functors(const frontend::FunctorSet& called);

  /// With `outputs_only`: drops all rows but the program's own facts. The device may change only to the CPU.
  void start_over(Device device, unsigned threads);
  /// See EvaluationOptions::distribute.
  Receipt run(const RunOptions& options, const std::function<void(FreshRun&)>& distribute = {});
  [[nodiscard]] u64 peak_bytes() const { return evaluator_ ? evaluator_->peak_bytes() : 0; }

  DebugEvents debug_events;
  Warnings load_warnings;  ///< For the next receipt.

 private:
  /// Lasts for one call, and then drops what only that call needed.
  class CallScope {
   public:
    explicit CallScope(Session& session) : session_(session), call_(session.calls_, session.placement_) {}
    CallScope(const CallScope&) = delete;
    CallScope& operator=(const CallScope&) = delete;
    ~CallScope();

   private:
    Session& session_;
    CallSerializer::Call call_;
  };

  void start(frontend::Revision first, const LinkedFunctors& linked);
  void collect_symbols();
  void sync_records();
  /// For a revision that this call has made from the present one.
  void advance_to(ProgramRevision next);
  void set_revision(ProgramRevision revision, SymbolCollector::Hold constants);
  void revert_to(ProgramRevision revision, SymbolCollector::Hold constants);
  void note_run_in_transaction();
  Evaluator::Filler filler(RelationId relation, const Source& source);

  CallSerializer calls_;
  unsigned unnamed_texts_ = 0;
  std::size_t first_added_transfer_ = 0;
  u64 reversions_ = 0;
  Options options_;
  Shortcuts shortcuts_ = Shortcuts::all(options_.outputs_only);
  Placement placement_{options_, shortcuts_.chooses_device_by_stratum};
  SymbolTable symbols_;
  RecordTable records_;
  ConstantInterner interner_{symbols_, records_, [this] { sync_records(); }};
  ProgramRevision revision_;
  std::optional<HostFunctions> functions_;
  std::optional<SymbolCollector> collector_;
  SymbolCollector::Hold constants_;
  std::optional<Evaluator> evaluator_;  // Refers to the members above, so it must be destroyed before them.
  std::shared_ptr<const RunChanges> transaction_changes_;  ///< Of all the open transaction's runs, if it has had one.
};

}  // namespace warplog::runtime
