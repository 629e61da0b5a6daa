// A draft that tests change step by step, with the tables that a database would have.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/draft.hpp"
#include "frontend/print.hpp"

namespace warplog::frontend {

using Strings = std::vector<std::string>;

class Tables final : public Constants {
 public:
  Value symbol(std::string_view text) override {
    const auto [entry, is_new] = symbol_numbers_.try_emplace(std::string(text), symbols_.size());
    if (is_new) symbols_.emplace_back(text);
    return entry->second;
  }

  [[nodiscard]] std::string_view text(Value symbol) const override {
    return symbols_.at(static_cast<std::size_t>(symbol));
  }

  Value record(std::span<const Value> fields) override {
    std::vector<Value>& table = records_[fields.size()];
    const auto [entry, is_new] =
        record_numbers_.try_emplace({fields.begin(), fields.end()}, table.size() / fields.size() + 1);
    if (is_new) table.insert(table.end(), fields.begin(), fields.end());
    return entry->second;
  }

  [[nodiscard]] const Strings& symbols() const { return symbols_; }

  /// So that it can be printed.
  [[nodiscard]] Program fill(Program program) const {
    program.symbols = symbols_;
    program.records = records_;
    return program;
  }

 private:
  Strings symbols_;
  std::map<std::string, Value> symbol_numbers_;
  std::map<std::size_t, std::vector<Value>> records_;
  std::map<std::vector<Value>, Value> record_numbers_;
};

/// Each as `file:line:column: message`.
inline Strings messages(const std::vector<Diagnostic>& diagnostics) {
  Strings texts;
  for (const Diagnostic& diagnostic : diagnostics) {
    const auto& [file, line, column] = diagnostic.position;
    texts.push_back(file + ':' + std::to_string(line) + ':' + std::to_string(column) + ": " + diagnostic.message);
  }
  return texts;
}

class Drafting {
 public:
  explicit Drafting(std::string text, const CompileOptions& options = {}) { restart(std::move(text), options); }

  /// With the same tables.
  void restart(std::string text, const CompileOptions& options = {}) {
    accept(Draft::from_text({std::move(text), "p.dl"}, options, tables_));
  }

  void add(std::string text) { accept(draft().add({std::move(text), "new"})); }
  void retract(std::string text) { accept(draft().retract({std::move(text), "new"})); }

  void accept(Revision revision) {
    for (const Diagnostic& diagnostic : revision.compilation.diagnostics) UNSCOPED_INFO(render(diagnostic));
    REQUIRE(revision.draft.has_value());
    last_ = std::move(revision);
  }

  [[nodiscard]] const Draft& draft() const { return last_.draft.value(); }
  [[nodiscard]] const Compilation& compilation() const { return last_.compilation; }
  [[nodiscard]] const Program& program() const { return last_.compilation.program.value(); }
  [[nodiscard]] const Tables& tables() const { return tables_; }

  [[nodiscard]] const Relation& relation(const std::string& name) const {
    const auto found = std::ranges::find(program().relations, name, &Relation::name);
    REQUIRE(found != program().relations.end());
    return *found;
  }

  [[nodiscard]] Strings flat_rules() const {
    const Program filled = tables_.fill(program());
    Strings texts;
    for (const Rule& rule : filled.rules) texts.push_back(to_string(filled, rule));
    return texts;
  }

 private:
  Tables tables_;
  Revision last_;
};

}  // namespace warplog::frontend
