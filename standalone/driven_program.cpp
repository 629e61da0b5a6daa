#include "standalone/driven_program.hpp"

#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "runtime/directives.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/functions/souffle_tables.hpp"
#include "standalone/driven_relation.hpp"

namespace warplog::standalone {
namespace {

using Action = frontend::Directive::Action;
using frontend::RelationId;
using runtime::Transfer;

Options options_of(const Image& image) {
  Options options = image.options;
  options.device = device_of_environment().value_or(options.device);
  return options;
}

/// A driver may exit without deleting its program, which must not happen while the GPU opens.
class GpuAtRest {
 public:
  explicit GpuAtRest(runtime::Session& session) : session_(session) {}
  GpuAtRest(const GpuAtRest&) = delete;
  GpuAtRest& operator=(const GpuAtRest&) = delete;
  ~GpuAtRest() { session_.placement().stop_opening(); }  // NOLINT(bugprone-exception-escape): it only joins a thread.

 private:
  runtime::Session& session_;
};

class DrivenProgram final : public souffle::SouffleProgram {
 public:
  DrivenProgram(const Image& image, Profiling profiling)
      : session_(open_session(image, options_of(image))),
        profiling_(std::move(profiling)),
        threads_(image.options.threads),
        symbols_(session_->functions().souffle_symbols(), mutex_),
        records_(session_->functions().souffle_records(), mutex_) {
    const GpuAtRest at_rest{*session_};
    for (const Transfer& transfer : transfers())
      (transfer.action == Action::Input ? inputs_ : outputs_).insert(transfer.relation);
    const std::vector<frontend::Relation>& declared = session_->program().relations;
    for (const std::vector<RelationId>& component : session_->program().components) {
      for (const RelationId id : component) {
        if (declared[id].is_inlined || !(is_evaluated(id) || inputs_.contains(id))) continue;
        const auto types = image.column_types.find(declared[id].name);
        const auto names = types == image.column_types.end() ? std::span<const std::string>() : types->second;
        DrivenRelation& relation = relations_.try_emplace(id, *session_, id, names, symbols_, mutex_).first->second;
        addRelation(declared[id].name, relation, inputs_.contains(id), outputs_.contains(id));
      }
    }
  }

  void run() override { run_program(false); }

  void runAll(std::string facts, std::string outputs, bool performs_io, bool prunes) override {
    const std::scoped_lock lock(mutex_);
    if (performs_io) loadAll(std::move(facts));
    run_program(prunes);
    if (performs_io) printAll(std::move(outputs));
    for (auto& [id, relation] : relations_)
      if (prunes && !outputs_.contains(id)) relation.purge();
  }

  void loadAll(std::string directory) override {
    const std::scoped_lock lock(mutex_);
    const runtime::Origin origin{setting("fact-dir", directory), std::cin, runtime::count_threads(threads_)};
    runtime::Dictionary dictionary = session_->dictionary();
    for (const Transfer& transfer : transfers()) {
      if (transfer.action != Action::Input) continue;
      const frontend::Relation& declared = session_->program().relations[transfer.relation];
      try {
        runtime::format_of(transfer.medium)
            .read(transfer, declared, origin, dictionary,
                  std::bind_front(&DrivenRelation::append, &relations_.at(transfer.relation)));
      } catch (const InputError&) {
        // Soufflé never reads an input that no output needs, so programs come without its file.
        if (is_evaluated(transfer.relation)) throw;
      }
    }
  }

  void printAll(std::string given) override {
    const std::scoped_lock lock(mutex_);
    const std::string directory = setting("output-dir", given);
    runtime::Destination destination{directory == "-" ? "" : directory, std::cout, runtime::count_threads(threads_)};
    for (const Transfer& transfer : transfers()) {
      const DrivenRelation& relation = relations_.at(transfer.relation);
      if (transfer.action == Action::Output) {
        relation.write(directory == "-" ? runtime::sent_to_console(transfer) : transfer, destination);
      } else if (transfer.action == Action::PrintSize) {
        std::cout << transfer.name << '\t' << relation.size() << '\n';
      }
    }
    runtime::check_console(std::cout.flush());
    destination.publish();
  }

  void dumpInputs() override { dump(inputs_); }
  void dumpOutputs() override { dump(outputs_); }

  void setNumThreads(std::size_t threads) override {
    const std::scoped_lock lock(mutex_);
    numThreads = threads;
    threads_ = static_cast<unsigned>(std::min<std::size_t>(threads, runtime::count_threads(0)));
  }
  souffle::SymbolTable& getSymbolTable() override { return symbols_; }
  souffle::RecordTable& getRecordTable() override { return records_; }

 private:
  [[nodiscard]] const std::vector<Transfer>& transfers() const { return session_->compiled().transfers; }
  [[nodiscard]] bool is_evaluated(RelationId id) const {
    return outputs_.empty() || session_->program().relations[id].is_observed;
  }
  [[nodiscard]] std::string setting(const std::string& pragma, const std::string& given) const {
    return given.empty() ? runtime::Session::as_database(session_).pragma(pragma).value_or("") : given;
  }

  /// Unless the run prunes, the driver may read any relation afterwards.
  void run_program(bool prunes) {
    const std::scoped_lock lock(mutex_);
    session_->call([&] { session_->shortcuts().frees_intermediates = prunes; });
    const std::string profile = setting("profile", profiling_.file);
    const Receipt receipt = evaluate_somewhere({.profile = !profile.empty()});
    if (!profile.empty()) profiling_.write(receipt, profile);
    if (receipt.status != Status::Converged) throw Error(receipt.message);
    for (auto& [id, relation] : relations_)
      if (is_evaluated(id)) relation.take_result();
  }

  /// Each run starts afresh from all that the relations hold, which is what a second run means in Soufflé.
  Receipt evaluate(Device device, const RunOptions& options) {
    for (auto& [id, relation] : relations_) relation.detach();
    return session_->call([&] {
      const GpuAtRest at_rest{*session_};
      session_->start_over(device, threads_);
      for (auto& [id, relation] : relations_) {
        const HostRows::List& rows = relation.detach().unsorted();
        if (is_evaluated(id)) session_->evaluator().give(id, rows.values, rows.count);
      }
      Receipt receipt = session_->run(options);
      // The driver may unpack any record now, and pack new ones.
      static_cast<void>(session_->open_dictionary());
      return receipt;
    });
  }

  Receipt evaluate_somewhere(const RunOptions& options) {
    const Options& settings = session_->options();
    try {
      return evaluate(settings.device, options);
    } catch (const DeviceFailureError&) {
      if (!falls_back_to_cpu(settings, Device::Gpu)) throw;
    }
    return evaluate(Device::Cpu, options);
  }

  void dump(const std::set<RelationId>& ids) {
    const std::scoped_lock lock(mutex_);
    runtime::Destination destination{"", std::cout};
    for (const RelationId id : ids) {
      const DrivenRelation& relation = relations_.at(id);
      relation.write({Action::Output, Transfer::Medium::Console, id, relation.getName()}, destination);
    }
    runtime::check_console(std::cout.flush());
  }

  std::shared_ptr<runtime::Session> session_;
  Profiling profiling_;
  unsigned threads_;
  Mutex mutex_;
  LockedSymbols symbols_;
  LockedRecords records_;
  std::set<RelationId> inputs_;
  std::set<RelationId> outputs_;
  std::map<RelationId, DrivenRelation> relations_;
};

}  // namespace

souffle::SouffleProgram* open_driven_program(const Image& image, Profiling profiling) {
  return new DrivenProgram(image, std::move(profiling));
}

}  // namespace warplog::standalone
