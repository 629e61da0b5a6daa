#include <fmt/format.h>

#include <charconv>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "frontend/passes/passes.hpp"
#include "frontend/rewrite/marks.hpp"

namespace warplog::frontend {
namespace {

using Form = syntax::Directive::Form;

Directive::Action action_of(Form form) {
  if (form == Form::Input) return Directive::Action::Input;
  return form == Form::Output ? Directive::Action::Output : Directive::Action::PrintSize;
}

/// The old way to write `.input r` is `.decl r(...) input`.
void rewrite_legacy_qualifiers(Unit& unit) {
  const std::map<std::string_view, Form> forms = {
      {"input", Form::Input}, {"output", Form::Output}, {"printsize", Form::PrintSize}};
  for (syntax::RelationDeclaration& relation : unit.tree.scope.relations) {
    for (const auto& [qualifier, span] : relation.qualifiers) {
      const auto form = forms.find(qualifier);
      if (form == forms.end()) continue;
      unit.reporter.warning("deprecated-qualifier", span, fmt::format("the qualifier '{}' is deprecated", qualifier),
                            {fmt::format("write '.{} {}'", qualifier, relation.name.text)});
      unit.tree.scope.directives.push_back({.form = form->second, .relation = relation.name});
    }
    std::erase_if(relation.qualifiers, [&](const syntax::Name& qualifier) { return forms.contains(qualifier.text); });
  }
}

void limit_size(const syntax::Directive& directive, Relation& relation, Reporter& reporter) {
  const Span span = directive.relation.span;
  if (relation.size_limit) reporter.error(span, fmt::format("'{}' has '.limitsize' twice", relation.name));

  const auto given = directive.parameters.find("n");
  const std::string_view digits = given == directive.parameters.end() ? std::string_view() : given->second;
  const char* const last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, relation.size_limit.emplace());
  if (error != std::errc{} || end != last) {
    reporter.error(span, "'.limitsize' needs a number of rows",
                   {fmt::format("write '.limitsize {}(n=1000)'", relation.name)});
  }
}

void mark_magic(Unit& unit) {
  const std::pair<Marks, Demand> settings[] = {{with_qualifier(unit, "magic"), Demand::Forced},
                                               {listed_in_pragma(unit, "magic-transform"), Demand::Forced},
                                               {with_qualifier(unit, "no_magic"), Demand::Never},
                                               {listed_in_pragma(unit, "magic-transform-exclude"), Demand::Never}};
  for (const auto& [marks, demand] : settings)
    for (RelationId id = 0; id < marks.size(); ++id)
      if (marks[id]) unit.program.relations[id].demand = demand;
}

}  // namespace

void resolve_directives(Unit& unit) {
  rewrite_legacy_qualifiers(unit);
  mark_magic(unit);
  std::set<RelationId> sizes_printed;
  for (const syntax::Directive& directive : unit.tree.scope.directives) {
    const syntax::Name& name = directive.relation;
    const std::optional<RelationId> relation = unit.find_relation(name);
    if (!relation) continue;
    if (directive.form == Form::LimitSize) {
      limit_size(directive, unit.program.relations[*relation], unit.reporter);
      continue;
    }
    if (directive.form == Form::Demand) {
      if (!directive.parameters.empty()) unit.reporter.error(name.span, "'.demand' takes no parameters");
      unit.program.relations[*relation].demand = Demand::Directed;
      continue;
    }
    if (directive.form == Form::Iterate) {
      if (!directive.parameters.empty()) unit.reporter.error(name.span, "'.iterate' takes no parameters");
      continue;
    }
    if (directive.form == Form::PrintSize && !sizes_printed.insert(*relation).second) {
      unit.reporter.error(name.span, fmt::format("'{}' has '.printsize' twice", name.text));
    }
    unit.program.directives.push_back(
        {action_of(directive.form), *relation, directive.parameters, unit.sources.position(name.span)});
  }
}

}  // namespace warplog::frontend
