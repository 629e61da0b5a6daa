#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "frontend/program.hpp"

namespace warplog::runtime {

/// The host's copy of the records. Those with as many fields are numbered densely from 1; 0 is nil.
class RecordTable {
 public:
  using Value = frontend::Value;

  RecordTable();
  /// Starts with a program's constants, so that they keep the numbers that its rules use.
  explicit RecordTable(const std::map<std::size_t, std::vector<Value>>& seed);
  RecordTable(RecordTable&&) noexcept;
  RecordTable& operator=(RecordTable&&) noexcept;
  ~RecordTable();

  /// The record with no fields is always number 1, and is not stored.
  Value intern(std::span<const Value> fields);
  /// Numbers `count` records that are known to be new and distinct, and returns the room for their fields.
  std::span<Value> extend(std::size_t arity, std::size_t count);

  /// From now on, views stay valid for as long as the table lives, which may double its memory.
  void keep_addresses();

  /// These views are valid until a record is added. `fields` is empty for a number that no such record has.
  [[nodiscard]] std::span<const Value> fields(std::size_t arity, Value record) const;
  [[nodiscard]] std::span<const Value> all(std::size_t arity) const;
  [[nodiscard]] std::vector<std::size_t> arities() const;
  /// How many records are stored, of all arities together.
  [[nodiscard]] std::size_t size() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warplog::runtime
