#include "frontend/compiler.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "frontend/parse/parse.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/rewrite/components.hpp"
#include "frontend/rewrite/rewrite.hpp"
#include "frontend/source/files.hpp"
#include "frontend/source/preprocess.hpp"
#include "support/byte_order_mark.hpp"
#include "support/read_file.hpp"

namespace warplog::frontend {
namespace {

using Pragmas = std::multimap<std::string, std::string>;

/// Leaves the pragmas that are in force in the tree too, where the passes look for them.
Pragmas merge_pragmas(std::vector<syntax::Pragma>& of_program, const Pragmas& of_options) {
  std::erase_if(of_program, [&](const syntax::Pragma& pragma) { return of_options.contains(pragma.key); });
  for (const auto& [key, value] : of_options) of_program.push_back({.key = key, .value = value});
  Pragmas pragmas;
  for (const syntax::Pragma& pragma : of_program) pragmas.emplace(pragma.key, pragma.value);
  return pragmas;
}

}  // namespace

Compiler::Compiler(const CompileOptions& options, Constants* constants, SourceManager earlier)
    : options_(&options),
      sources_(std::move(earlier)),
      unit_{.sources = sources_, .reporter = reporter_, .constants = constants} {
  for (const std::string& name : options.silenced_warnings) reporter_.silence(name);
  if (unit_.is_draft()) {
    reporter_.silence("no-rules-nor-facts");
    reporter_.silence("unused-relation");
  }
}

void Compiler::read(Text text, bool is_on_disk) {
  if (const std::optional<Span> whole = load(std::move(text), is_on_disk)) {
    unit_.tree = parse(*whole, options_->include_directories, sources_, reporter_, whole_);
  }
}

void Compiler::read_file(const std::filesystem::path& path) {
  if (std::optional<std::string> text = warplog::read_file(path)) {
    read({std::move(*text), path.string()}, is_plain_file(path));
  } else {
    const int reason = errno;
    refuse_file(path.string(), "cannot read the program: " + std::generic_category().message(reason));
  }
}

std::optional<syntax::Condition> Compiler::read_query(Text text) {
  unit_.is_query = true;
  reporter_.silence("all");
  const std::optional<Span> whole = load(std::move(text), false);
  return whole ? parse_query(*whole, unit_.tree, sources_, reporter_) : std::nullopt;
}

// After an error in one step, statements are missing, and the next would miss each in many places.

void Compiler::instantiate(std::size_t first) {
  if (!has_failed()) instantiate_components(unit_.tree.scope, first, sources_, reporter_);
}

void Compiler::complete_program() {
  instantiate(0);
  if (!has_failed()) infer_declarations(unit_.tree.scope);
}

Compilation Compiler::finish() {
  if (!unplaced_errors_.empty()) return {.diagnostics = unplaced_errors_};
  Compilation compilation{.pragmas = merge_pragmas(unit_.tree.scope.pragmas, options_->pragmas)};
  unit_.legacy = options_->legacy || compilation.pragmas.contains("legacy");
  if (!has_failed()) run_passes(unit_);
  compilation.diagnostics = reporter_.diagnostics();
  if (!has_failed()) compilation.program = std::move(unit_.program);
  return compilation;
}

std::optional<Span> Compiler::load(Text text, bool is_on_disk) {
  std::optional<Span> whole;
  if (needs_preprocessor(text.text, *options_)) {
    // Empty lines move the preprocessor's markers, its messages and the original's lines alike.
    if (text.first_line > 1) {
      text.text = std::string(text.first_line - 1, '\n').append(without_byte_order_mark(text.text));
    }
    Preprocessed preprocessed = preprocess(text.text, text.name, is_on_disk, *options_);
    unplaced_errors_ = std::move(preprocessed.errors);
    if (has_failed()) return std::nullopt;
    whole = sources_.add_preprocessed(text.name, std::move(preprocessed.text), std::move(text.text));
  } else {
    whole = sources_.add(text.name, std::move(text.text), text.first_line);
  }
  if (whole) {
    reporter_.silence_before(whole->begin);
  } else {
    refuse_file(std::move(text.name), "the program is larger than 4 GiB");
  }
  return whole;
}

void Compiler::refuse_file(std::string name, std::string message) {
  unplaced_errors_.push_back({.position = {.file = std::move(name)}, .message = std::move(message)});
}

}  // namespace warplog::frontend
