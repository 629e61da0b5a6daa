// What a Database tells of its own reasoning: rules, plans and proofs.
#include <algorithm>

#include "planner/stratum/plan.hpp"
#include "planner/stratum/print.hpp"
#include "runtime/deadline.hpp"
#include "runtime/exchange/values.hpp"
#include "runtime/explain/explainer.hpp"
#include "runtime/session.hpp"

namespace warplog {
namespace {

using runtime::Fact;
using runtime::RelationId;
using runtime::Session;

/// A statement on its own may lack its full stop.
frontend::Text as_statement(std::string text, const char* name) {
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return {text.ends_with('.') ? text : text + '.', name};
}

Fact parse_fact(Session& session, const std::string& text) {
  const frontend::CompiledQuery query = session.draft().query({text, "<fact>"}, {}, true);
  runtime::refuse_errors(query.diagnostics);
  const frontend::Body body = query.rules.size() == 1 ? query.rules.front().body : frontend::Body{};
  if (body.atoms.size() != 1 || body != frontend::Body{.atoms = body.atoms} ||
      !std::ranges::all_of(body.atoms.front().terms, &frontend::Term::is_constant))
    runtime::refuse_errors(
        {{.position = {"<fact>"}, .message = "expected one fact with a constant in each column, such as path(1, 2)"}});
  Fact fact{body.atoms.front().relation};
  for (const frontend::Term& term : body.atoms.front().terms) fact.values.push_back(term.value);
  return fact;
}

Fact encode_fact(Session& session, const std::string& relation, const Row& row) {
  Fact fact{session.find_readable(relation)};
  runtime::Dictionary dictionary = session.open_dictionary();
  runtime::encode(row, session.program().relations[fact.relation].columns, dictionary, fact.values);
  return fact;
}

template <class Options, class Explain>
auto explain(Session& session, const Options& options, const Explain& explain) {
  const std::vector<frontend::WrittenRule> rules = session.draft().rules();
  const runtime::Dictionary dictionary = session.dictionary();
  return runtime::with_deadline(options.stop, options.timeout, [&](const std::stop_token& stop) {
    return explain(
        runtime::Explainer{session.program(), rules, dictionary, session.records(), session.current_evaluator(), stop});
  });
}

Proof prove(Session& session, const Fact& fact, const WhyOptions& options) {
  return explain(session, options,
                 [&](const auto& explainer) { return runtime::prove(explainer, fact, options.depth); });
}

WhyNot find_failures(Session& session, const Fact& fact, const WhyNotOptions& options) {
  return explain(session, options, [&](const auto& explainer) { return runtime::find_failures(explainer, fact); });
}

std::string describe(const planner::Stratum& stratum, runtime::QueryContext& context) {
  const auto text_of = [&](const planner::Plan& plan) {
    return planner::to_string(plan, context.catalog().schema(),
                              [&](auto symbol) { return context.symbols().text(symbol); });
  };
  const planner::Tuning& tuning = context.catalog().storage().tuning;
  if (stratum.loop_rules.empty()) return text_of(planner::plan_seeds(stratum, context.catalog(), tuning));
  return text_of(planner::plan_loop(stratum, context.catalog(), tuning));
}

std::string plan_present_rules(std::span<const frontend::Position> positions, runtime::QueryContext& context) {
  const auto is_other = [&](const planner::Rule& rule) { return std::ranges::count(positions, rule.position) == 0; };
  std::string text;
  for (const planner::Stratum& whole : context.schedule().strata)
    for (const auto rules :
         {&planner::Stratum::seed_rules, &planner::Stratum::loop_rules, &planner::Stratum::deletion_rules}) {
      if (std::ranges::all_of(whole.*rules, is_other)) continue;
      planner::Stratum part{.relations = whole.relations};
      std::erase_if(part.*rules = whole.*rules, is_other);
      text += describe(part, context);
    }
  const auto has_it = [&](const planner::Stratum& stratum) {
    bool found = std::ranges::any_of(stratum.calling_rules, [&](const auto& rule) { return !is_other({rule}); });
    stratum.for_each_rule([&](const planner::Rule& rule) { found = found || !is_other(rule); });
    return found;
  };
  const auto is_deferred = [&](const auto& entry) { return std::ranges::any_of(entry.second->strata, has_it); };
  const auto calls = [&](const planner::Stratum& stratum) { return !stratum.calling_rules.empty() && has_it(stratum); };
  if (text.empty() && (std::ranges::any_of(context.schedule().deferred, is_deferred) ||
                       std::ranges::any_of(context.schedule().strata, calls)))
    return "  it has to do with a relation on demand, so it is planned for each call\n";
  return text;
}

/// As if the rule derived a relation of its own.
std::string plan_new_rule(const frontend::Rule& rule, const frontend::Program& program,
                          runtime::QueryContext& context) {
  const frontend::Relation& declared = program.relations[rule.head.relation];
  std::vector<frontend::Kind> kinds(declared.columns.size());
  std::ranges::transform(declared.columns, kinds.begin(), &frontend::Column::kind);
  planner::Rule answered{rule};
  context.answer_calls(answered);
  std::vector<planner::Stratum> strata =
      context.scratch().lower(context.scratch().add({declared.name, kinds}), {std::move(answered)});
  context.scratch().derive(std::span(strata).first(strata.size() - 1));
  return describe(strata.back(), context);
}

std::vector<frontend::Rule> compile_new_rule(Session& session, const frontend::Text& text, frontend::Program& program) {
  // A rule whose body is also a query reads nothing that it declares itself.
  const std::size_t body = text.text.find(":-");
  frontend::Compilation compilation = session.draft().add(text).compilation;
  runtime::refuse_errors(compilation.diagnostics);
  if (body == std::string::npos) throw UsageError("expected a rule");
  runtime::refuse_errors(session.draft().query({text.text.substr(body + 2), text.name}, {}).diagnostics);
  program = std::move(compilation.program.value());
  std::vector<frontend::Rule> rules = program.rules;
  std::erase_if(rules, [&](const frontend::Rule& rule) { return rule.position.file != text.name || rule.subsumes; });
  return rules;
}

}  // namespace

Proof Database::why(const std::string& fact, const WhyOptions& options) {
  return session_->call([&] { return prove(*session_, parse_fact(*session_, fact), options); });
}

Proof Database::why(const std::string& relation, const Row& row, const WhyOptions& options) {
  return session_->call([&] { return prove(*session_, encode_fact(*session_, relation, row), options); });
}

WhyNot Database::why_not(const std::string& fact, const WhyNotOptions& options) {
  return session_->call([&] { return find_failures(*session_, parse_fact(*session_, fact), options); });
}

WhyNot Database::why_not(const std::string& relation, const Row& row, const WhyNotOptions& options) {
  return session_->call([&] { return find_failures(*session_, encode_fact(*session_, relation, row), options); });
}

std::vector<Rule> Database::rules() const {
  return session_->call([&] {
    std::vector<Rule> rules;
    for (const auto& [text, position] : session_->draft().rules())
      rules.push_back({text, position.file, position.line});
    return rules;
  });
}

std::string Database::plan(const std::string& rule) {
  return session_->call([&] {
    const frontend::Text text = as_statement(rule, "<rule>");
    const std::vector<frontend::Position> positions = session_->draft().find_rule(text);
    frontend::Program with_rule;
    const auto new_rules =
        positions.empty() ? compile_new_rule(*session_, text, with_rule) : std::vector<frontend::Rule>{};
    session_->bind_functors(frontend::called_functors(new_rules));
    std::string plan;
    session_->current_evaluator().query([&](runtime::QueryContext& context) {
      plan = plan_present_rules(positions, context);
      const frontend::Program& program = session_->program();
      for (const frontend::Rule& present : program.rules)
        if (program.relations[present.head.relation].iterates && std::ranges::count(positions, present.position) > 0)
          plan += "  it iterates: a round runs it for the groups that changed. For all groups, it would be\n" +
                  plan_new_rule(present, program, context);
      for (const frontend::Rule& new_rule : new_rules) plan += plan_new_rule(new_rule, with_rule, context);
    });
    return plan.empty() ? "  it reads an empty relation, so it is not run\n" : plan;
  });
}

}  // namespace warplog
