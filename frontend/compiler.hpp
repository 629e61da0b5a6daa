// The steps from one text to a compilation, for whole programs and for drafts alike.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frontend/compile.hpp"
#include "frontend/draft.hpp"
#include "frontend/passes/unit.hpp"

namespace warplog::frontend {

class Compiler {
 public:
  /// A draft gives its constants, and the texts that it has so far. `options` must outlive the compiler.
  explicit Compiler(const CompileOptions& options, Constants* constants = nullptr, SourceManager earlier = {});
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;

  /// From now on, what is read is also added to `whole`, as `parse` copies it.
  void copy_text_to(std::string& whole) { whole_ = &whole; }

  /// These fill the tree.
  void read(Text text, bool is_on_disk = false);
  void read_file(const std::filesystem::path& path);
  [[nodiscard]] std::optional<syntax::Condition> read_query(Text text);

  /// Adds the statements of the tree's instances, from the `first` on.
  void instantiate(std::size_t first);

  /// Instantiates, and infers declarations, for a tree that is all of a program.
  void complete_program();

  /// Runs the passes, unless something has failed. They leave the tree without its rules, facts and symbols.
  [[nodiscard]] Compilation finish();

  [[nodiscard]] bool has_failed() const { return !unplaced_errors_.empty() || reporter_.has_errors(); }
  [[nodiscard]] Unit& unit() { return unit_; }
  [[nodiscard]] syntax::Tree& tree() { return unit_.tree; }

 private:
  std::optional<Span> load(Text text, bool is_on_disk);
  void refuse_file(std::string name, std::string message);

  const CompileOptions* options_;
  std::string* whole_ = nullptr;
  SourceManager sources_;
  Reporter reporter_{sources_};
  Unit unit_;
  std::vector<Diagnostic> unplaced_errors_;  ///< Of a text that never reached `sources_`.
};

}  // namespace warplog::frontend
