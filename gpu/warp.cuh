#pragma once

#include "relational/bit_rows.hpp"
#include "relational/team.hpp"

namespace warplog::gpu {

using relational::u32;
using relational::u64;

/// A team (see relational/team.hpp) of 32 threads, each of which is one lane.
class Warp {
 public:
  static constexpr u32 kLanes = 32;
  static constexpr u32 kDepth = 2;
  static constexpr bool kPrefetches = false;

  template <class T>
  class Local {
   public:
    __device__ T& operator[](u32 /*lane*/) { return value_; }

   private:
    T value_{};
  };

  __device__ void begin(u32 count) { live_ = lane() < count; }

  template <class F>
  __device__ __forceinline__ void each(F f) const {
    if (live_) f(lane());
  }

  template <class F>
  __device__ __forceinline__ void each_ranked(F f) const {
    const u32 before = __ballot_sync(kAll, live_) & ((1U << lane()) - 1);
    if (live_) f(lane(), static_cast<u32>(__popc(before)));
  }

  template <class F>
  __device__ __forceinline__ void keep(F passes) {
    live_ = live_ && passes(lane());
  }

  [[nodiscard]] __device__ u32 count() const { return __popc(__ballot_sync(kAll, live_)); }
  [[nodiscard]] __device__ bool any() const { return __any_sync(kAll, live_) != 0; }

  [[nodiscard]] __device__ u32 lane_of_rank(u32 rank) const {
    const u32 before = __ballot_sync(kAll, live_) & ((1U << lane()) - 1);
    return __ffs(static_cast<int>(__ballot_sync(kAll, live_ && static_cast<u32>(__popc(before)) == rank))) - 1;
  }

  template <class F>
  __device__ __forceinline__ u64 accumulate(u64* ends, F length) const {
    return sum_up<u64>(ends[lane()], live_ ? length(lane()) : 0);
  }

  template <class F>
  __device__ __forceinline__ u32 accumulate(Local<u32>& ends, F length) const {
    return sum_up<u32>(ends[lane()], live_ ? length(lane()) : 0);
  }

  __device__ void spread(const u64* ends, u64 at, u32 count, Local<u32>& from) {
    const u64 end = ends[lane()];
    search(end <= at ? 0 : static_cast<u32>(relational::lesser<u64>(end - at, kLanes)), lane(), count, from);
  }

  __device__ void spread(Local<u32>& ends, u32 at, u32 count, Local<u32>& from) {
    search(ends[lane()], at + lane(), count, from);
  }

  __device__ __forceinline__ void spread_bits(Local<u64>& words, Local<u32>& ends, u32 at, u32 count,
                                              Local<u32>& places) {
    Local<u32> from;
    spread(ends, at, count, from);
    const u64 word = __shfl_sync(kAll, words[lane()], static_cast<int>(from[lane()]));
    const u32 above = __shfl_sync(kAll, ends[lane()], static_cast<int>(from[lane()])) - 1 - (at + lane());
    u32 place = 0;
#pragma unroll
    for (u32 step = 32; step > 0; step /= 2) place += relational::count_bits(word >> (place + step)) > above ? step : 0;
    places[lane()] = 64 * from[lane()] + place;
  }

  template <class T, class F>
  __device__ __forceinline__ void fetch(Local<T>& values, Local<u32>& from, F f) const {
    const T value = __shfl_sync(kAll, values[lane()], static_cast<int>(from[lane()]));
    if (live_) f(lane(), value);
  }

  __device__ void take_places(u64* ends, u32 lists, Local<u32>& list, Local<u64>& places) const {
    const u32 peers = __match_any_sync(kAll, live_ ? list[lane()] : lists);
    const u32 rank = __popc(peers & ((1U << lane()) - 1));
    const u64 first =
        live_ && rank == 0 ? relational::atomic::add(ends[list[lane()]], static_cast<u64>(__popc(peers))) : 0;
    places[lane()] = __shfl_sync(kAll, first, __ffs(static_cast<int>(peers)) - 1) + rank;
  }

  /// Atomic operations on one address queue up, so where neighbours share a cell, one lane adds for all that do.
  template <class F>
  __device__ __forceinline__ void step_cells(u32 by, F cell, Local<u32>& old) const {
    u32* const own = live_ ? &cell(lane()) : nullptr;
    const auto address = reinterpret_cast<unsigned long long>(own);
    if (__any_sync(kAll, __shfl_xor_sync(kAll, address, 1) == address && live_) == 0) {
      if (live_) old[lane()] = relational::atomic::add(*own, by);
      return;
    }
    const u32 peers = __match_any_sync(kAll, address);
    const u32 rank = __popc(peers & ((1U << lane()) - 1));
    const u32 held = live_ && rank == 0 ? relational::atomic::add(*own, by * __popc(peers)) : 0;
    old[lane()] = __shfl_sync(kAll, held, __ffs(static_cast<int>(peers)) - 1) + by * rank;
  }

  __device__ __forceinline__ void merge_tiles(Local<u64>& sum, const u64* tiles, Local<u32>& rows) const {
    static_assert(relational::kTileWords == kLanes);
    constexpr u32 kInFlight = 8;
    for (u32 left = __ballot_sync(kAll, live_); left != 0;) {
      u64 words[kInFlight];
#pragma unroll
      for (u64& word : words) {
        const u64 row = __shfl_sync(kAll, rows[lane()], __ffs(static_cast<int>(left)) - 1);
        word = left == 0 ? 0 : tiles[row * kLanes + lane()];
        left &= left - 1;
      }
#pragma unroll
      for (const u64 word : words) sum[lane()] |= word;
    }
  }

  template <class F>
  __device__ __forceinline__ void stride(u32 count, F f) const {
    for (u32 at = lane(); at < count; at += kLanes) f(at);
  }

  template <class F>
  __device__ __forceinline__ void alone(F f) const {
    if (lane() == 0) f();
  }

  template <class F>
  __device__ __forceinline__ u64 once(F f) const {
    return __shfl_sync(kAll, lane() == 0 ? static_cast<u64>(f()) : 0, 0);
  }

  __device__ void sync() const { __syncwarp(); }

 private:
  static constexpr u32 kAll = ~0U;
  __device__ static u32 lane() { return threadIdx.x % kLanes; }

  template <class T>
  __device__ __forceinline__ static T sum_up(T& end, T sum) {
    for (u32 distance = 1; distance < kLanes; distance *= 2) {
      const T below = __shfl_up_sync(kAll, sum, distance);
      if (lane() >= distance) sum += below;
    }
    end = sum;
    return __shfl_sync(kAll, sum, kLanes - 1);
  }

  __device__ __forceinline__ void search(u32 end, u32 position, u32 count, Local<u32>& from) {
    begin(count);
    u32 run = 0;
    for (u32 half = kLanes / 2; half > 0; half /= 2)
      if (__shfl_sync(kAll, end, run + half - 1) <= position) run += half;
    from[lane()] = run;
  }

  bool live_ = false;
};

__device__ inline u32 warp_in_block() { return threadIdx.x / Warp::kLanes; }
__device__ inline u32 warps_in_grid() { return gridDim.x * (blockDim.x / Warp::kLanes); }

/// Neighbouring numbers go to different blocks, so that a little work still spreads over the multiprocessors.
__device__ inline u32 warp_in_grid() { return warp_in_block() * gridDim.x + blockIdx.x; }

}  // namespace warplog::gpu
