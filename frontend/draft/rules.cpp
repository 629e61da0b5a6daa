// Listing and finding a draft's rules.
#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <utility>

#include "frontend/draft/state.hpp"
#include "frontend/draft/write.hpp"
#include "frontend/statements.hpp"
#include "frontend/walk.hpp"

namespace warplog::frontend {
namespace {

/// The same for rules that differ only in layout and in the names of their variables.
std::string canonical_text(syntax::Rule rule, const SymbolPool& symbols) {
  std::map<std::string, std::size_t> numbers;
  walk(rule, [&](syntax::Expression& expression) {
    if (expression.form != syntax::Expression::Form::Variable) return;
    std::string& name = expression.name.text;
    name = fmt::format("v{}", numbers.try_emplace(name, numbers.size()).first->second);
  });
  return write(rule, symbols);
}

void report_unmatched(const syntax::Rule& rule, Reporter& reporter) {
  if (rule.body.span.end == 0) {
    reporter.error(rule.span, "a fact to retract can hold only constants");
  } else {
    reporter.error(rule.span, "the program has no such rule",
                   {"a rule may differ only in spacing, comments and the names of its variables"});
  }
}

}  // namespace

std::vector<bool> Draft::State::match_rules(const Unit& unit) const {
  for (const Span place : directive_places(unit.tree.scope)) {
    unit.reporter.error(place, "only facts and rules can be retracted");
  }

  std::multimap<std::string, const syntax::Rule*> wanted;
  std::set<std::string_view> heads;
  for (const syntax::Rule& rule : unit.tree.scope.rules) {
    if (is_literal_fact(rule)) continue;
    wanted.emplace(canonical_text(rule, unit.tree.symbols), &rule);
    heads.insert(rule.heads.front().name.text);
  }

  std::vector<bool> matches(tree.scope.rules.size());
  std::set<std::string> found;
  for (std::size_t i = 0; i < matches.size() && !wanted.empty(); ++i) {
    const syntax::Rule& rule = tree.scope.rules[i];
    if (!heads.contains(rule.heads.front().name.text)) continue;
    std::string text = canonical_text(rule, tree.symbols);
    matches[i] = wanted.contains(text);
    found.insert(std::move(text));
  }
  for (const auto& [text, rule] : wanted) {
    if (!found.contains(text)) report_unmatched(*rule, unit.reporter);
  }
  return matches;
}

std::vector<Position> Draft::find_rule(Text text) const {
  Compiler compiler = state_->compiler();
  compiler.read(std::move(text));
  const std::vector<bool> matches = state_->match_rules(compiler.unit());
  std::vector<Position> positions;
  for (std::size_t i = 0; i < matches.size() && !compiler.has_failed(); ++i) {
    if (matches[i]) positions.push_back(state_->sources.position(state_->tree.scope.rules[i].span));
  }
  return positions;
}

std::vector<WrittenRule> Draft::rules() const { return write_rules(state_->tree, state_->sources); }

std::string Draft::source() const {
  // What a draft stores can have directives, which an inline relation cannot.
  syntax::Tree tree = state_->tree;
  for (std::size_t id = 0; id < tree.scope.relations.size(); ++id)
    if (!state_->program.relations[id].is_inlined)
      std::erase_if(tree.scope.relations[id].qualifiers,
                    [](const syntax::Name& name) { return name.text == "inline"; });
  return (state_->options->legacy ? ".pragma \"legacy\" \"\"\n" : "") + write_without_data(tree);
}

}  // namespace warplog::frontend
