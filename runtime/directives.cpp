#include "runtime/directives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ostream>

#include "runtime/evaluation/backends.hpp"
#include "runtime/io/content_order.hpp"

namespace warplog::runtime {
namespace {

using Action = frontend::Directive::Action;

void load(Session& session, const Transfer& transfer, const Origin& origin, Warnings& warnings) {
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
    const bool has_outputs = std::ranges::any_of(session.program().relations, &frontend::Relation::is_observed);
    if (relation.is_observed || !(has_outputs || session.options().outputs_only)) throw;
    warnings.push_back(fmt::format("going on without an input that no output needs: {}", error.what()));
  }
}

/// `-D -` prints every relation under the names of its columns, whatever its directive says.
Transfer sent_to_console(Transfer transfer) {
  transfer.medium = Transfer::Medium::Console;
  transfer.dialect.headers = true;
  return transfer;
}

void write_rows(Session& session, const Transfer& transfer, Destination& destination, const std::stop_token& stop) {
  const frontend::Relation& relation = session.program().relations[transfer.relation];
  const Dictionary dictionary = session.dictionary();
  const auto sorted = [&](const RowSink& sink) {
    session.current_evaluator().inquire([&](Inquiry& inquiry) {
      inquiry.read_sorted(inquiry.rows_of(transfer.relation), [&](auto values, std::uint64_t count) {
        if (stop.stop_requested()) throw OutputError("cancelled while writing " + transfer.name);
        sink(values, count);
      });
    });
  };
  format_of(transfer.medium)
      .write(transfer, relation, order_by_content(sorted, relation, dictionary), dictionary, destination);
}

}  // namespace

void load_inputs(Session& session, std::span<const Transfer> transfers, const std::filesystem::path& directory,
                 std::istream& console) {
  const Origin origin{directory, console, count_threads(session.options().threads)};
  Warnings warnings;
  session.atomically([&] {
    for (const Transfer& transfer : transfers)
      if (transfer.action == Action::Input) load(session, transfer, origin, warnings);
    session.evaluator();
  });
  std::ranges::move(warnings, std::back_inserter(session.load_warnings));
}

Warnings write_outputs(Session& session, std::span<const Transfer> transfers,
                       const std::optional<std::filesystem::path>& directory, std::ostream& console,
                       const std::stop_token& stop) {
  const Evaluator& evaluator = session.current_evaluator();
  Destination destination{directory.value_or(""), console, count_threads(session.options().threads)};
  for (const Transfer& transfer : transfers) {
    if (transfer.action == Action::Output) {
      write_rows(session, directory ? transfer : sent_to_console(transfer), destination, stop);
    } else if (transfer.action == Action::PrintSize) {
      console << transfer.name << '\t' << evaluator.size(transfer.relation) << '\n';
    }
  }
  check_console(console.flush());
  destination.publish();
  return std::move(destination.warnings);
}

}  // namespace warplog::runtime
