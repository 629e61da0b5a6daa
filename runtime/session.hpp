// What stands behind a Database, and behind the relations and queries that it hands out.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/draft.hpp"
#include "runtime/call_lock.hpp"
#include "runtime/compiled_program.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/exchange/public_errors.hpp"
#include "runtime/io/format.hpp"
#include "runtime/placement.hpp"
#include "runtime/symbol_collector.hpp"
#include "warplog/database.hpp"

namespace warplog::runtime {

class Session {
 public:
  /// Hands a relation's facts to the sink.
  using Source = std::function<void(const frontend::Relation&, Dictionary&, const RowSink&)>;

  using LinkedFunctors = decltype(FunctorLibraries::linked);

  Session(const std::filesystem::path& file, const Options& options);
  Session(frontend::Text text, const Options& options, const LinkedFunctors& linked = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// A forked child leaves the session undestroyed if it cannot use it.
  template <class... Arguments>
  static std::shared_ptr<Session> make(Arguments&&... arguments) {
    return {new Session(std::forward<Arguments>(arguments)...), [](Session* session) {
              if (!session->lock_.is_abandoned() && !session->placement_.is_on_parents_gpu()) delete session;
            }};
  }
  static Database as_database(std::shared_ptr<Session> session) { return Database(std::move(session)); }

  /// Every other member must be used within this, which takes turns and keeps the engine's exception types inside.
  template <class Action>
  auto call(const Action& action) {
    const Turn turn(*this);
    try {
      collect_symbols();
      return action();
    } catch (...) {
      rethrow_as_public();
    }
  }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const CompiledProgram& compiled() const { return *compiled_; }
  [[nodiscard]] const frontend::Program& program() const { return compiled_->program; }
  [[nodiscard]] std::size_t first_added_transfer() const { return first_added_transfer_; }
  /// Throws UsageError if only the outputs were to be used.
  [[nodiscard]] const frontend::Draft& draft() const;
  /// Throws NameError.
  [[nodiscard]] RelationId find(const std::string& relation) const;
  /// Also throws UsageError for one that is not stored as the program says.
  [[nodiscard]] RelationId find_readable(const std::string& relation) const;

  /// For reading values.
  [[nodiscard]] Dictionary dictionary() { return {program().types, symbols_, records_}; }
  [[nodiscard]] const SymbolTable& symbols() const { return symbols_; }
  [[nodiscard]] const RecordTable& records() const { return records_; }
  [[nodiscard]] HostFunctions& functions() { return functions_.value(); }
  /// For making them too.
  [[nodiscard]] Dictionary open_dictionary();
  /// Keeps the symbols of the text that this call has compiled.
  [[nodiscard]] SymbolCollector::Hold hold_constants();

  /// On the device where it is to stay, as far as that is known without waiting.
  Evaluator& evaluator_so_far();
  Evaluator& evaluator();
  /// The same, or NotReadyError.
  Evaluator& current_evaluator();
  /// That of the results, if there are any.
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
  /// Lets the action make calls of its own within the present one, but none that take something away.
  void let_in(const std::function<void()>& action);

  void register_functor(const std::string& name, Functor functor);
  /// Throws ProgramError.
  void bind_functors(const frontend::FunctorSet& called);

  /// With `outputs_only`: drops all rows but the program's own facts. The device may change only to the CPU.
  void start_over(Device device, unsigned threads);
  Receipt run(const RunOptions& options);
  [[nodiscard]] u64 peak_bytes() const { return evaluator_ ? evaluator_->backend().pool().peak() : 0; }

  std::shared_ptr<DebugListener> listener;
  std::set<std::string> watched;
  Warnings load_warnings;  ///< For the next receipt.

 private:
  class Numbering;

  class Turn {
   public:
    explicit Turn(Session& session);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Session& session_;
    std::scoped_lock<CallLock> lock_;
  };

  template <class Compile>
  void start(const Compile& compile, const LinkedFunctors& linked = {});
  void collect_symbols();
  void take_program(std::shared_ptr<const CompiledProgram> compiled, std::optional<frontend::Draft> draft,
                    SymbolCollector::Hold constants);
  /// For a revision of the present draft.
  void take_revision(std::shared_ptr<const CompiledProgram> compiled, std::optional<frontend::Draft> draft);
  Evaluator::Filler filler(RelationId relation, const Source& source);
  Evaluation evaluate(EvaluationOptions settings);
  bool tell_listener(RelationId relation, u64 round, relational::TensorView<const frontend::Value> rows);

  CallLock lock_;
  bool is_busy_ = false;
  bool may_remove_ = true;
  unsigned unnamed_texts_ = 0;
  std::size_t first_added_transfer_ = 0;
  Options options_;
  Placement placement_;
  SymbolTable symbols_;
  RecordTable records_;
  std::unique_ptr<Numbering> numbering_;
  std::optional<frontend::Draft> draft_;
  std::shared_ptr<const CompiledProgram> compiled_;
  std::optional<HostFunctions> functions_;
  std::optional<SymbolCollector> collector_;
  SymbolCollector::Hold constants_;
  std::optional<Evaluator> evaluator_;  // Refers to the members above, so it must be destroyed before them.
};

}  // namespace warplog::runtime
