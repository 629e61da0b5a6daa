#include "cli/repl/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <utility>

#include "cli/progress_line.hpp"
#include "cli/repl/tokens.hpp"
#include "cli/settings.hpp"
#include "support/read_file.hpp"
#include "support/saved_heading.hpp"

namespace warplog::cli {
namespace {

class RoundPrinter final : public DebugListener {
 public:
  RoundPrinter(const Screen& screen, std::map<std::string, std::uint64_t>& rows) : screen_(screen), rows_(rows) {}

  bool on_rows(const DebugEvent& event) override {
    screen_.show_round(event);
    rows_[std::string(event.relation)] += static_cast<std::uint64_t>(event.tensor.shape[0]);
    return std::cout.flush().good();
  }

 private:
  const Screen& screen_;
  std::map<std::string, std::uint64_t>& rows_;
};

/// What `IO=stdin` reads.
class TakenInput final : public std::streambuf {
  int_type underflow() override { throw InputError("the REPL reads its entries from standard input; use a file"); }
};

/// With the entry's name for those that the library, or the preprocessor, gives its text.
ProgramError placed(const ProgramError& error, const Origin& origin) {
  std::string message = error.what();
  for (const std::string_view name : {"<query>:", "<fact>:", "<rule>:", "<macros>:"}) {
    for (std::size_t at = 0; (at = message.find(name, at)) != std::string::npos; ++at) {
      const bool has_line = message[at + name.size()] != ' ';
      message.replace(at, name.size(), origin.name + (has_line ? ":" : fmt::format(":{}:", origin.line)));
    }
  }
  return ProgramError(message);
}

std::string add_text(Database& database, const Source& expanded, const Origin& origin) {
  try {
    return database.add(expanded.text, expanded.origin);
  } catch (const ProgramError& error) {
    throw placed(error, origin);
  }
}

std::vector<Source> lost_rules(std::vector<Rule> before, const std::vector<Rule>& after) {
  std::vector<Source> lost;
  auto kept = after.begin();
  for (Rule& rule : before) {
    if (kept != after.end() && kept->text == rule.text) {
      ++kept;
    } else {
      lost.push_back({std::move(rule.text), {std::move(rule.file), rule.line}});
    }
  }
  return lost;
}

}  // namespace

Workspace::Workspace(const Arguments& arguments, std::optional<Database>& database, std::optional<Receipt> receipt,
                     const Screen& screen)
    : arguments_(arguments),
      database_(database),
      receipt_(std::move(receipt)),
      screen_(screen),
      macros_(arguments.options.include_directories) {
  if (!database_) {
    reset();
    return;
  }
  list_relations();
  const std::filesystem::path program = arguments.program.value();
  if (arguments.options.preprocess && std::filesystem::is_regular_file(program))
    macros_.learn({read_file(program).value_or(""), {program.string()}});
}

void Workspace::add(const Source& source, const std::stop_token& stop) {
  add(source, std::nullopt, stop);
  has_typed_outputs_ |= std::ranges::count(tokens_of(source.text), ".output", &Token::text) > 0;
}

void Workspace::add(const Source& source, const std::optional<std::filesystem::path>& saved_in,
                    const std::stop_token& stop) {
  Database& database = up_to_date(stop);
  const Source expanded = macros_.apply(source);
  change([&] {
    const std::string warnings = add_text(database, expanded, source.origin);
    TakenInput taken;
    std::istream console(&taken);
    console.exceptions(std::ios::badbit);
    database.load_inputs(saved_in.value_or(fact_directory(arguments_, database)), console, Directives::Latest);
    screen_.complain(warnings);
    evaluate(stop);
    if (!saved_in) write_outputs(stop);
  });
  if (arguments_.options.preprocess) macros_.learn(source);
  list_relations();
}

void Workspace::load(const std::filesystem::path& file, const std::stop_token& stop) {
  std::optional<std::string> text = read_file(file);
  if (!text) throw UsageError("cannot read " + file.string());
  const auto saved_in = text->starts_with(kSavedHeading) ? std::optional(file.parent_path()) : std::nullopt;
  // The preprocessor looks beside a file only if it has opened that itself.
  if (arguments_.options.preprocess && text->find('#') != std::string::npos && std::filesystem::is_regular_file(file))
    return add({fmt::format("#include \"{}\"", file.string()), {"<load>"}}, saved_in, stop);
  add({std::move(*text), {file.string()}}, saved_in, stop);
}

void Workspace::import_file(const std::string& relation, const std::filesystem::path& file,
                            const std::stop_token& stop) {
  Database& database = up_to_date(stop);
  change([&] {
    database.import_file(relation, file);
    evaluate(stop);
  });
  list_relations();
}

void Workspace::retract(std::span<const Source> statements, const std::stop_token& stop) {
  Database& database = up_to_date(stop);
  // `atomically` takes back only additions.
  std::vector<Source> removed;
  try {
    for (const Source& statement : statements) {
      const Source expanded = macros_.apply(statement);
      const std::vector<Rule> before = database.rules();
      if (!database.retract(expanded.text, expanded.origin))
        throw UsageError(fmt::format("this is not among the given facts: {}", trimmed(statement.text)));
      std::vector<Source> lost = lost_rules(before, database.rules());
      if (lost.empty()) lost = {expanded};
      removed.insert(removed.end(), lost.begin(), lost.end());
    }
    evaluate(stop);
  } catch (const std::exception&) {
    is_up_to_date_ = false;
    for (const Source& source : removed) database.add(source.text, source.origin);
    throw;
  }
}

void Workspace::reset() {
  require_no_transaction();
  arguments_.program.reset();
  database_.reset();
  database_.emplace(open_database(arguments_));
  start_afresh();
}

void Workspace::open(const std::filesystem::path& path) {
  require_no_transaction();
  database_ = open_stored(path, arguments_);
  start_afresh();
}

void Workspace::start_afresh() {
  macros_ = Macros(arguments_.options.include_directories);
  receipt_.reset();
  relations_.clear();
  list_relations();
  watched_.clear();
  is_up_to_date_ = has_typed_outputs_ = outputs_are_stale_ = false;
}

void Workspace::begin(const std::stop_token& stop) {
  require_no_transaction();
  open_ = OpenTransaction{up_to_date(stop).transaction(), macros_, relations_, has_typed_outputs_};
}

void Workspace::commit(const std::stop_token& stop) {
  // The commit's own run then has nothing to do, so a stop leaves the transaction open.
  if (open_) static_cast<void>(up_to_date(stop));
  const Receipt receipt = take_transaction().transaction.commit();
  if (receipt.status != Status::Converged) throw RunFailure(receipt);
}

void Workspace::roll_back() {
  OpenTransaction ended = take_transaction();
  for (const std::string& relation : std::set(watched_))
    if (!ended.relations.contains(relation)) set_watched(relation, false);
  macros_ = std::move(ended.macros);
  relations_ = std::move(ended.relations);
  outputs_are_stale_ = has_typed_outputs_ = ended.has_typed_outputs;
  is_up_to_date_ = false;
  ended.transaction.roll_back();
}

void Workspace::require_no_transaction() const {
  if (open_) throw UsageError("a transaction is open; end it with .commit or .rollback");
}

Workspace::OpenTransaction Workspace::take_transaction() {
  if (!open_) throw UsageError("no transaction is open; .begin starts one");
  return std::exchange(open_, std::nullopt).value();
}

void Workspace::finish(const std::stop_token& stop) {
  if (!outputs_are_stale_) return;
  const std::string directory = output_directory(arguments_, *database_);
  std::ostringstream shown_before;
  if (directory != kStandardOutput)
    warn(up_to_date(stop).write_outputs(directory, shown_before, stop, Directives::Added));
}

Database& Workspace::up_to_date(const std::stop_token& stop) {
  if (is_up_to_date_) return database_.value();
  // This state has converged before, perhaps over many entries, so no limit for one entry applies.
  const Receipt receipt = run({.stop = stop}, false);
  if (receipt.status != Status::Converged) throw RunFailure(receipt);
  is_up_to_date_ = true;
  return database_.value();
}

void Workspace::ask(const Source& source, const std::stop_token& stop,
                    const std::function<void(Database&, const std::string&)>& question) {
  Database& database = up_to_date(stop);
  read_text(source, [&](const std::string& text) { question(database, text); });
}

void Workspace::read_text(const Source& source, const std::function<void(const std::string&)>& read) const {
  const Source expanded = macros_.apply(source);
  if (expanded.text != source.text) return read(expanded.text);
  try {
    return read(source.text);
  } catch (const ProgramError&) {
    // Moving the text to its line costs time, so it is done only for an error message.
  }
  try {
    read(std::string(source.origin.line - 1, '\n') + source.text);
  } catch (const ProgramError& error) {
    throw placed(error, source.origin);
  }
}

void Workspace::set_watched(const std::string& relation, bool is_watched) {
  database_->set_debug_state(relation, is_watched);
  watched_.erase(relation);
  if (is_watched) watched_.insert(relation);
}

void Workspace::warn(const std::vector<std::string>& warnings) const {
  if (!gives_warnings(arguments_.options)) return;
  for (const std::string& warning : warnings) {
    if (screen_.is_interactive() || !warning.starts_with("note:")) screen_.complain(warning);
  }
}

void Workspace::change(const std::function<void()>& action) {
  try {
    database_->atomically(action);
  } catch (const std::exception&) {
    is_up_to_date_ = false;
    throw;
  }
}

void Workspace::evaluate(const std::stop_token& stop) {
  const Receipt receipt = run(
      {.max_iterations = arguments_.max_iterations, .timeout = arguments_.timeout, .stop = stop}, !watched_.empty());
  if (!receipt_ || !receipt.strata.empty() || receipt.status != Status::Converged) receipt_ = receipt;
  if (receipt.status != Status::Converged) throw RunFailure(receipt);
  // Neither loading nor a short run checks for a stop request, so it is checked here.
  if (stop.stop_requested()) throw RunFailure({.status = Status::Cancelled, .message = "cancelled"});
  show_changes(stop);
  outputs_are_stale_ = has_typed_outputs_;
}

Receipt Workspace::run(RunOptions options, bool is_watched) {
  rows_in_rounds_.clear();
  database_->set_debug_listener(is_watched ? std::make_shared<RoundPrinter>(screen_, rows_in_rounds_) : nullptr);
  options.profile = true;
  Receipt receipt = [&] {
    ProgressLine progress;
    if (!is_watched) options.progress = progress.listener();
    return database_->run(options);
  }();
  warn(receipt.warnings);
  return receipt;
}

void Workspace::show_changes(const std::stop_token& stop) {
  for (const std::string& name : watched_) {
    try {
      screen_.show_change(database_.value()[name], rows_in_rounds_[name], stop);
    } catch (const UsageError&) {
      // Runs do not derive a relation that is on demand or inline.
    }
  }
}

void Workspace::write_outputs(const std::stop_token& stop) {
  const std::string directory = output_directory(arguments_, *database_);
  screen_.show_stream(stop, [&](std::ostream& console) {
    if (directory == kStandardOutput) return database_->print_outputs(console, Directives::Latest);
    warn(database_->write_outputs(directory, console, stop, Directives::Latest));
  });
}

void Workspace::list_relations() {
  for (const Relation& relation : database_->relations()) relations_.insert(relation.name());
}

}  // namespace warplog::cli
