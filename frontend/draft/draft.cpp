#include "frontend/draft.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "frontend/draft/state.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/statements.hpp"

namespace warplog::frontend {
namespace {

bool is_rule(const syntax::Rule& rule) { return !syntax::is_literal_fact(rule); }

bool has_only_known_facts(const syntax::Scope& text, const Program& program) {
  if (!directive_places(text).empty() || std::ranges::any_of(text.rules, is_rule)) return false;
  std::set<std::string_view> unknown;
  for (const auto& [key, table] : text.facts) unknown.insert(key.first);
  for (const syntax::Rule& fact : text.rules) unknown.insert(fact.heads.front().name.text);
  for (const Relation& relation : program.relations) unknown.erase(relation.name);
  return unknown.empty();
}

/// The statements that hold constants, other than facts, with symbols of their own.
syntax::Tree set_rules_aside(syntax::Tree& tree) {
  syntax::Tree kept{.scope = {.lattices = tree.scope.lattices, .components = std::exchange(tree.scope.components, {})}};
  std::ranges::copy_if(tree.scope.rules, std::back_inserter(kept.scope.rules), is_rule);
  // A plan has no effect, and need not fit what later texts make of the program.
  for (syntax::Rule& rule : kept.scope.rules) rule.plan.clear();
  move_symbols(kept.scope, tree.symbols, kept.symbols);
  return kept;
}

void swap_facts(std::vector<Relation>& left, std::vector<Relation>& right) {
  for (std::size_t id = 0; id < left.size(); ++id) {
    std::swap(left[id].facts, right[id].facts);
    std::swap(left[id].fact_count, right[id].fact_count);
  }
}

Program copy_without_facts(Program& program) {
  std::vector<Relation> aside(program.relations.size());
  swap_facts(program.relations, aside);
  Program copy = program;
  swap_facts(program.relations, aside);
  return copy;
}

}  // namespace

syntax::Scope Draft::State::declarations() const {
  syntax::Scope scope{.types = tree.scope.types,
                      .functors = tree.scope.functors,
                      .lattices = tree.scope.lattices,
                      .pragmas = tree.scope.pragmas};
  scope.relations.reserve(tree.scope.relations.size());
  for (const syntax::RelationDeclaration& relation : tree.scope.relations) {
    // Any other inline relation is all stored, and can be read without restrictions.
    const bool is_inlined = program.relations[scope.relations.size()].is_inlined;
    scope.relations.push_back({.name = relation.name, .columns = relation.columns, .delta_of = relation.delta_of});
    if (is_inlined) scope.relations.back().qualifiers = relation.qualifiers;
  }
  return scope;
}

void Draft::State::prepend(syntax::Scope statements, syntax::Tree& newer) const {
  move_symbols(statements, tree.symbols, newer.symbols);
  append(statements, std::move(newer.scope));
  newer.scope = std::move(statements);
}

Revision Draft::from_file(const std::filesystem::path& path, const CompileOptions& options, Constants& constants) {
  Compiler compiler(options, &constants);
  compiler.read_file(path);
  compiler.complete_program();
  return revise(compiler, std::make_shared<CompileOptions>(options));
}

Revision Draft::from_text(Text text, const CompileOptions& options, Constants& constants) {
  Compiler compiler(options, &constants);
  compiler.read(std::move(text));
  compiler.complete_program();
  return revise(compiler, std::make_shared<CompileOptions>(options));
}

Revision Draft::add(Text text) const {
  Compiler compiler = state_->compiler();
  compiler.read(std::move(text));
  if (has_only_known_facts(compiler.tree().scope, state_->program)) return with_facts(compiler);

  state_->prepend(state_->tree.scope, compiler.tree());
  compiler.instantiate(state_->tree.scope.instances.size());
  if (!compiler.has_failed()) declare_heads(compiler.unit());
  return revise(compiler, state_->options);
}

Revision Draft::retract(Text text) const {
  Compiler compiler = state_->compiler();
  compiler.read(std::move(text));
  if (compiler.has_failed()) return {.compilation = compiler.finish()};
  const std::vector<bool> goes = state_->match_rules(compiler.unit());
  if (std::erase_if(compiler.tree().scope.rules, is_rule) == 0) return with_facts(compiler);

  syntax::Scope rest = state_->tree.scope;
  std::size_t index = 0;
  for (syntax::Rule& rule : std::exchange(rest.rules, {})) {
    if (!goes[index++]) rest.rules.push_back(std::move(rule));
  }
  state_->prepend(std::move(rest), compiler.tree());
  return revise(compiler, state_->options);
}

Revision Draft::revise(Compiler& compiler, std::shared_ptr<const CompileOptions> options) {
  syntax::Tree kept = set_rules_aside(compiler.tree());
  Revision revision{.compilation = compiler.finish()};
  if (!revision.compilation.program) return revision;

  // The rest is taken after the passes, which fix the order of the directives.
  compiler.tree().scope.lattices.clear();
  append(kept.scope, std::move(compiler.tree().scope));
  SourceManager sources = compiler.unit().sources;
  sources.keep_only(all_places(kept.scope));
  revision.draft =
      Draft(std::make_shared<State>(State{std::move(options), compiler.unit().constants, std::move(sources),
                                          std::move(kept), copy_without_facts(*revision.compilation.program)}));
  return revision;
}

Revision Draft::with_facts(Compiler& compiler) const {
  state_->prepend(state_->declarations(), compiler.tree());
  Revision revision{.compilation = compiler.finish()};
  if (!revision.compilation.program) return revision;

  Program program = state_->program;
  swap_facts(program.relations, revision.compilation.program->relations);
  revision.compilation.program = std::move(program);
  revision.draft = *this;
  return revision;
}

}  // namespace warplog::frontend
