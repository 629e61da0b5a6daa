// What a Database draws, in Graphviz's language.
#include <fmt/format.h>

#include <set>

#include "runtime/session.hpp"

namespace warplog {
namespace {

using frontend::RelationId;

struct Dependency {
  RelationId from = 0;
  RelationId to = 0;
  bool is_negated = false;
  bool is_aggregated = false;

  auto operator<=>(const Dependency&) const = default;
};

void collect(const frontend::Body& body, RelationId head, bool is_aggregated, std::set<Dependency>& found) {
  for (const frontend::Atom& atom : body.atoms) found.insert({atom.relation, head, false, is_aggregated});
  for (const frontend::Atom& atom : body.negations) found.insert({atom.relation, head, true, is_aggregated});
  for (const frontend::Aggregate& aggregate : body.aggregates) collect(aggregate.body, head, true, found);
}

std::string in_quotes(std::string_view name) {
  std::string text = "\"";
  for (const char character : name) text.append(character == '"' || character == '\\' ? 1 : 0, '\\') += character;
  return text + '"';
}

std::string_view attributes_of(const Dependency& dependency) {
  if (!dependency.is_aggregated) return dependency.is_negated ? R"( [label="not", style=dashed, color=firebrick])" : "";
  return dependency.is_negated ? R"( [label="aggregate, not", style=dashed, color=royalblue])"
                               : R"( [label="aggregate", style=bold, color=royalblue])";
}

std::string draw_dependencies(const frontend::Program& program) {
  std::set<RelationId> inputs;
  std::set<RelationId> outputs;
  for (const frontend::Directive& directive : program.directives)
    (directive.action == frontend::Directive::Action::Input ? inputs : outputs).insert(directive.relation);
  const auto name = [&](RelationId id) { return in_quotes(program.relations[id].name); };

  std::string text =
      "digraph dependencies {\n  graph [color=gray, fontcolor=gray40, fontsize=10, labeljust=l];\n  node "
      "[shape=box];\n";
  for (std::size_t at = 0; at < program.components.size(); ++at) {
    text += fmt::format("  subgraph cluster_{0} {{\n    label=\"stratum {0}\";\n", at + 1);
    for (const RelationId id : program.components[at])
      text += fmt::format("    {}{}{};\n", name(id), inputs.contains(id) ? " [shape=cylinder]" : "",
                          outputs.contains(id) ? " [peripheries=2]" : "");
    text += "  }\n";
  }
  std::set<Dependency> dependencies;
  for (const frontend::Rule& rule : program.rules) collect(rule.body, rule.head.relation, false, dependencies);
  for (const Dependency& dependency : dependencies)
    text += fmt::format("  {} -> {}{};\n", name(dependency.from), name(dependency.to), attributes_of(dependency));
  return text + "}\n";
}

}  // namespace

std::string Database::dependencies_dot() const {
  return session_->call([&] { return draw_dependencies(session_->program()); });
}

std::string Database::graph_dot(GraphFlags flags) {
  return session_->call([&] {
    std::optional<std::string> drawing = session_->settled_backend().draw_graph(flags);
    if (!drawing) throw UsageError("there is no CUDA graph, as the program runs on the CPU");
    return std::move(*drawing);
  });
}

}  // namespace warplog
