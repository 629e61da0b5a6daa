#include "warplog/database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <utility>
#include <vector>

#include "runtime/compiled_program.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/io/content_order.hpp"
#include "runtime/io/format.hpp"
#include "runtime/placement.hpp"

namespace warplog {
namespace {

using runtime::Evaluation;
using runtime::Transfer;
using Action = frontend::Directive::Action;

/// Keeps the back ends' exception types out of the public interface.
template <typename Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (const relational::OutOfMemory& error) {
    throw MemoryError(error.what());
  } catch (const relational::DeviceUnavailable& error) {
    throw DeviceUnavailableError(error.what());
  } catch (const relational::DeviceFailure& error) {
    throw DeviceFailureError(error.what());
  }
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
  for (const runtime::StratumReport& report : evaluation.strata) {
    Receipt::Stratum stratum{.rounds = report.rounds, .launches = report.launches, .plan = report.plan};
    for (const frontend::RelationId id : report.relations) stratum.relations.push_back(program.relations[id].name);
    receipt.strata.push_back(std::move(stratum));
  }
  return receipt;
}

runtime::HostFunctions bind_functions(const runtime::CompiledProgram& compiled, runtime::SymbolTable& symbols) {
  compiled.require_runnable();
  try {
    return {compiled.program, symbols, compiled.libraries};
  } catch (const runtime::MissingFunctor& error) {
    throw ProgramError(error.what());
  }
}

/// `-D -` prints every relation under the names of its columns, whatever its directive says.
Transfer sent_to_console(Transfer transfer) {
  transfer.medium = Transfer::Medium::Console;
  transfer.dialect.headers = true;
  return transfer;
}

}  // namespace

class Database::State {
 public:
  template <typename Compile>
  State(const Options& options, const Compile& compile)
      : placement_(options),
        threads_(runtime::count_threads(options.threads)),
        compiled_(compile(runtime::compile_options(options)), options),
        symbols_(compiled_.program.symbols),
        records_(compiled_.program.records),
        dictionary_(compiled_.program.types, symbols_, records_),
        functions_(bind_functions(compiled_, symbols_)) {}

  [[nodiscard]] const runtime::CompiledProgram& compiled() const { return compiled_; }

  void load_inputs(const std::filesystem::path& directory, std::istream& console) {
    const std::vector<std::uint64_t> before = evaluator().given_counts();
    runtime::Warnings warnings;
    try {
      for (const Transfer& transfer : compiled_.transfers)
        if (transfer.action == Action::Input) load(transfer, {directory, console, threads_}, warnings);
      placement_.settle();
      follow_placement();
    } catch (...) {
      evaluator_->take_back(before);
      throw;
    }
    converged_ = false;
    std::ranges::move(warnings, std::back_inserter(load_warnings_));
  }

  Receipt run(const RunOptions& options) {
    runtime::EvaluationOptions settings{.describe_plans = options.describe_plans,
                                        .timeout = options.timeout,
                                        .stop = options.stop,
                                        .progress = options.progress};
    if (options.max_iterations) settings.max_rounds = *options.max_iterations;
    if (options.tuning != nullptr) settings.tuning = *options.tuning;

    converged_ = false;
    const Evaluation evaluation = evaluate(settings);
    converged_ = evaluation.status == Status::Converged;
    Receipt receipt = make_receipt(evaluation, placement_.device(), compiled_.program);
    receipt.warnings = std::exchange(load_warnings_, {});
    if (auto note = placement_.take_note()) receipt.warnings.push_back(std::move(*note));
    std::ranges::move(functions_.take_warnings(), std::back_inserter(receipt.warnings));
    return receipt;
  }

  void check_outputs(const std::filesystem::path& directory) const {
    for (const Transfer& transfer : compiled_.transfers)
      if (transfer.action == Action::Output && transfer.uses_file())
        runtime::StagedFile::check_writable(directory / transfer.file);
  }

  /// Without a directory, the rows meant for files go to the console too.
  std::vector<std::string> write_outputs(const std::optional<std::filesystem::path>& directory, std::ostream& console,
                                         const std::stop_token& stop) {
    if (!converged_) throw std::logic_error("there are no results until a run has converged");

    runtime::Destination destination{directory.value_or(""), console, threads_};
    for (const Transfer& transfer : compiled_.transfers) {
      if (transfer.action == Action::Output) {
        write_rows(directory ? transfer : sent_to_console(transfer), destination, stop);
      } else if (transfer.action == Action::PrintSize) {
        console << transfer.name << '\t' << evaluator().size(transfer.relation) << '\n';
      }
    }
    runtime::check_console(console.flush());
    destination.publish();
    return std::move(destination.warnings);
  }

 private:
  runtime::Evaluator& evaluator() {
    if (!evaluator_) evaluator_.emplace(compiled_.program, symbols_, records_, functions_, placement_.backend());
    return *evaluator_;
  }

  void follow_placement() {
    if (&evaluator().backend() == &placement_.backend()) return;
    evaluator_->move_to(placement_.backend());
    converged_ = false;
  }

