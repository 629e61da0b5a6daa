#include <fmt/format.h>

#include <array>
#include <string_view>

#include "frontend/draft/write.hpp"
#include "frontend/print.hpp"

namespace warplog::frontend {
namespace {

template <typename Items, typename Writer>
std::string joined(const Items& items, std::string_view separator, const Writer& writer) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += separator;
    text += writer(item);
  }
  return text;
}

std::string write_names(const std::vector<syntax::Name>& names, std::string_view separator) {
  return joined(names, separator, [](const syntax::Name& name) { return write(name); });
}

std::string write_attributes(const std::vector<syntax::Attribute>& attributes) {
  return joined(attributes, ", ", [](const syntax::Attribute& attribute) {
    const std::string& name = attribute.name.text;
    return (name.empty() ? "" : name + ": ") + write(attribute.type) + (attribute.is_lattice ? "<>" : "");
  });
}

std::string write_definition(const syntax::TypeDeclaration& type) {
  using enum syntax::TypeDeclaration::Form;
  if (type.form == Subtype) return "<: " + write(type.members.front());
  if (type.form == Union) return "= " + write_names(type.members, " | ");
  if (type.form == Record) return fmt::format("= [{}]", write_attributes(type.fields));
  return "= " + joined(type.branches, " | ", [](const syntax::Branch& branch) {
           return fmt::format("{} {{{}}}", write(branch.name), write_attributes(branch.fields));
         });
}

std::string write_functor(const syntax::FunctorDeclaration& functor) {
  return fmt::format(".functor {}({}): {}{}\n", functor.name.text, write_attributes(functor.parameters),
                     write(functor.result), functor.is_stateful ? " stateful" : "");
}

std::string write_lattice(const syntax::LatticeDeclaration& lattice, const SymbolPool& symbols) {
  const auto write_entry = [&](const auto& entry) { return entry.first.text + " -> " + write(entry.second, symbols); };
  return fmt::format(".lattice {}<> {{ {} }}\n", write(lattice.type), joined(lattice.entries, ", ", write_entry));
}

std::string write_relation(const syntax::RelationDeclaration& relation) {
  std::string text = relation.delta_of
                         ? fmt::format(".decl {} = debug_delta({})", write(relation.name), write(*relation.delta_of))
                         : fmt::format(".decl {}({})", relation.name.text, write_attributes(relation.columns));
  for (const syntax::Name& qualifier : relation.qualifiers) text += ' ' + qualifier.text;
  if (!relation.choice_domains.empty()) {
    const auto write_domain = [](const auto& domain) { return '(' + write_names(domain, ", ") + ')'; };
    text += " choice-domain " + joined(relation.choice_domains, ", ", write_domain);
  }
  return text + '\n';
}

std::string write_directive(const syntax::Directive& directive) {
  constexpr std::array kKeywords = {".input", ".output", ".printsize", ".limitsize", ".demand", ".iterate"};
  const std::string parameters = joined(directive.parameters, ", ", [](const auto& parameter) {
    return parameter.first + '=' + string_literal(parameter.second);
  });
  return fmt::format("{} {}{}\n", kKeywords.at(static_cast<std::size_t>(directive.form)), write(directive.relation),
                     parameters.empty() ? "" : '(' + parameters + ')');
}

}  // namespace

std::string write_without_data(const syntax::Tree& tree) {
  const syntax::Scope& scope = tree.scope;
  std::string text;
  for (const syntax::Pragma& pragma : scope.pragmas) {
    text += fmt::format(".pragma {} {}\n", string_literal(pragma.key), string_literal(pragma.value));
  }
  for (const syntax::TypeDeclaration& type : scope.types) {
    text += fmt::format(".type {} {}\n", write(type.name), write_definition(type));
  }
  for (const syntax::FunctorDeclaration& functor : scope.functors) text += write_functor(functor);
  for (const syntax::LatticeDeclaration& lattice : scope.lattices) text += write_lattice(lattice, tree.symbols);
  for (const syntax::RelationDeclaration& relation : scope.relations) text += write_relation(relation);
  for (const syntax::Directive& directive : scope.directives) {
    if (directive.form != syntax::Directive::Form::Input) text += write_directive(directive);
  }
  for (const syntax::Rule& rule : scope.rules) text += write(rule, tree.symbols) + '\n';
  return text;
}

}  // namespace warplog::frontend
