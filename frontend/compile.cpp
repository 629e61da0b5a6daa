#include "frontend/compile.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include "frontend/parse/parse.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/rewrite/components.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/source/files.hpp"
#include "frontend/source/preprocess.hpp"

namespace warplog::frontend {
namespace {

using Pragmas = std::multimap<std::string, std::string>;

Compilation refuse_file(std::string name, std::string message) {
  return {.diagnostics = {{.position = {.file = std::move(name)}, .message = std::move(message)}}};
}

/// Leaves the pragmas that are in force in the tree too, where the passes look for them.
Pragmas merge_pragmas(std::vector<syntax::Pragma>& of_program, const Pragmas& of_options) {
  std::erase_if(of_program, [&](const syntax::Pragma& pragma) { return of_options.contains(pragma.key); });
  for (const auto& [key, value] : of_options) of_program.push_back({.key = key, .value = value});
  Pragmas pragmas;
  for (const syntax::Pragma& pragma : of_program) pragmas.emplace(pragma.key, pragma.value);
  return pragmas;
}

Compilation compile_source(Span text, SourceManager& sources, const CompileOptions& options) {
  Reporter reporter(sources);
  for (const std::string& name : options.silenced_warnings) reporter.silence(name);
  Unit unit{.sources = sources, .reporter = reporter};
  unit.tree = parse(text, options.include_directories, sources, reporter);

  Compilation compilation{.pragmas = merge_pragmas(unit.tree.scope.pragmas, options.pragmas)};
  unit.legacy = options.legacy || compilation.pragmas.contains("legacy");

  // After an error in these steps, statements are missing, and each would be missed in many places.
  if (!reporter.has_errors()) instantiate_components(unit.tree.scope, sources, reporter);
  if (!reporter.has_errors()) {
    infer_declarations(unit.tree.scope);
    run_passes(unit);
  }

  compilation.diagnostics = reporter.diagnostics();
  if (!reporter.has_errors()) compilation.program = std::move(unit.program);
  return compilation;
}

Compilation compile(std::string text, std::string name, bool is_on_disk, const CompileOptions& options) {
  SourceManager sources;
  std::optional<Span> whole;
  if (needs_preprocessor(text, options)) {
    Preprocessed preprocessed = preprocess(text, name, is_on_disk, options);
    if (!preprocessed.errors.empty()) return {.diagnostics = std::move(preprocessed.errors)};
    whole = sources.add_preprocessed(name, std::move(preprocessed.text), std::move(text));
  } else {
    whole = sources.add(name, std::move(text));
  }
  if (!whole) return refuse_file(std::move(name), "the program is larger than 4 GiB");
  return compile_source(*whole, sources, options);
}

}  // namespace

Compilation compile_file(const std::filesystem::path& path, const CompileOptions& options) {
  std::optional<std::string> text = read_file(path);
  if (!text) return refuse_file(path.string(), "cannot read the program: " + std::generic_category().message(errno));
  return compile(std::move(*text), path.string(), is_plain_file(path), options);
}

Compilation compile_text(std::string text, std::string name, const CompileOptions& options) {
  return compile(std::move(text), std::move(name), false, options);
}

}  // namespace warplog::frontend
