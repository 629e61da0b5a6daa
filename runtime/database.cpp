#include "runtime/database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <iterator>
#include <utility>
#include <vector>

#include "runtime/compiled_program.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/io/content_order.hpp"
#include "runtime/io/format.hpp"

namespace warplog {
namespace {

using runtime::Evaluation;
using runtime::Transfer;
using Action = frontend::Directive::Action;

struct OpenDevice {
  Device device = Device::Cpu;
  std::unique_ptr<relational::Backend> backend;
};

OpenDevice choose_device(const Options& options) {
  if (options.device != Device::Cpu) {
    try {
      return {Device::Gpu, runtime::open_gpu()};
    } catch (const relational::DeviceUnavailable&) {
      if (options.device == Device::Gpu) throw;
    }
  }
  return {Device::Cpu, runtime::open_cpu(options.threads)};
}

OpenDevice open_device(const Options& options) {
  OpenDevice opened = choose_device(options);
  relational::Pool& pool = opened.backend->pool();
  if (options.memory_limit) pool.set_budget(std::min(*options.memory_limit, pool.used() + pool.available()));
  return opened;
}

/// Creating a CUDA context takes some tenths of a second, which compiling and parsing can hide.
std::shared_future<OpenDevice> start_opening(const Options& options) {
  return std::async(options.device == Device::Cpu ? std::launch::deferred : std::launch::async, open_device, options);
}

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

Status public_status(Evaluation::Status status) {
  switch (status) {
    case Evaluation::Status::Converged:
      return Status::Converged;
    case Evaluation::Status::IterationLimit:
      return Status::IterationLimit;
    case Evaluation::Status::MemoryLimit:
      return Status::MemoryLimit;
    case Evaluation::Status::TimeLimit:
      return Status::TimeLimit;
    case Evaluation::Status::Cancelled:
      return Status::Cancelled;
    case Evaluation::Status::ArithmeticError:
      return Status::ArithmeticError;
  }
  throw std::invalid_argument("not a status");
}

Receipt make_receipt(const Evaluation& evaluation, Device device, const frontend::Program& program) {
  Receipt receipt{
      .status = public_status(evaluation.status),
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
      : device_(start_opening(options)),
        compiled_(compile(runtime::compile_options(options)), options),
        symbols_(compiled_.program.symbols),
        records_(compiled_.program.records),
        dictionary_(compiled_.program.types, symbols_, records_),
        functions_(bind_functions(compiled_, symbols_)) {}

  [[nodiscard]] const runtime::CompiledProgram& compiled() const { return compiled_; }

  void load_inputs(const runtime::Origin& origin) {
    std::vector<std::pair<frontend::RelationId, runtime::Rows>> parsed;
    for (const Transfer& transfer : compiled_.transfers) {
      if (transfer.action != Action::Input) continue;
      try {
        const runtime::Format& format = runtime::format_of(transfer.medium);
        parsed.emplace_back(transfer.relation, format.read(transfer, relation_of(transfer), origin, dictionary_));
        std::ranges::move(parsed.back().second.warnings, std::back_inserter(load_warnings_));
      } catch (const InputError& error) {
        // Soufflé never reads such an input, so programs come without its file.
        if (relation_of(transfer).is_observed) throw;
        load_warnings_.push_back(fmt::format("going on without an input that no output needs: {}", error.what()));
      }
    }
    converged_ = false;
    runtime::Evaluator& target = evaluator();
    for (const auto& [relation, rows] : parsed) target.give(relation, rows.values, rows.count);
  }

  Receipt run(const RunOptions& options) {
    runtime::EvaluationOptions settings{
        .describe_plans = options.describe_plans, .timeout = options.timeout, .stop = options.stop};
    if (options.max_iterations) settings.max_rounds = *options.max_iterations;
    if (options.tuning != nullptr) settings.tuning = *options.tuning;

    converged_ = false;
    const Evaluation evaluation = evaluator().run(settings);
    converged_ = evaluation.status == Evaluation::Status::Converged;
    Receipt receipt = make_receipt(evaluation, device_.get().device, compiled_.program);
    receipt.warnings = std::exchange(load_warnings_, {});
    std::ranges::move(functions_.take_warnings(), std::back_inserter(receipt.warnings));
    return receipt;
  }

  /// Without a directory, the rows meant for files go to the console too.
  std::vector<std::string> write_outputs(const std::optional<std::filesystem::path>& directory, std::ostream& console) {
    if (!converged_) throw std::logic_error("there are no results until a run has converged");

    runtime::Destination destination{directory.value_or(""), console};
    for (const Transfer& transfer : compiled_.transfers) {
      if (transfer.action == Action::Output) {
        write_rows(directory ? transfer : sent_to_console(transfer), destination);
      } else if (transfer.action == Action::PrintSize) {
        console << transfer.name << '\t' << evaluator().size(transfer.relation) << '\n';
      }
    }
    if (!console.flush()) throw OutputError("cannot write to the console");
    destination.publish();
    return std::move(destination.warnings);
  }

 private:
  /// The first call waits for the device.
  runtime::Evaluator& evaluator() {
    if (!evaluator_) evaluator_.emplace(compiled_.program, symbols_, records_, functions_, *device_.get().backend);
    return *evaluator_;
  }

  [[nodiscard]] const frontend::Relation& relation_of(const Transfer& transfer) const {
    return compiled_.program.relations[transfer.relation];
  }

  void write_rows(const Transfer& transfer, runtime::Destination& destination) {
    const frontend::Relation& relation = relation_of(transfer);
    const runtime::RowSource rows = runtime::order_by_content(
        [&](const runtime::RowSink& sink) { evaluator().read_sorted(transfer.relation, sink); }, relation, dictionary_);
    runtime::format_of(transfer.medium).write(transfer, relation, rows, dictionary_, destination);
  }

  std::shared_future<OpenDevice> device_;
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
  with_public_errors([&] { state_->load_inputs({directory, console}); });
}

Receipt Database::run(const RunOptions& options) {
  return with_public_errors([&] { return state_->run(options); });
}

std::vector<std::string> Database::write_outputs(const std::filesystem::path& directory, std::ostream& console) {
  return with_public_errors([&] { return state_->write_outputs(directory, console); });
}

void Database::print_outputs(std::ostream& console) {
  with_public_errors([&] { state_->write_outputs(std::nullopt, console); });
}

}  // namespace warplog
