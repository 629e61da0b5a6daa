#include "tests/system/ending.hpp"

#include <sstream>

#include "tests/oracle/generator.hpp"
#include "tests/oracle/naive.hpp"
#include "tests/oracle/printer.hpp"
#include "tests/system/program_shapes.hpp"
#include "tests/system/random_programs.hpp"

namespace warplog::test {

std::ostream& operator<<(std::ostream& stream, const Ending& ending) {
  stream << ending.status << '\n' << ending.console;
  for (const auto& [name, text] : ending.outputs) stream << name << ":\n" << text;
  return stream;
}

Batch plain_batch(const RunOptions& options) {
  return [options](Database& database, const auto& facts, const auto& outputs, std::ostream& console) {
    database.load_inputs(facts);
    Receipt receipt = database.run(options);
    if (receipt.status == Status::Converged) database.write_outputs(outputs, console);
    return receipt;
  };
}

Ending ending_of(const Case& example, Options options, const Batch& batch, Receipt* receipt) {
  const ScratchDirectory inputs;
  const ScratchDirectory outputs;
  for (const auto& [name, text] : example.facts) inputs.write(name, text);
  inputs.write("case.dl", example.program);
  options.outputs_only = true;
  options.library_directories = {WARPLOG_FUNCTOR_DIRECTORY};
  try {
    Database database = Database::from_file(inputs.path() / "case.dl", options);
    std::ostringstream console;
    const Receipt own = batch(database, inputs.path(), outputs.path(), console);
    if (receipt != nullptr) *receipt = own;
    return {std::string(to_string(own.status)), read_files(outputs.path()), console.str()};
  } catch (const ProgramError&) {
    return {"program_error"};
  } catch (const InputError&) {
    return {"input_error"};
  }
}

std::vector<Case> random_cases(std::uint64_t seed) {
  std::vector<Case> cases{{"recursions", random_recursions(seed)}, {"searches", random_searches(seed)}};
  const oracle::Program program = oracle::generate_program(seed, {.iteration = seed % 8 == 0});
  // The others may be very large, or never end.
  if (oracle::evaluate_program(program, kRowBudget).status == oracle::Outcome::Status::Converged)
    cases.push_back({"general", oracle::print_program(program, seed)});
  return cases;
}

}  // namespace warplog::test
