#include "frontend/compile.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "frontend/parse/parse.hpp"
#include "frontend/passes/passes.hpp"

namespace warplog::frontend {
namespace {

/// Every pass, in order. A pass drops what it cannot make sense of, so that the next can still check the rest.
void run_passes(Unit& unit) {
  refuse_unsupported(unit);
  if (unit.reporter.has_errors()) return;

  declare_types(unit);
  declare_relations(unit);
  resolve_directives(unit);
  load_facts(unit);
  expand_rules(unit);
  resolve_atoms(unit);
  check_safety(unit);
  stratify(unit);
  infer_types(unit);
  refuse_symbol_operations(unit);
  if (unit.reporter.has_errors()) return;

  flatten_clauses(unit);
}

Compilation refuse_file(std::string name, std::string message) {
  return {.diagnostics = {{.position = {.file = std::move(name)}, .message = std::move(message)}}};
}

}  // namespace

Compilation compile_file(const std::filesystem::path& path, const CompileOptions& options) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1U << 16U> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof())
    return refuse_file(path.string(), "cannot read the program: " + std::generic_category().message(errno));
  return compile_text(std::move(text), path.string(), options);
}

Compilation compile_text(std::string text, std::string name, const CompileOptions& options) {
  SourceManager sources;
  const std::optional<Span> whole = sources.add(name, std::move(text));
  if (!whole) return refuse_file(std::move(name), "the program is larger than 4 GiB");

  Reporter reporter(sources);
  Unit unit{.sources = sources, .reporter = reporter};
  parse(*whole, sources, reporter, unit.tree);
  run_passes(unit);

  Compilation compilation{.diagnostics = reporter.diagnostics(), .pragmas = options.pragmas};
  if (!reporter.has_errors()) compilation.program = std::move(unit.program);
  return compilation;
}

}  // namespace warplog::frontend
