#include "cli/repl/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "cli/repl/completion.hpp"
#include "cli/repl/explaining.hpp"
#include "cli/repl/tokens.hpp"

namespace warplog::cli {
namespace {

using Call = Command::Call;

std::vector<std::string> split_words(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; !(stream >> std::ws).eof(); words.push_back(word)) {
    const char quote = stream.peek() == '\'' ? '\'' : '"';
    const bool is_quoted = stream.peek() == quote;
    if (!(stream >> std::quoted(word, quote))) throw UsageError("a quote is not closed");
    if (!is_quoted && (word == "//" || (word.starts_with("//") && !words.empty()))) break;
  }
  return words;
}

std::filesystem::path path_of(const std::string& word) {
  const char* const home = std::getenv("HOME");
  return word.starts_with("~/") && home != nullptr ? home + word.substr(1) : word;
}

/// The last may lack its full stop.
std::vector<Source> split_statements(const Entry& entry) {
  std::vector<Source> statements;
  std::string rest = entry.text;
  const auto take_up_to = [&](std::size_t end) {
    statements.push_back({rest.substr(0, end), entry.origin});
    std::replace_if(rest.data(), rest.data() + end, [](char byte) { return byte != '\n'; }, ' ');
  };
  const std::vector<Token> tokens = tokens_of(entry.text);
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::Stop) take_up_to(token.end());
  }
  if (tokens.back().kind != Token::Kind::Stop) statements.push_back({rest + '.', entry.origin});
  return statements;
}

void show_help(const Call& call) {
  std::string text =
      "Type facts, rules and directives as in a program, and queries such as\n"
      "  ?- path(1, x), !edge(1, x).\n"
      "  ?- cost(part, total) order by -total, part limit 10 timeout 2.\n\n";
  for (const Command& command : commands())
    text += fmt::format("{:<24}{}\n", fmt::format("{} {}", command.name, command.usage), command.purpose);
  call.shell.screen.show_text(text);
}

void retract(const Call& call) { call.shell.workspace.retract(split_statements(call.entry), call.stop); }

void load(const Call& call) { call.shell.workspace.load(path_of(call.words[0]), call.stop); }

void import_file(const Call& call) {
  call.shell.workspace.import_file(call.words[0], path_of(call.words[1]), call.stop);
}

void export_file(const Call& call) {
  Workspace& workspace = call.shell.workspace;
  workspace.warn(workspace.up_to_date(call.stop).export_file(call.words[0], path_of(call.words[1]), call.stop));
}

void save(const Call& call) {
  const std::filesystem::path directory = path_of(call.words[0]);
  call.shell.workspace.up_to_date(call.stop).save(directory);
  call.shell.screen.show_note(
      fmt::format("run it with: warplog -F {} {}", directory.string(), (directory / "program.dl").string()));
}

void checkpoint(const Call& call) { call.shell.workspace.up_to_date(call.stop).checkpoint(path_of(call.words[0])); }

void open(const Call& call) { call.shell.workspace.open(path_of(call.words[0])); }

void begin(const Call& call) { call.shell.workspace.begin(call.stop); }

void commit(const Call& call) { call.shell.workspace.commit(call.stop); }

void roll_back(const Call& call) { call.shell.workspace.roll_back(); }

void watch(const Call& call) {
  Workspace& workspace = call.shell.workspace;
  if (!call.words.empty()) return workspace.set_watched(call.words[0], true);
  for (const std::string& relation : workspace.watched()) call.shell.screen.show_text(relation + '\n');
}

void unwatch(const Call& call) {
  Workspace& workspace = call.shell.workspace;
  if (!call.words.empty()) return workspace.set_watched(call.words[0], false);
  for (const std::string& relation : std::set(workspace.watched())) workspace.set_watched(relation, false);
}

