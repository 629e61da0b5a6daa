#include "runtime/directives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ostream>
#include <sstream>

#include "runtime/evaluation/backends.hpp"
#include "runtime/exchange/rows.hpp"
#include "runtime/io/content_order.hpp"

namespace warplog::runtime {
namespace {

using Action = frontend::Directive::Action;

void load(Session& session, const Transfer& transfer, const Origin& origin, bool forgives, Warnings& warnings) {
  const frontend::Relation& relation = session.program().relations[transfer.relation];
  Dictionary dictionary = session.open_dictionary();
  const auto give = [&](std::span<const frontend::Value> values, std::uint64_t count) {
    session.evaluator_so_far().give(transfer.relation, values, count);
  };
  try {
    std::ranges::move(format_of(transfer.medium).read(transfer, relation, origin, dictionary, give),
                      std::back_inserter(warnings));
  } catch (const InputError& error) {
    // Soufflé never reads such an input, so programs come without its file.
    if (relation.is_observed || !forgives) throw;
    warnings.push_back(fmt::format("going on without an input that no output needs: {}", error.what()));
  }
}

/// `-D -` prints every relation under the names of its columns, whatever its directive says.
Transfer sent_to_console(Transfer transfer) {
  transfer.medium = Transfer::Medium::Console;
  transfer.dialect.headers = true;
  return transfer;
}

enum class Part : std::uint8_t { AllRows, GivenFacts };

void write_rows(Session& session, const Transfer& transfer, Part part, Destination& destination,
                const std::stop_token& stop) {
  const frontend::Relation& relation = session.program().relations[transfer.relation];
  const Dictionary dictionary = session.dictionary();
  const auto sorted = [&](const RowSink& sink) {
    session.evaluator_so_far().inquire([&](Inquiry& inquiry) {
      const RelationId rows =
          part == Part::AllRows ? inquiry.rows_of(transfer.relation) : inquiry.given_facts(transfer.relation);
      inquiry.read_sorted(rows, [&](auto values, std::uint64_t count) {
        if (stop.stop_requested()) throw OutputError("cancelled while writing " + transfer.name);
        sink(values, count);
      });
    });
  };
  format_of(transfer.medium)
      .write(transfer, relation, order_by_content(sorted, relation, dictionary), dictionary, destination);
}

/// Text can be read by anyone, but has no way to write some symbols. Returns the directive that reads the file.
std::string save_facts(Session& session, RelationId id, Destination& destination) {
  const frontend::Relation& relation = session.program().relations[id];
  if (std::ranges::none_of(relation.columns, is_compound)) {
    write_rows(session, transfer_for_file(session, Action::Output, id, relation.name + ".facts"), Part::GivenFacts,
               destination, {});
    if (std::exchange(destination.warnings, {}).empty()) return fmt::format(".input {}\n", relation.name);
    destination.files.pop_back();
  }
  write_rows(session, transfer_for_file(session, Action::Output, id, relation.name + ".json"), Part::GivenFacts,
             destination, {});
  return fmt::format(".input {}(IO=jsonfile)\n", relation.name);
}

/// An inline relation can have no `.input`.
std::string facts_as_text(Session& session, RelationId id) {
  const frontend::Relation& relation = session.program().relations[id];
  Fetched facts;
  session.evaluator().inquire([&](Inquiry& inquiry) { facts = inquiry.fetch(inquiry.given_facts(id)); });
  std::string text;
  for (const Row& row : make_rows(std::move(facts), relation.columns, session.dictionary())) {
    const std::string record = to_string(Record{row});
    text += fmt::format("{}({}).\n", relation.name, record.substr(1, record.size() - 2));
  }
  return text;
}

}  // namespace

Transfer transfer_for_file(const Session& session, Action action, RelationId relation,
                           const std::filesystem::path& file) {
  frontend::Program program{.directives = {{action, 0, {{"filename", file.string()}}}}};
  const frontend::Relation& declared = session.program().relations[relation];
  program.relations.push_back({declared.name, declared.columns});
  std::map<std::string, std::string>& parameters = program.directives.front().parameters;
  if (file.extension() == ".json") parameters["IO"] = "jsonfile";
  if (file.extension() == ".gz") parameters["compress"] = "true";
  if (file.extension() == ".sqlite" || file.extension() == ".db") {
    parameters["IO"] = "sqlite";
    if (declared.columns.empty() || std::ranges::any_of(declared.columns, is_compound))
      throw UsageError("SQLite needs one or more columns, all numbers or symbols; a .json file holds any");
  }
  std::vector<frontend::Diagnostic> ignored;
  Transfer transfer = resolve_transfers(program, ignored).front();
  transfer.relation = relation;
  return transfer;
}

void save(Session& session, const std::filesystem::path& directory) {
  std::string source = session.draft().source();
  std::error_code error;
  if (std::filesystem::create_directories(directory, error); error)
    throw OutputError(fmt::format("cannot make {}: {}", directory.string(), error.message()));

  std::ostringstream unused;
  Destination destination{directory, unused, count_threads(session.options().threads)};
  const std::vector<u64> counts = session.evaluator().given_counts();
  for (RelationId id = 0; id < counts.size(); ++id) {
    const frontend::Relation& relation = session.program().relations[id];
    if (counts[id] > 0)
      source += relation.is_inlined ? facts_as_text(session, id) : save_facts(session, id, destination);
    const auto writes_it = [&](const Transfer& transfer) {
      return transfer.action == Action::Output && transfer.relation == id;
    };
    if (!relation.is_inlined && std::ranges::none_of(session.compiled().transfers, writes_it))
      source += fmt::format(".output {}\n", relation.name);
  }
  StagedFile& program = destination.files.emplace_back(directory / "program.dl", false);
  program.write(source);
  program.close();
  destination.publish();
}

void load_inputs(Session& session, std::span<const Transfer> transfers, const std::filesystem::path& directory,
                 std::istream& console) {
  const TraceRange range("load");
  const Origin origin{directory, console, count_threads(session.options().threads)};
  // Inputs that come without outputs are wanted for their own sake.
  const auto is_input = [](const Transfer& transfer) { return transfer.action == Action::Input; };
  const bool forgives = session.options().outputs_only || !std::ranges::all_of(transfers, is_input);
  Warnings warnings;
  session.atomically([&] {
    for (const Transfer& transfer : transfers)
      if (is_input(transfer)) load(session, transfer, origin, forgives, warnings);
    session.evaluator();
  });
  std::ranges::move(warnings, std::back_inserter(session.load_warnings));
}

Warnings write_outputs(Session& session, std::span<const Transfer> transfers,
                       const std::optional<std::filesystem::path>& directory, std::ostream& console,
                       const std::stop_token& stop) {
  const TraceRange range("write");
  const Evaluator& evaluator = session.current_evaluator();
  Destination destination{directory.value_or(""), console, count_threads(session.options().threads)};
  for (const Transfer& transfer : transfers) {
    if (transfer.action == Action::Output) {
      write_rows(session, directory ? transfer : sent_to_console(transfer), Part::AllRows, destination, stop);
    } else if (transfer.action == Action::PrintSize) {
      console << transfer.name << '\t' << evaluator.size(transfer.relation) << '\n';
    }
  }
  check_console(console.flush());
  destination.publish();
  return std::move(destination.warnings);
}

}  // namespace warplog::runtime
