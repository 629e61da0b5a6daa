#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "cpu/tiles.hpp"
#include "relational/team.hpp"

namespace warplog::cpu {

using relational::u16;
using relational::u32;
using relational::u64;

/// A team (see relational/team.hpp) of one thread, which loops over a list of the live lanes.
class Lanes {
 public:
  static constexpr u32 kLanes = 256;
  static constexpr u32 kDepth = 1;
  static constexpr bool kPrefetches = true;

  template <class T>
  using Local = std::array<T, kLanes>;

  void begin(u32 count) {
    count_ = count;
    listed_ = false;
  }

  template <class F>
  void each(F f) const {
    each_ranked([&](u32 lane, u32) { f(lane); });
  }

  template <class F>
  void each_ranked(F f) const {
    const u32 count = count_;
    if (listed_) {
      for (u32 rank = 0; rank < count; ++rank) f(live_[rank], rank);
    } else {
      for (u32 lane = 0; lane < count; ++lane) f(lane, lane);
    }
  }

  template <class F>
  void keep(F passes) {
    u32 kept = 0;
    each([&](u32 lane) {
      live_[kept] = static_cast<u16>(lane);
      kept += passes(lane) ? 1 : 0;
    });
    listed_ = listed_ || kept < count_;
    count_ = kept;
  }

  [[nodiscard]] u32 count() const { return count_; }
  [[nodiscard]] bool any() const { return count_ > 0; }

  [[nodiscard]] u32 lane_of_rank(u32 rank) const { return listed_ ? live_[rank] : rank; }

  template <class F>
  u32 accumulate(Local<u32>& ends, F length) const {
    return accumulate(ends.data(), length);
  }

  template <class Sum, class F>
  Sum accumulate(Sum* ends, F length) const {
    Sum total = 0;
    u32 filled = 0;
    each([&](u32 lane) {
      while (filled < lane) ends[filled++] = total;
      total += length(lane);
      ends[filled++] = total;
    });
    std::fill(ends + filled, ends + kLanes, total);
    return total;
  }

  void spread(const Local<u32>& ends, u32 at, u32 count, Local<u32>& from) { spread(ends.data(), at, count, from); }

  /// Marks where each run starts and carries the marks forward, as a loop over each run would mispredict its end.
  template <class Sum>
  void spread(const Sum* ends, Sum at, u32 count, Local<u32>& from) {
    begin(count);
    auto run = static_cast<u32>(std::upper_bound(ends, ends + kLanes, at) - ends);
    if (ends[run] >= at + count) {
      std::fill_n(from.begin(), count, run);
      return;
    }
    std::fill_n(from.begin(), count, 0);
    for (from[0] = run; ends[run] < at + count; ++run) from[ends[run] - at] = run + 1;
    u32 latest = 0;
    for (u32 lane = 0; lane < count; ++lane) from[lane] = latest = std::max(latest, from[lane]);
  }

  /// The bits that it has given out are cleared, so `at` must go on from where it was.
  void spread_bits(Local<u64>& words, const Local<u32>& /*ends*/, u32 /*at*/, u32 count, Local<u32>& places) {
    begin(count);
    for (u32 lane = 0, word = 0; lane < count; ++lane) {
      while (words[word] == 0) ++word;
      places[lane] = 64 * word + std::countr_zero(words[word]);
      words[word] &= words[word] - 1;
    }
  }

  template <class T, class F>
  void fetch(const Local<T>& values, const Local<u32>& from, F f) const {
    each([&](u32 lane) { f(lane, values[from[lane]]); });
  }

  template <class F>
  void step_cells(u32 by, F cell, Local<u32>& old) const {
    each([&](u32 lane) { old[lane] = relational::atomic::add(cell(lane), by); });
  }

  void take_places(u64* ends, u32 lists, const Local<u32>& list, Local<u64>& places) const {
    std::vector<u64> firsts(lists);
    each([&](u32 lane) { places[lane] = firsts[list[lane]]++; });
    for (u32 at = 0; at < lists; ++at)
      if (firsts[at] > 0) firsts[at] = relational::atomic::add(ends[at], firsts[at]);
    each([&](u32 lane) { places[lane] += firsts[list[lane]]; });
  }

  void merge_tiles(Local<u64>& sum, const u64* tiles, const Local<u32>& rows) const {
    Local<u32> listed;
    each_ranked([&](u32 lane, u32 rank) { listed[rank] = rows[lane]; });
    cpu::merge_tiles(sum.data(), tiles, {listed.data(), count_});
  }

  template <class F>
  void stride(u32 count, F f) const {
    for (u32 at = 0; at < count; ++at) f(at);
  }

  template <class F>
  void alone(F f) const {
    f();
  }

  template <class F>
  u64 once(F f) const {
    return static_cast<u64>(f());
  }

  void sync() const {}

 private:
  u32 count_ = 0;
  bool listed_ = false;  ///< Otherwise the live lanes are the first `count_`.
  std::array<u16, kLanes> live_;
};

}  // namespace warplog::cpu
