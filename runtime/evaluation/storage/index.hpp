#pragma once

#include <string_view>

#include "planner/stratum/statistics.hpp"
#include "runtime/evaluation/storage/stored_relation.hpp"

namespace warplog::runtime {

/// Owns an index's memory. Its relation must keep its place and its layout.
class Index {
 public:
  Index() = default;
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  virtual ~Index() = default;

  /// For `--show plan`.
  [[nodiscard]] virtual std::string_view layout_name() const = 0;
  /// Before a launch: does what the launch cannot. `symbol_keys` order the symbols, if the plan needs that.
  virtual void prepare(bool /*is_growing*/, const Value* /*symbol_keys*/) {}
  /// `relation` is the relation's number in the launch.
  [[nodiscard]] virtual relational::IndexView view(u32 relation) const = 0;
  virtual void list_buffers(BufferList& buffers) const = 0;
  void take_cursor(const relational::IndexCursor& cursor) { cursor_ = cursor; }
  [[nodiscard]] u64 rows() const { return cursor_.rows; }

  /// Whether it can do without rows that are removed. Otherwise it must go.
  [[nodiscard]] virtual bool can_erase() const { return false; }
  /// It must have all of its relation's rows, and these must have left the set.
  virtual void erase(relational::TensorView<const Value> /*rows*/) {}
  /// Its relation's log may have been purged.
  virtual void follow_log() {}

  /// Its relation has been reopened.
  virtual void expect_growth() {}
  /// Grows the index if it stalled the last launch. Between passes, when no paused task points into it, it may also if
  /// it is filling up.
  virtual void make_room(bool /*is_between_passes*/) {}

 protected:
  relational::IndexCursor cursor_;
};

}  // namespace warplog::runtime
