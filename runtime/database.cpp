#include "runtime/database.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

#include "frontend/compile.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/evaluation/evaluator.hpp"
#include "runtime/fact_reader.hpp"
#include "runtime/fact_writer.hpp"
#include "runtime/staged_file.hpp"
#include "runtime/transfer.hpp"

namespace warplog {
namespace {

using runtime::Evaluation;
using runtime::Transfer;

struct OpenDevice {
  Device device = Device::Cpu;
  std::unique_ptr<relational::Backend> backend;
};

OpenDevice open_device(const Options& options) {
  if (options.device != Device::Cpu) {
    try {
      return {Device::Gpu, runtime::open_gpu()};
    } catch (const relational::DeviceUnavailable&) {
      if (options.device == Device::Gpu) throw;
    }
  }
  return {Device::Cpu, runtime::open_cpu(options.threads)};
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

frontend::CompileOptions compile_options(const Options& options) {
  return {
      .include_directories = options.include_directories,
      .macros = options.macros,
      .preprocess = options.preprocess,
      .preprocessor = options.preprocessor,
      .legacy = options.legacy,
      .pragmas = options.pragmas,
      .silenced_warnings = options.silenced_warnings,
  };
}

}  // namespace

class Database::State {
 public:
  template <typename Compile>
  State(const Options& options, const Compile& compile) : device_(start_opening(options)) {
    frontend::Compilation compilation = compile();
    auto& program = compilation.program;
    auto& diagnostics = compilation.diagnostics;
    if (program) transfers_ = runtime::resolve_transfers(*program, diagnostics);
    for (const frontend::Diagnostic& diagnostic : diagnostics) diagnostics_ += frontend::render(diagnostic);
    if (std::ranges::count(diagnostics, frontend::Severity::Error, &frontend::Diagnostic::severity) > 0) {
      throw ProgramError(diagnostics_);
    }
    program_ = std::move(program).value();
    symbols_ = runtime::SymbolTable(program_.symbols);
    records_ = runtime::RecordTable(program_.records);
    functions_.emplace(program_, symbols_);
  }

  [[nodiscard]] const std::string& diagnostics() const { return diagnostics_; }

  void load_inputs(const std::filesystem::path& directory) {
    std::vector<std::pair<frontend::RelationId, runtime::Rows>> parsed;
    for (const Transfer& transfer : transfers_) {
      if (transfer.kind != Transfer::Kind::ReadFile) continue;
      parsed.emplace_back(transfer.relation, runtime::read_facts(directory / transfer.file, relation_of(transfer),
                                                                 transfer.delimiter, symbols_));
    }
    converged_ = false;
    runtime::Evaluator& target = evaluator();
    for (const auto& [relation, rows] : parsed) target.give(relation, rows.values, rows.count);
  }

  Receipt run(const RunOptions& options) {
    runtime::EvaluationOptions settings{.describe_plans = options.describe_plans};
    if (options.max_iterations) settings.max_rounds = *options.max_iterations;
    if (options.tuning != nullptr) settings.tuning = *options.tuning;

    converged_ = false;
    const Evaluation evaluation = evaluator().run(settings);
    converged_ = evaluation.status == Evaluation::Status::Converged;
    return make_receipt(evaluation, device_.get().device, program_);
  }

  /// Without a directory, the rows meant for files go to the console too.
  void write_outputs(const std::optional<std::filesystem::path>& directory, std::ostream& console) {
    if (!converged_) throw std::logic_error("there are no results until a run has converged");

    std::deque<runtime::StagedFile> files;
    for (const Transfer& transfer : transfers_) {
      if (transfer.kind == Transfer::Kind::WriteFile && directory) {
        write_file(transfer, files.emplace_back(*directory / transfer.file));
      } else if (transfer.kind == Transfer::Kind::WriteFile || transfer.kind == Transfer::Kind::PrintRows) {
        print_rows(transfer, console);
      } else if (transfer.kind == Transfer::Kind::PrintSize) {
        console << relation_of(transfer).name << '\t' << evaluator().size(transfer.relation) << '\n';
      }
    }
    if (!console.flush()) throw OutputError("cannot write to the console");
    for (runtime::StagedFile& file : files) file.publish();
  }

 private:
  /// The first call waits for the device.
  runtime::Evaluator& evaluator() {
    if (!evaluator_) evaluator_.emplace(program_, symbols_, records_, *functions_, *device_.get().backend);
    return *evaluator_;
  }

  [[nodiscard]] const frontend::Relation& relation_of(const Transfer& transfer) const {
    return program_.relations[transfer.relation];
  }

  void write_file(const Transfer& transfer, runtime::StagedFile& file) {
    runtime::FactWriter writer(file.stream(), relation_of(transfer), transfer.delimiter, symbols_);
    write_sorted(transfer.relation, writer);
    file.close();
  }

  void print_rows(const Transfer& transfer, std::ostream& console) {
    runtime::FactWriter writer(console, relation_of(transfer), transfer.delimiter, symbols_);
    writer.write_heading();
    write_sorted(transfer.relation, writer);
    writer.write_footing();
  }

  void write_sorted(frontend::RelationId relation, runtime::FactWriter& writer) {
    evaluator().read_sorted(relation, [&](auto values, std::uint64_t count) { writer.write_rows(values, count); });
  }

  std::shared_future<OpenDevice> device_;
  std::string diagnostics_;
  frontend::Program program_;
  std::vector<Transfer> transfers_;
  runtime::SymbolTable symbols_;
  runtime::RecordTable records_;
  std::optional<runtime::HostFunctions> functions_;
  std::optional<runtime::Evaluator> evaluator_;  // Refers to the members above, so it must be destroyed before them.
  bool converged_ = false;
};

Database::Database(std::unique_ptr<State> state) : state_(std::move(state)) {}

Database::Database(std::string source, const Options& options)
    : Database(
          std::make_unique<State>(options, [&] { return frontend::compile_text(std::move(source), "<source>", compile_options(options)); })) {}

Database Database::from_file(const std::filesystem::path& path, const Options& options) {
  return Database(std::make_unique<State>(options, [&] { return frontend::compile_file(path, compile_options(options)); }));
}

Database::Database(Database&&) noexcept = default;
Database& Database::operator=(Database&&) noexcept = default;
Database::~Database() = default;

const std::string& Database::warnings() const { return state_->diagnostics(); }

void Database::load_inputs(const std::filesystem::path& directory) {
  with_public_errors([&] { state_->load_inputs(directory); });
}

Receipt Database::run(const RunOptions& options) {
  return with_public_errors([&] { return state_->run(options); });
}

void Database::write_outputs(const std::filesystem::path& directory, std::ostream& console) {
  with_public_errors([&] { state_->write_outputs(directory, console); });
}

void Database::print_outputs(std::ostream& console) {
  with_public_errors([&] { state_->write_outputs(std::nullopt, console); });
}

}  // namespace warplog
