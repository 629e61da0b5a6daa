#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/draft.hpp"
#include "runtime/compiled_program.hpp"

namespace warplog::runtime {

/// A database's program at one time. A change gives a new revision, so keeping a copy is enough to undo it.
class ProgramRevision {
 public:
  /// Only to be assigned to.
  ProgramRevision() = default;
  /// Throws ProgramError, as do `add` and `retract`.
  ProgramRevision(frontend::Revision revision, const Options& options, std::size_t known_directives = 0);

  /// The relations of these revisions have only the facts that the text names.
  [[nodiscard]] ProgramRevision add(frontend::Text text, const Options& options) const;
  [[nodiscard]] ProgramRevision retract(frontend::Text text, const Options& options) const;

  [[nodiscard]] const CompiledProgram& compiled() const { return *compiled_; }
  [[nodiscard]] const frontend::Program& program() const { return compiled_->program; }
  /// Throws UsageError if the program is frozen.
  [[nodiscard]] const frontend::Draft& draft() const;
  [[nodiscard]] std::vector<frontend::WrittenRule> written_rules() const;
  /// Whether the two differ in facts at most.
  [[nodiscard]] bool has_rules_of(const ProgramRevision& other) const { return draft_ == other.draft_; }
  bool operator==(const ProgramRevision& other) const { return compiled_ == other.compiled_; }

  /// These throw NameError.
  [[nodiscard]] frontend::RelationId find_relation(const std::string& name) const;
  [[nodiscard]] std::uint32_t find_functor(const std::string& name) const;
  /// Also throws UsageError for a relation that is not stored as the program says.
  [[nodiscard]] frontend::RelationId find_readable(const std::string& name) const;

 private:
  std::shared_ptr<const CompiledProgram> compiled_;
  std::optional<frontend::Draft> draft_;
};

}  // namespace warplog::runtime
