// Copies what the parser has read into the syntax tree.
#pragma once

#include <string>
#include <vector>

#include "frontend/parse/statement_reader.hpp"
#include "frontend/parse/token_window.hpp"
#include "frontend/reporter.hpp"
#include "frontend/syntax.hpp"

namespace warplog::frontend {

class TreeBuilder {
 public:
  TreeBuilder(const SourceManager& sources, Reporter& reporter, syntax::Tree& tree)
      : sources_(&sources), reporter_(&reporter), tree_(&tree) {}

  /// `includes` are the directives that lead to the statement's text, from the outermost.
  void add(const Parser::StatementContext& statement, const TokenWindow& tokens, const std::vector<Span>& includes);

  [[nodiscard]] syntax::Condition body_of(const Parser::QueryContext& query, const TokenWindow& tokens);

  /// Where the next statement will go.
  [[nodiscard]] syntax::Scope& scope();

  /// Reports the components that were never closed.
  void finish();

 private:
  // Statements, in build_statements.cpp.
  void open_component(const Parser::ComponentOpeningContext& context);
  void close_component(Span brace);
  void add_type(const Parser::TypeDeclarationContext& context);
  void add_relations(const Parser::RelationDeclarationContext& context);
  void add_functor(const Parser::FunctorDeclarationContext& context);
  void add_lattice(const Parser::LatticeDeclarationContext& context);
  void add_directives(const Parser::DirectiveContext& context);
  void check_place(const Parser::StatementContext& statement);
  [[nodiscard]] std::vector<syntax::Attribute> attributes(const Parser::AttributesContext& context) const;
  [[nodiscard]] syntax::ComponentType component_type(const Parser::ComponentTypeContext& context) const;
  [[nodiscard]] std::vector<syntax::Name> names(const std::vector<antlr4::Token*>& tokens) const;
  [[nodiscard]] syntax::Name name(const antlr4::Token* token) const;
  [[nodiscard]] syntax::Name name(const Parser::NameContext& context) const;
  [[nodiscard]] std::string string(const antlr4::Token* token) const;
  [[nodiscard]] Span span(const antlr4::ParserRuleContext& context) const;

  // Facts and rules, in build_clauses.cpp.
  void add_clause(const Parser::ClauseContext& context);
  void add_fact(syntax::Atom fact, Span whole);
  [[nodiscard]] syntax::JoinOrder join_order(const Parser::JoinOrderContext& context);
  [[nodiscard]] syntax::Condition disjunction(const Parser::DisjunctionContext& context);
  [[nodiscard]] syntax::Condition conjunction(const Parser::ConjunctionContext& context);
  [[nodiscard]] syntax::Condition condition(const Parser::ConditionContext& context);
  [[nodiscard]] syntax::Condition atom_condition(const Parser::AtomContext& context);
  [[nodiscard]] syntax::Atom atom(const Parser::AtomContext& context);
  [[nodiscard]] std::vector<syntax::Expression> expressions(const std::vector<Parser::ExpressionContext*>& contexts);
  [[nodiscard]] syntax::Expression expression(const Parser::ExpressionContext& context);
  [[nodiscard]] syntax::Expression primary(const Parser::PrimaryContext& context);
  [[nodiscard]] Constant constant(const antlr4::Token* token);
  [[nodiscard]] Constant source_macro(const antlr4::Token* token);

  const TokenWindow* tokens_ = nullptr;  ///< Of the statement being added, as are the includes.
  const std::vector<Span>* includes_ = nullptr;
  const SourceManager* sources_;
  Reporter* reporter_;
  syntax::Tree* tree_;
  std::vector<syntax::Component> open_components_;
};

}  // namespace warplog::frontend