  void load(const Transfer& transfer, const runtime::Origin& origin, runtime::Warnings& warnings) {
    const auto give = [&](std::span<const frontend::Value> values, std::uint64_t count) {
      placement_.take_gpu_if_ready();
      follow_placement();
      evaluator_->give(transfer.relation, values, count);
    };
    try {
      const runtime::Format& format = runtime::format_of(transfer.medium);
      std::ranges::move(format.read(transfer, relation_of(transfer), origin, dictionary_, give),
                        std::back_inserter(warnings));
    } catch (const InputError& error) {
      // Soufflé never reads such an input, so programs come without its file.
      if (relation_of(transfer).is_observed) throw;
      warnings.push_back(fmt::format("going on without an input that no output needs: {}", error.what()));
    }
  }

  /// While the GPU is opening, the CPU has a try. If the GPU comes first, it starts over.
  Evaluation evaluate(runtime::EvaluationOptions settings) {
    placement_.settle();
    follow_placement();
    const std::stop_token gpu_opened = placement_.gpu_opened();
    if (!gpu_opened.stop_possible()) return evaluator_->run(settings);

    std::stop_source either;
    const std::stop_token cancelled = std::exchange(settings.stop, either.get_token());
    const std::stop_callback on_cancel(cancelled, [&] { either.request_stop(); });
    const std::stop_callback on_gpu(gpu_opened, [&] { either.request_stop(); });
    const auto start = std::chrono::steady_clock::now();
    Evaluation attempt = evaluator_->run(settings);
    if (attempt.status != Status::Cancelled || cancelled.stop_requested()) return attempt;
    settings.stop = cancelled;
    if (settings.timeout) *settings.timeout -= std::chrono::steady_clock::now() - start;
    return evaluate(settings);
  }

  [[nodiscard]] const frontend::Relation& relation_of(const Transfer& transfer) const {
    return compiled_.program.relations[transfer.relation];
  }

  void write_rows(const Transfer& transfer, runtime::Destination& destination, const std::stop_token& stop) {
    const frontend::Relation& relation = relation_of(transfer);
    const auto sorted = [&](const runtime::RowSink& sink) {
      evaluator().read_sorted(transfer.relation, [&](std::span<const frontend::Value> values, std::uint64_t count) {
        if (stop.stop_requested()) throw OutputError("cancelled while writing " + transfer.name);
        sink(values, count);
      });
    };
    const runtime::RowSource rows = runtime::order_by_content(sorted, relation, dictionary_);
    runtime::format_of(transfer.medium).write(transfer, relation, rows, dictionary_, destination);
  }

  runtime::Placement placement_;
  unsigned threads_;
  runtime::CompiledProgram compiled_;
  runtime::SymbolTable symbols_;
  runtime::RecordTable records_;
  runtime::Dictionary dictionary_;
  runtime::HostFunctions functions_;
  std::optional<runtime::Evaluator> evaluator_;  // Refers to the members above, so it must be destroyed before them.
  std::vector<std::string> load_warnings_;       // For the next receipt.
  bool converged_ = false;
};

Database::Database(std::unique_ptr<State> state) : state_(std::move(state)) {}

Database::Database(std::string source, const Options& options)
    : Database(std::make_unique<State>(options, [&](const frontend::CompileOptions& settings) {
        return frontend::compile_text(std::move(source), "<source>", settings);
      })) {}

Database Database::from_file(const std::filesystem::path& path, const Options& options) {
  return Database(std::make_unique<State>(
      options, [&](const frontend::CompileOptions& settings) { return frontend::compile_file(path, settings); }));
}

std::string Database::check_file(const std::filesystem::path& path, const Options& options) {
  return runtime::CompiledProgram(frontend::compile_file(path, runtime::compile_options(options)), options).warnings;
}

Database::Database(Database&&) noexcept = default;
Database& Database::operator=(Database&&) noexcept = default;
Database::~Database() = default;

const std::string& Database::warnings() const { return state_->compiled().warnings; }

std::optional<std::string> Database::pragma(const std::string& key) const {
  const auto [first, end] = state_->compiled().pragmas.equal_range(key);
  if (first == end) return std::nullopt;
  return std::prev(end)->second;
}

void Database::load_inputs(const std::filesystem::path& directory) { load_inputs(directory, std::cin); }

void Database::load_inputs(const std::filesystem::path& directory, std::istream& console) {
  with_public_errors([&] { state_->load_inputs(directory, console); });
}

Receipt Database::run(const RunOptions& options) {
  return with_public_errors([&] { return state_->run(options); });
}

void Database::check_outputs(const std::filesystem::path& directory) const { state_->check_outputs(directory); }

std::vector<std::string> Database::write_outputs(const std::filesystem::path& directory, std::ostream& console,
                                                 const std::stop_token& stop) {
  return with_public_errors([&] { return state_->write_outputs(directory, console, stop); });
}

void Database::print_outputs(std::ostream& console) {
  with_public_errors([&] { state_->write_outputs(std::nullopt, console, {}); });
}

}  // namespace warplog
