#pragma once

#include <span>

#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

/// Distinct rows that are named by their numbers: records, or requests.
class InternTable : public StoredRelation {
 public:
  InternTable(const StorageContext& storage, std::size_t arity);

  /// Saves the launches that growing to so many more rows would take.
  void expect(u64 rows);
  /// Adds rows that are known to be new, from the host.
  void append(std::span<const Value> values, u64 count);

  [[nodiscard]] relational::RelationView view() const override;
  void take_cursor(const relational::RelationCursor& cursor) override;
};

}  // namespace warplog::runtime
