// A database as a program and its files.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "runtime/directives.hpp"
#include "runtime/evaluation/backends.hpp"
#include "runtime/exchange/rows.hpp"
#include "runtime/writing.hpp"
#include "support/saved_heading.hpp"

namespace warplog::runtime {
namespace {

using Action = frontend::Directive::Action;

constexpr std::string_view kSymbolList = "symbols_as_met";

/// Leaves no file if the format cannot hold the facts.
bool try_to_write(Session& session, RelationId id, const std::string& file, Destination& destination) {
  const std::size_t files_before = destination.files.size();
  try {
    write_rows(session, transfer_for_file(session, Action::Output, id, file), Part::GivenFacts, destination, {});
    if (std::exchange(destination.warnings, {}).empty()) return true;
  } catch (const OutputError&) {
    // The caller tries another format. Any other cause is reported when program.dl fails too.
  }
  while (destination.files.size() > files_before) destination.files.pop_back();
  return false;
}

std::string facts_as_text(Session& session, RelationId id) {
  const frontend::Relation& relation = session.program().relations[id];
  Fetched facts;
  session.evaluator().query([&](QueryContext& context) { facts = context.fetch(context.given_facts(id)); });
  std::string text;
  for (const Row& row : make_rows(std::move(facts), relation.columns, session.dictionary())) {
    const std::string record = to_string(Record{row});
    text += fmt::format("{}({}).\n", relation.name, record.substr(1, record.size() - 2));
  }
  return text;
}

/// Anyone can read text, but it cannot hold every symbol, and JSON only those in UTF-8. An inline relation can have no
/// `.input`. Returns the statements that give the facts.
std::string save_facts(Session& session, RelationId id, Destination& destination) {
  const frontend::Relation& relation = session.program().relations[id];
  if (relation.is_inlined) return facts_as_text(session, id);
  if (std::ranges::none_of(relation.columns, is_compound) &&
      try_to_write(session, id, relation.name + ".facts", destination))
    return fmt::format(".input {}\n", relation.name);
  if (try_to_write(session, id, relation.name + ".json", destination))
    return fmt::format(".input {}(IO=jsonfile)\n", relation.name);
  return facts_as_text(session, id);
}

/// Facts that make a reload number the symbols in their present order, if results depend on that order.
std::string list_symbols(Session& session) {
  const SymbolTable& symbols = session.symbols();
  if (symbols.size() == 0 || !depends_on_symbol_order(session.program())) return "";
  std::string text = "// choice-domain, ord and autoinc go by the order in which symbols are met.\n";
  if (std::ranges::count(session.program().relations, kSymbolList, &frontend::Relation::name) == 0)
    text += fmt::format(".decl {0}(text: symbol)\n.pragma \"suppress-warnings\" \"{0}\"\n", kSymbolList);
  for (frontend::Value symbol = 0; std::cmp_less(symbol, symbols.size()); ++symbol)
    if (symbols.contains(symbol))
      text += fmt::format("{}({}).\n", kSymbolList, to_string(warplog::Value(std::string(symbols.text(symbol)))));
  return text;
}

void save(Session& session, const std::filesystem::path& directory) {
  std::string source = std::string(kSavedHeading) + '\n' + list_symbols(session) + session.draft().source();
  std::error_code error;
  if (std::filesystem::create_directories(directory, error); error)
    throw OutputError(fmt::format("cannot make {}: {}", directory.string(), error.message()));

  std::ostringstream unused;
  Destination destination{directory, unused, count_threads(session.options().threads)};
  for (RelationId id = 0; id < session.program().relations.size(); ++id) {
    const frontend::Relation& relation = session.program().relations[id];
    if (session.evaluator().has_facts(id)) source += save_facts(session, id, destination);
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

}  // namespace

bool is_saved_directory(const std::filesystem::path& directory) {
  const std::filesystem::path program = directory / "program.dl";
  if (std::error_code ignored; !std::filesystem::is_regular_file(program, ignored)) return false;
  const std::string heading = std::string(kSavedHeading) + '\n';
  std::string start(heading.size(), '\0');
  return std::ifstream(program).read(start.data(), std::ssize(start)) && start == heading;
}

}  // namespace warplog::runtime

void warplog::Database::save(const std::filesystem::path& directory) {
  session_->call([&] { runtime::save(*session_, directory); });
}
