#pragma once

#include <array>

#include "relational/rows.hpp"
#include "relational/team.hpp"

namespace warplog::relational {

/// The exclusive or of 128-bit hashes of rows. Adding a row and taking it out change that of a set alike.
struct Fingerprint {
  u64 low = 0;
  u64 high = 0;
  u64 rows = 0;  ///< That went into it.
};

/// A job (see jobs.hpp). Each row ends in the number of a round, and the rest of it goes into that round's fingerprint.
struct FingerprintRounds {
  RowsView rows;
  u64 seed;  ///< Tells relations apart.
  Fingerprint* of_round;

  [[nodiscard]] u64 size() const { return rows.words.rows(); }
  [[nodiscard]] std::array<const void*, 3> buffers() const {
    return {rows.words.data(), rows.columns.data(), of_round};
  }

  template <class Team>
  WARPLOG_SHARED void operator()(Team& team, u64 begin, u64 end) const {
    // A log has its rounds in order, so a lane adds to each round's cells about once.
    Local<Team, Value> rounds;
    Local<Team, Fingerprint> parts;
    const auto publish = [&](u32 lane) {
      if (parts[lane].rows == 0) return;
      Fingerprint& total = of_round[rounds[lane]];
      atomic::flip_bits(total.low, parts[lane].low);
      atomic::flip_bits(total.high, parts[lane].high);
      atomic::add(total.rows, parts[lane].rows);
      parts[lane] = {};
    };
    team.begin(Team::kLanes);
    team.each([&](u32 lane) {
      rounds[lane] = 0;
      parts[lane] = {};
    });
    const u32 last = rows.arity() - 1;
    in_batches(team, begin, end, [&](u64 first) {
      team.each([&](u32 lane) {
        const Value round = rows.read(first + lane, last);
        if (round != rounds[lane]) publish(lane);
        rounds[lane] = round;
        u64 low = mix(mix(2 * seed + 1));
        u64 high = mix(mix(2 * seed + 2));
        for (u32 column = 0; column < last; ++column) {
          const auto value = static_cast<u64>(rows.read(first + lane, column));
          low = mix(mix(low + value));
          high = mix(mix(high ^ mix(value)) + low);
        }
        parts[lane] = {parts[lane].low ^ low, parts[lane].high ^ high, parts[lane].rows + 1};
      });
    });
    team.begin(Team::kLanes);
    team.each(publish);
  }
};

}  // namespace warplog::relational
