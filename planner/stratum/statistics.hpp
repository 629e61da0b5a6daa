#pragma once

#include <compare>
#include <vector>

#include "planner/rule.hpp"
#include "planner/stratum/sample.hpp"

namespace warplog::planner {

/// What an index keeps for each key.
enum class Holding : std::uint8_t { Nothing, Run, Champion, OrderedRun, Bits };

/// A column, and how its values are ordered.
struct OrderedColumn {
  u32 number = 0;
  relational::Domain domain = relational::Domain::Signed;

  auto operator<=>(const OrderedColumn&) const = default;
};

/// Names an index. All rules that look up the same columns share it.
struct IndexKey {
  RelationId relation = 0;
  ColumnSet columns = 0;
  Holding holding = Holding::Nothing;
  // Of an ordered run.
  OrderedColumn order;
  relational::Summary summary = relational::Summary::None;
  OrderedColumn summarised;

  auto operator<=>(const IndexKey&) const = default;
};

/// What the planner may ask about the data as it stands. An answer may be worked out when it is first asked for.
class Statistics {
 public:
  Statistics() = default;
  Statistics(const Statistics&) = delete;
  Statistics& operator=(const Statistics&) = delete;
  virtual ~Statistics() = default;

  virtual u64 rows(RelationId relation) = 0;
  /// Of those, the share that have not been deleted.
  virtual double living_share(RelationId relation) = 0;
  /// Of each column. For a relation that is still growing, all that its layout can hold.
  virtual const std::vector<Range>& ranges(RelationId relation) = 0;
  virtual const Sample& sample(RelationId relation) = 0;
  virtual bool has_index(const IndexKey& key) = 0;
  virtual bool has_set(RelationId relation) = 0;
  /// How many work side by side.
  virtual u64 workers() = 0;
  /// What one table may take beyond need, for speed.
  virtual u64 spare_bytes() = 0;
};

}  // namespace warplog::planner
