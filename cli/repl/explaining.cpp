#include "cli/repl/explaining.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "cli/profile/summary.hpp"
#include "cli/proofs.hpp"
#include "cli/repl/tokens.hpp"

namespace warplog::cli {
namespace {

using Call = Command::Call;

std::uint32_t parse_number(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    throw UsageError(fmt::format("expected a whole number below 2^32, found {}", text));
  return number;
}

std::string describe_size(const Relation& relation) {
  try {
    return relation.is_on_demand() ? "on demand" : std::to_string(relation.size());
  } catch (const UsageError&) {
    return "inline";
  }
}

bool derives(const Rule& rule, std::string_view relation) {
  const std::vector<Token> tokens = tokens_of(rule.text);
  for (std::size_t at = 0; at + 1 < tokens.size() && tokens[at].text != ":-"; ++at) {
    if (tokens[at].text == relation && tokens[at + 1].text == "(") return true;
  }
  return false;
}

/// By its number, or all those of a relation.
std::vector<Rule> select_rules(const Database& database, const Token& token) {
  std::vector<Rule> rules = database.rules();
  if (token.kind == Token::Kind::Number) {
    const std::uint32_t number = parse_number(token.text);
    if (number == 0 || number > rules.size())
      throw UsageError(fmt::format("there is no rule {}; .rules lists them", number));
    return {rules[number - 1]};
  }
  const std::string relation = database[std::string(token.text)].name();
  std::erase_if(rules, [&](const Rule& rule) { return !derives(rule, relation); });
  if (rules.empty()) throw UsageError(relation + " has no rules");
  return rules;
}

const Receipt& last_receipt(const Call& call) {
  const std::optional<Receipt>& receipt = call.shell.workspace.receipt();
  if (!receipt) throw UsageError("nothing has run yet");
  return *receipt;
}

}  // namespace

void show_relations(const Call& call) {
  Table table{{{"relation"}, {"columns"}, {.name = "rows", .is_numeric = true}}};
  for (const Relation& relation : call.shell.workspace.up_to_date(call.stop).relations()) {
    std::vector<std::string> columns;
    for (const auto& [name, type] : relation.columns()) columns.push_back(fmt::format("{}: {}", name, to_string(type)));
    table.rows.push_back({relation.name(), fmt::to_string(fmt::join(columns, ", ")), describe_size(relation)});
  }
  std::ranges::sort(table.rows);
  call.shell.screen.show_table(table);
}

void show_rules(const Call& call) {
  const Screen& screen = call.shell.screen;
  std::size_t number = 0;
  // Not a table, which would cut long rules.
  for (const auto& [text, file, line] : call.shell.workspace.rules()) {
    ++number;
    screen.show_text(screen.is_interactive() ? fmt::format("{:>3}  {}  ({}:{})\n", number, text, file, line)
                                             : fmt::format("{}\t{}\t{}:{}\n", number, text, file, line));
  }
}

void show_plan(const Call& call) {
  Shell& shell = call.shell;
  Database& database = shell.workspace.up_to_date(call.stop);
  const std::vector<Token> tokens = tokens_of(call.entry.text);
  if (tokens.size() == 1 || (tokens.size() == 2 && tokens.back().kind == Token::Kind::Stop)) {
    for (const Rule& rule : select_rules(database, tokens.front()))
      shell.screen.show_text(rule.text + '\n' + database.plan(rule.text));
    return;
  }
  shell.workspace.ask({call.entry.text, call.entry.origin}, call.stop,
                      [&](Database&, const auto& rule) { shell.screen.show_text(database.plan(rule)); });
}

void show_receipt(const Call& call) {
  const Receipt& receipt = last_receipt(call);
  Table table{{{"key"}, {"value"}},
              {{"status", std::string(to_string(receipt.status))},
               {"device", std::string(to_string(receipt.device))},
               {"iterations", std::to_string(receipt.iterations)},
               {"launches", std::to_string(receipt.launches)},
               {"peak_bytes", std::to_string(receipt.peak_bytes)}}};
  for (const Receipt::Stratum& stratum : receipt.strata) {
    table.rows.push_back({"stratum", fmt::format("{}: {} in {} round{}", fmt::join(stratum.relations, ", "),
                                                 stratum.updated ? "updated" : "computed", stratum.rounds,
                                                 stratum.rounds == 1 ? "" : "s")});
  }
  call.shell.screen.show_table(table);
}

void show_profile(const Call& call) {
  call.shell.screen.show_stream(call.stop, [&](std::ostream& stream) { print_profile(last_receipt(call), stream); });
}

void show_why(const Call& call) {
  Shell& shell = call.shell;
  Source fact{call.entry.text, call.entry.origin};
  std::uint32_t depth = shell.why_depth;
  const std::vector<Token> tokens = tokens_of(call.entry.text);
  if (tokens.size() > 1 && tokens.back().kind == Token::Kind::Number) {
    depth = parse_number(tokens.back().text);
    fact.text.erase(tokens.back().begin);
  }
  const std::string deeper = fmt::format(".why {}", trimmed(fact.text));
  shell.workspace.ask(fact, call.stop, [&](Database& database, const auto& text) {
    const std::string proof =
        describe_proof(database, text, {depth, call.stop, shell.workspace.timeout()}, deeper, ".whynot");
    shell.screen.show_stream(call.stop, [&](std::ostream& stream) { stream << proof; });
  });
}

void show_why_not(const Call& call) {
  const Source source{call.entry.text, call.entry.origin};
  call.shell.workspace.ask(source, call.stop, [&](Database& database, const auto& fact) {
    call.shell.screen.show_text(to_string(database.why_not(fact, {call.stop, call.shell.workspace.timeout()})));
  });
}

void set_depth(const Call& call) { call.shell.why_depth = parse_number(call.words.front()); }

}  // namespace warplog::cli
