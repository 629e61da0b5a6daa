#include <fmt/format.h>

#include <utility>

#include "frontend/parse/literal.hpp"
#include "frontend/parse/tree_builder.hpp"

namespace warplog::frontend {
namespace {

syntax::Directive::Form directive_form(std::size_t token_type) {
  using enum syntax::Directive::Form;
  switch (token_type) {
    case Lexer::DOT_INPUT:
      return Input;
    case Lexer::DOT_OUTPUT:
      return Output;
    case Lexer::DOT_PRINTSIZE:
      return PrintSize;
    case Lexer::DOT_DEMAND:
      return Demand;
    case Lexer::DOT_ITERATE:
      return Iterate;
    default:
      return LimitSize;
  }
}

}  // namespace

void TreeBuilder::add(const Parser::StatementContext& statement, const TokenWindow& tokens,
                      const std::vector<Span>& includes) {
  tokens_ = &tokens;
  includes_ = &includes;
  check_place(statement);
  if (statement.asClause != nullptr) {
    add_clause(*statement.asClause);
  } else if (statement.asRelations != nullptr) {
    add_relations(*statement.asRelations);
  } else if (statement.asType != nullptr) {
    add_type(*statement.asType);
  } else if (statement.asDirective != nullptr) {
    add_directives(*statement.asDirective);
  } else if (statement.asFunctor != nullptr) {
    add_functor(*statement.asFunctor);
  } else if (statement.asLattice != nullptr) {
    add_lattice(*statement.asLattice);
  } else if (statement.asComponent != nullptr) {
    open_component(*statement.asComponent);
  } else if (statement.asClosing != nullptr) {
    close_component(span(statement));
  } else if (statement.asInstance != nullptr) {
    scope().instances.push_back({name(statement.asInstance->id), component_type(*statement.asInstance->type)});
  } else if (statement.asOverride != nullptr) {
    scope().overrides.push_back(name(statement.asOverride));
  } else if (statement.asPragma != nullptr) {
    std::string value = statement.pragmaValue != nullptr ? string(statement.pragmaValue) : "";
    scope().pragmas.push_back({string(statement.asPragma), std::move(value), span(statement)});
  }
}

void TreeBuilder::check_place(const Parser::StatementContext& statement) {
  const auto refuse = [&](std::string_view place) {
    const syntax::Name directive = name(statement.start);
    reporter_->error(directive.span, fmt::format("'{}' can stand only {} a component", directive.text, place));
  };
  const bool is_global = statement.asFunctor != nullptr || statement.asPragma != nullptr;
  if (is_global && !open_components_.empty()) refuse("outside");
  if (statement.asOverride != nullptr && open_components_.empty()) refuse("inside");
}

// Skipping a bad statement may skip a brace, so braces that do not match are worth a word only when all else is well.

void TreeBuilder::finish() {
  if (reporter_->has_errors()) return;
  for (const syntax::Component& component : open_components_) {
    const syntax::Name& name = component.type.name;
    reporter_->error(name.span, fmt::format("component '{}' has no closing '}}'", name.text));
  }
}

void TreeBuilder::close_component(Span brace) {
  if (open_components_.empty()) {
    if (!reporter_->has_errors()) reporter_->error(brace, "this '}' closes no component");
    return;
  }
  syntax::Component closed = std::move(open_components_.back());
  open_components_.pop_back();
  if (open_components_.size() < syntax::kMaxDepth) scope().components.push_back(std::move(closed));
}

void TreeBuilder::open_component(const Parser::ComponentOpeningContext& context) {
  if (open_components_.size() == syntax::kMaxDepth) {
    reporter_->error(span(context), fmt::format("components are nested more than {} deep", syntax::kMaxDepth));
  }
  syntax::Component& component = open_components_.emplace_back();
  component.type = component_type(*context.type);
  for (const auto* base : context.bases) component.bases.push_back(component_type(*base));
}

void TreeBuilder::add_type(const Parser::TypeDeclarationContext& context) {
  using enum syntax::TypeDeclaration::Form;
  syntax::TypeDeclaration& type = scope().types.emplace_back();
  type.name = name(*context.id);
  if (context.base != nullptr) {
    type.members.push_back(name(*context.base));
  } else if (!context.members.empty()) {
    type.form = Union;
    for (const auto* member : context.members) type.members.push_back(name(*member));
  } else if (context.fields != nullptr) {
    type.form = Record;
    type.fields = attributes(*context.fields);
  } else if (!context.branches.empty()) {
    type.form = Algebraic;
    for (const auto* branch : context.branches)
      type.branches.push_back({name(*branch->id), attributes(*branch->fields)});
  } else {
    type.is_legacy = true;
    type.members.push_back({context.start->getType() == Lexer::DOT_NUMBER_TYPE ? "number" : "symbol", span(context)});
  }
}

void TreeBuilder::add_relations(const Parser::RelationDeclarationContext& context) {
  syntax::RelationDeclaration relation;
  if (context.columns != nullptr) relation.columns = attributes(*context.columns);
  if (context.deltaOf != nullptr) relation.delta_of = name(*context.deltaOf);
  for (const auto* qualifier : context.qualifiers) relation.qualifiers.push_back(name(qualifier->start));
  for (const auto* domain : context.domains) relation.choice_domains.push_back(names(domain->ids));
  for (const auto* id : context.ids) {
    relation.name = name(*id);
    scope().relations.push_back(relation);
  }
}

void TreeBuilder::add_functor(const Parser::FunctorDeclarationContext& context) {
  syntax::FunctorDeclaration& functor = scope().functors.emplace_back();
  functor.name = name(context.id);
  for (const auto* parameter : context.parameters) {
    functor.parameters.push_back(
        {.name = parameter->id != nullptr ? name(parameter->id) : syntax::Name{}, .type = name(*parameter->type)});
  }
  functor.result = name(*context.result);
  functor.is_stateful = context.stateful != nullptr;
}

void TreeBuilder::add_lattice(const Parser::LatticeDeclarationContext& context) {
  syntax::LatticeDeclaration& lattice = scope().lattices.emplace_back();
  lattice.type = name(*context.type);
  for (const auto* entry : context.entries) lattice.entries.emplace_back(name(entry->id), expression(*entry->value));
}

void TreeBuilder::add_directives(const Parser::DirectiveContext& context) {
  syntax::Directive directive;
  directive.form = directive_form(context.start->getType());
  for (const auto* parameter : context.parameters) {
    const antlr4::Token* value = parameter->value;
    directive.parameters[name(parameter->key).text] =
        value->getType() == Lexer::STRING ? string(value) : name(value).text;
  }
  for (const auto* relation : context.relations) {
    directive.relation = name(*relation);
    scope().directives.push_back(directive);
  }
}

syntax::Scope& TreeBuilder::scope() { return open_components_.empty() ? tree_->scope : open_components_.back().scope; }

std::vector<syntax::Attribute> TreeBuilder::attributes(const Parser::AttributesContext& context) const {
  std::vector<syntax::Attribute> result;
  result.reserve(context.items.size());
  for (const auto* item : context.items)
    result.push_back({name(item->id), name(*item->type), item->lattice != nullptr});
  return result;
}

syntax::ComponentType TreeBuilder::component_type(const Parser::ComponentTypeContext& context) const {
  return {name(context.id), names(context.parameters)};
}

std::vector<syntax::Name> TreeBuilder::names(const std::vector<antlr4::Token*>& tokens) const {
  std::vector<syntax::Name> result;
  result.reserve(tokens.size());
  for (const auto* token : tokens) result.push_back(name(token));
  return result;
}

syntax::Name TreeBuilder::name(const antlr4::Token* token) const {
  return {std::string(tokens_->text(token)), tokens_->span(token)};
}

syntax::Name TreeBuilder::name(const Parser::NameContext& context) const {
  std::string text;
  for (const auto* part : context.parts) {
    if (!text.empty()) text += '.';
    text += tokens_->text(part);
  }
  return {std::move(text), span(context)};
}

std::string TreeBuilder::string(const antlr4::Token* token) const {
  return read_string(tokens_->text(token), tokens_->span(token), *reporter_);
}

Span TreeBuilder::span(const antlr4::ParserRuleContext& context) const {
  return {tokens_->span(context.start).begin, tokens_->span(context.stop).end};
}

}  // namespace warplog::frontend