void set_timer(const Call& call) {
  const std::string setting = !call.words.empty() ? call.words[0] : call.shell.shows_time ? "off" : "on";
  if (setting != "on" && setting != "off") throw UsageError("expected on or off, found " + setting);
  call.shell.shows_time = setting == "on";
  call.shell.screen.show_note("the timer is " + setting);
}

void reset(const Call& call) { call.shell.workspace.reset(); }

void quit(const Call& call) { call.shell.has_quit = true; }

constexpr auto kCommands = std::to_array<Command>({
    {".retract", "FACT|RULE", "Take a given fact or a rule back", 1, Command::kText, retract},
    {".why", "FACT [DEPTH]", "Prove a fact", 1, Command::kText, show_why},
    {".whynot", "FACT", "Show where each rule for a fact fails", 1, Command::kText, show_why_not},
    {".depth", "N", "Cut proofs at this depth", 1, 1, set_depth},
    {".relations", "", "List the relations, with their columns and sizes", 0, 0, show_relations},
    {".rules", "", "List the rules, with their numbers", 0, 0, show_rules},
    {".plan", "RULE|N|RELATION", "Show the steps that rules take", 1, Command::kText, show_plan},
    {".load", "FILE.dl", "Add a program, and read its inputs", 1, 1, load},
    {".import", "RELATION FILE", "Give a relation the facts of a file", 2, 2, import_file},
    {".export", "RELATION FILE", "Write a relation's rows to a file", 2, 2, export_file},
    {".save", "DIR", "Write the program and its given facts", 1, 1, save},
    {".checkpoint", "FILE", "Write the whole database, with its results", 1, 1, checkpoint},
    {".open", "FILE", "Go on with a checkpoint or a saved folder instead", 1, 1, open},
    {".begin", "", "Start a transaction", 0, 0, begin},
    {".commit", "", "Keep the entries since .begin", 0, 0, commit},
    {".rollback", "", "Take the entries since .begin back", 0, 0, roll_back},
    {".watch", "[RELATION]", "Show the rows that come and go, or list what is watched", 0, 1, watch},
    {".unwatch", "[RELATION]", "Stop watching a relation, or all", 0, 1, unwatch},
    {".receipt", "", "Show what the last run took", 0, 0, show_receipt},
    {".profile", "", "Show what each rule cost in the last run", 0, 0, show_profile},
    {".timer", "[on|off]", "Show how long each entry takes", 0, 1, set_timer},
    {".reset", "", "Start again with an empty database", 0, 0, reset},
    {".help", "", "Show this list", 0, 0, show_help},
    {".quit", "", "Leave, as Ctrl-D and .exit do", 0, 0, quit},
});

}  // namespace

std::span<const Command> commands() { return kCommands; }

const Command* find_command(std::string_view name) {
  const auto* const found =
      std::ranges::find(kCommands, name == ".exit" || name == ".q" ? ".quit" : name, &Command::name);
  return found == kCommands.end() ? nullptr : found;
}

void run_command(Shell& shell, const Entry& entry, const std::stop_token& stop) {
  const Command* const command = find_command(entry.command);
  if (command == nullptr) {
    const std::optional<std::string_view> suggestion = suggest_command(entry.command);
    throw UsageError(fmt::format("there is no command '{}'; {}", entry.command,
                                 suggestion ? fmt::format("did you mean '{}'?", *suggestion) : ".help lists them"));
  }
  const bool takes_text = command->most_words == Command::kText;
  const std::vector<Token> tokens = tokens_of(entry.text);
  const bool is_bare = command->most_words == 0 && (tokens.empty() || (tokens.size() == 1 && tokens[0].text == "."));
  const Call call{shell, entry, takes_text || is_bare ? std::vector<std::string>() : split_words(entry.text), stop};
  const std::size_t count = takes_text ? tokens.size() : call.words.size();
  if (count < command->least_words || count > command->most_words)
    throw UsageError(
        fmt::format("{} takes {}", command->name, command->usage.empty() ? "no arguments" : command->usage));
  command->carry_out(call);
}

}  // namespace warplog::cli
