// A program that changes. A draft is a value: a change gives a new one, or diagnostics, and leaves the old as it was.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compile.hpp"

namespace warplog::frontend {

/// Numbers the constants of all the programs that come from one draft, so their own `symbols` and `records` are empty.
class Constants {
 public:
  Constants() = default;
  Constants(const Constants&) = delete;
  Constants& operator=(const Constants&) = delete;
  virtual ~Constants() = default;

  virtual Value symbol(std::string_view text) = 0;
  [[nodiscard]] virtual std::string_view text(Value symbol) const = 0;
  /// Of one or more fields.
  virtual Value record(std::span<const Value> fields) = 0;
};

/// A text, what messages call it, and the number of its first line.
struct Text {
  std::string text;
  std::string name;
  std::uint32_t first_line = 1;
};

/// A body as rules, one for each of its alternatives. They know two relations beyond the program's.
struct CompiledQuery {
  static constexpr RelationId kAnswers = ~RelationId{0} - 1;    ///< Every rule's head.
  static constexpr RelationId kArguments = ~RelationId{0} - 2;  ///< Every rule's first atom, if there are parameters.

  std::vector<Diagnostic> diagnostics;  ///< If one is an error, the rest is empty.
  std::vector<Column> parameters;
  std::vector<Column> columns;  ///< The other variables that the user named outside aggregates, as they first occur.
  std::vector<Rule> rules;
};

struct Revision;
class Compiler;

/// From draft to draft, relations, types and functors keep their numbers, and a rule that stays compares equal. A
/// revision's relations have only the facts that its own text gives: the draft does not keep them.
class Draft {
 public:
  /// `constants` must outlive all drafts that come from this one.
  [[nodiscard]] static Revision from_file(const std::filesystem::path& path, const CompileOptions& options,
                                          Constants& constants);
  [[nodiscard]] static Revision from_text(Text text, const CompileOptions& options, Constants& constants);

  /// Any statements. A head or a fact without a declaration gets one. Only the new text gets warnings.
  [[nodiscard]] Revision add(Text text) const;
  /// The text has only facts and rules. The rules go from the program, and the facts are those to be taken back.
  [[nodiscard]] Revision retract(Text text) const;

  /// With `names_rows`, the columns of lattices match only their very values.
  [[nodiscard]] CompiledQuery query(Text body, std::span<const std::string> parameters, bool names_rows = false) const;

  /// Those of instances have qualified names. A fact that must be computed, such as `n(1 + 2).`, counts as a rule.
  [[nodiscard]] std::vector<WrittenRule> rules() const;
  /// The positions of the rules that `retract` would remove. None if the text has an error.
  [[nodiscard]] std::vector<Position> find_rule(Text text) const;
  /// The program without its facts and `.input` directives, and with its instances in place of its components.
  [[nodiscard]] std::string source() const;

  /// Holds for a draft and those that only facts have come to or gone from.
  bool operator==(const Draft&) const = default;

 private:
  struct State;
  explicit Draft(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  /// Checks the compiler's whole tree, and keeps it less its facts.
  [[nodiscard]] static Revision revise(Compiler& compiler, std::shared_ptr<const CompileOptions> options);
  /// For a tree of nothing but facts of declared relations, which need no look at the rules.
  [[nodiscard]] Revision with_facts(Compiler& compiler) const;

  std::shared_ptr<const State> state_;
};

struct Revision {
  Compilation compilation;
  std::optional<Draft> draft;  ///< Present with the compilation's program.
};

}  // namespace warplog::frontend
