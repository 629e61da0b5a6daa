// Jobs (see jobs.hpp) that bring rows from an application's memory, and to it.
#pragma once

#include <array>

#include "relational/index.hpp"
#include "relational/scalar.hpp"

namespace warplog::relational {

/// How a number stands in an application's memory.
struct NumberFormat {
  Domain domain = Domain::Signed;
  u8 bytes = sizeof(Value);

  /// Sets `value` to the number in another domain, and returns whether that holds it. Floats go only to floats.
  WARPLOG_SHARED bool read(const void* data, std::int64_t position, Domain wanted, Value& value) const {
    if (domain == Domain::Float) {
      value = from_double(bytes == sizeof(float) ? static_cast<const float*>(data)[position]
                                                 : static_cast<const double*>(data)[position]);
      return wanted == Domain::Float;
    }
    const u64 bits = bytes == 1   ? static_cast<const u8*>(data)[position]
                     : bytes == 2 ? static_cast<const u16*>(data)[position]
                     : bytes == 4 ? static_cast<const u32*>(data)[position]
                                  : static_cast<const u64*>(data)[position];
    const u32 unused = domain == Domain::Signed ? 64 - 8 * bytes : 0;
    value = static_cast<Value>(bits << unused) >> unused;
    if (wanted != Domain::Float) return wanted == domain || value >= 0;

    u64 digits = domain == Domain::Signed && value < 0 ? 0 - static_cast<u64>(value) : static_cast<u64>(value);
    while (digits >> 53 != 0 && digits % 2 == 0) digits /= 2;
    value = from_double(to_double(domain, value));
    return digits >> 53 == 0;
  }
};

/// Fills a column of plain rows. `first_misfit` is lowered to each row whose number the column cannot hold.
struct ImportColumn {
  const void* from;
  std::int64_t stride;
  NumberFormat format;
  TensorView<Value> to;
  u32 column;
  Domain domain;
  u64* first_misfit;

  [[nodiscard]] u64 size() const { return to.rows(); }
  [[nodiscard]] std::array<const void*, 2> buffers() const { return {to.data(), first_misfit}; }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 row) {
      if (!format.read(from, static_cast<std::int64_t>(row) * stride, domain, to.row(row)[column]))
        atomic::lower_to(*first_misfit, row);
    });
  }
};

/// Unpacks as many columns as `values` has, from `first_column` on.
struct UnpackRows {
  RowsView rows;
  u32 first_column;
  TensorView<Value> values;

  [[nodiscard]] u64 size() const { return values.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const {
    return {rows.words.data(), rows.columns.data(), values.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 row) {
      for (u32 column = 0; column < values.columns(); ++column)
        values.row(row)[column] = rows.read(row, first_column + column);
    });
  }
};

/// Sets the bit of each value in a column, as far as there are bits.
struct MarkValues {
  RowsView rows;
  u32 column;
  VectorView<u32> bits;

  [[nodiscard]] u64 size() const { return rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const {
    return {rows.words.data(), rows.columns.data(), bits.data()};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    each_item(team, begin, end, [&](u64 row) {
      const auto value = static_cast<u64>(rows.read(row, column));
      const u32 bit = 1U << value % 32;
      if (value / 32 < bits.rows() && (atomic::glance(bits[value / 32]) & bit) == 0)
        atomic::set_bit(bits[value / 32], bit);
    });
  }
};

/// Looks one key up. Writes how many rows have it and then, as far as there is room, their other columns.
struct LookUpKey {
  Table keys;
  const Bucket* buckets;  ///< Null for a set.
  TensorView<Word> entries;
  VectorView<const Payload> payload;
  Value key[kMaxArity];
  u64 room;  ///< In rows.
  Value* answer;

  [[nodiscard]] u64 size() const { return room; }
  [[nodiscard]] std::array<const void*, 7> buffers() const {
    return {keys.fields, keys.slots, keys.rows.data(), buckets, entries.data(), payload.data(), answer};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    const auto fields = [&](u32 field) { return [value = key[field]](u32 /*lane*/) { return value; }; };
    Local<OneLane, u64> code;
    encode(OneLane{}, keys, fields, code);
    EntrySpan run;
    if (buckets == nullptr) {
      run.count = contains(keys, code[0], fields, 0) ? 1 : 0;
    } else if (const u64 slot = find_slot(keys, code[0], fields, 0); slot != kAbsent) {
      run = run_at(nullptr, buckets, slot);
    }
    if (begin == 0) team.alone([&] { answer[0] = run.count; });
    each_item(team, begin, lesser<u64>(end, run.count), [&](u64 at) {
      for (u32 part = 0; part < payload.rows(); ++part)
        answer[1 + at * payload.rows() + part] = payload[part].in_entry.read(entries.row(run.start + at));
    });
  }
};

}  // namespace warplog::relational
