// Jobs (see jobs.hpp) that find the first rows of an order without sorting the rest.
#pragma once

#include <array>

#include "relational/row_order.hpp"
#include "relational/team.hpp"

namespace warplog::relational {

/// Lists a random row out of each `stride`, ready to be sorted.
struct SampleRows {
  RowOrder order;
  u64 stride;
  VectorView<RowRef> sample;

  [[nodiscard]] u64 size() const { return sample.rows(); }
  [[nodiscard]] std::array<const void*, 5> buffers() const {
    const auto read = order.buffers();
    return {read[0], read[1], read[2], read[3], sample.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 at) {
      const u64 row = at * stride + scale(mix(at), stride);
      sample[at] = {order.prefix(row), row};
    });
  }
};

/// Counts the rows that do not come after the pivot, and lists them as far as there is room.
struct ListRowsUpTo {
  RowOrder order;
  const RowRef* pivot;
  VectorView<RowRef> list;
  u64* count;

  [[nodiscard]] u64 size() const { return order.rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 7> buffers() const {
    const auto read = order.buffers();
    return {read[0], read[1], read[2], read[3], pivot, list.data(), count};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    const RowRef last = *pivot;
    const auto refer_to = [&](u64 row) { return RowRef{order.prefix(row), row}; };
    in_batches(team, begin, end, [&](u64 first) {
      team.keep([&](u32 lane) { return !order(last, refer_to(first + lane)); });
      take_numbers(team, *count, [&](u32 lane, u64 place) {
        if (place < list.rows()) list[place] = refer_to(first + lane);
      });
    });
  }
};

}  // namespace warplog::relational
