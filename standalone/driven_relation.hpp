#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/session.hpp"
#include "souffle/SouffleInterface.h"
#include "standalone/host_rows.hpp"
#include "standalone/locked_tables.hpp"

namespace warplog::standalone {

/// A relation as a driver sees it. Its rows are on the host, but after a run they stay with the evaluator until they
/// are asked for.
class DrivenRelation final : public souffle::Relation {
 public:
  /// Columns past the end of `type_names` are named after their kinds.
  DrivenRelation(runtime::Session& session, frontend::RelationId id, std::span<const std::string> type_names,
                 souffle::SymbolTable& symbols, Mutex& mutex);

  void insert(const souffle::tuple& row) override;
  [[nodiscard]] bool contains(const souffle::tuple& row) const override;
  [[nodiscard]] iterator begin() const override;
  [[nodiscard]] iterator end() const override;
  [[nodiscard]] std::size_t size() const override;
  void purge() override;

  [[nodiscard]] std::string getName() const override { return declared_.name; }
  [[nodiscard]] const char* getAttrType(std::size_t column) const override {
    return column < types_.size() ? types_[column].c_str() : "";
  }
  [[nodiscard]] const char* getAttrName(std::size_t column) const override {
    return declared_.columns.at(column).name.c_str();
  }
  [[nodiscard]] arity_type getArity() const override { return types_.size(); }
  [[nodiscard]] arity_type getAuxiliaryArity() const override { return 0; }
  [[nodiscard]] souffle::SymbolTable& getSymbolTable() const override { return symbols_; }

  // These are for the program, which holds the mutex.

  /// Brings the rows to the host for good, as the evaluator is about to go.
  const HostRows& detach();
  void append(std::span<const frontend::Value> values, std::size_t count);
  /// The evaluator's rows replace the host's.
  void take_result();
  void write(const runtime::Transfer& transfer, runtime::Destination& destination) const;

 private:
  class Place;

  HostRows& fetch() const;
  [[nodiscard]] std::span<const frontend::Value> values_of(const souffle::tuple& row) const;

  runtime::Session& session_;
  frontend::RelationId id_;
  const frontend::Relation& declared_;
  std::vector<std::string> types_;
  souffle::SymbolTable& symbols_;
  Mutex& mutex_;
  mutable HostRows rows_;
  mutable bool is_on_host_ = true;
  bool is_in_evaluator_ = false;  ///< Both hold from a fetch until a change.
};

}  // namespace warplog::standalone
