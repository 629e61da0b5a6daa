// The few primitives that differ between device and host code.
#pragma once

#include <atomic>
#include <cstdint>

// A HOT function holds inner loops. A CPU compiles it apart, or its caller's values push theirs out of the registers.
#ifdef __CUDACC__
#include <cuda/atomic>
#define WARPLOG_SHARED __host__ __device__ __forceinline__
#define WARPLOG_SHARED_COLD __host__ __device__ __noinline__ inline
#define WARPLOG_SHARED_HOT WARPLOG_SHARED
#else
#define WARPLOG_SHARED inline __attribute__((always_inline))
#define WARPLOG_SHARED_COLD inline __attribute__((noinline))
#define WARPLOG_SHARED_HOT inline __attribute__((noinline, flatten))
#endif

#ifdef __CUDA_ARCH__
#define WARPLOG_UNROLL _Pragma("unroll")
#else
#define WARPLOG_UNROLL
#endif

namespace warplog::relational {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// An integer, the bits of a double, or the number of a symbol. No value is reserved.
using Value = std::int64_t;

/// The unit in which rows are stored.
using Word = u32;

constexpr u32 kMaxArity = 64;

template <class T>
WARPLOG_SHARED constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WARPLOG_SHARED constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

WARPLOG_SHARED constexpr u64 divide_up(u64 amount, u64 unit) { return (amount + unit - 1) / unit; }

/// Maps a hash evenly onto [0, count).
WARPLOG_SHARED u64 scale(u64 hash, u64 count) {
#ifdef __CUDA_ARCH__
  return __umul64hi(hash, count);
#else
  __extension__ using Product = unsigned __int128;
  return static_cast<u64>(static_cast<Product>(hash) * count >> 64);
#endif
}

WARPLOG_SHARED u32 count_bits(u64 word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return word == 0 ? 0 : __builtin_popcountll(word);
#endif
}

WARPLOG_SHARED u64 mix(u64 bits) {
  bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL;
  return (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9ULL;
}

/// A GPU hides latency behind other warps; a CPU has to ask early.
WARPLOG_SHARED void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
#endif
}

/// For a stream that is read in order, which only a GPU has to be told about.
WARPLOG_SHARED void read_ahead([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// Operations on memory that all workers of a back end share. They are relaxed unless their name says otherwise.
namespace atomic {

#ifdef __CUDA_ARCH__
template <class T>
using Ref = cuda::atomic_ref<T, cuda::thread_scope_device>;
template <class T>
using HostRef = cuda::atomic_ref<T, cuda::thread_scope_system>;
namespace order = cuda::std;
#else
template <class T>
using Ref = std::atomic_ref<T>;
template <class T>
using HostRef = Ref<T>;
namespace order = std;
#endif

template <class T>
WARPLOG_SHARED T load(T& cell) {
  return Ref<T>(cell).load(order::memory_order_relaxed);
}

/// A load that may be stale, as a GPU's nearest cache serves it.
template <class T>
WARPLOG_SHARED T glance(T& cell) {
#ifdef __CUDA_ARCH__
  return __ldca(&cell);
#else
  return load(cell);
#endif
}

template <class T>
WARPLOG_SHARED T acquire(T& cell) {
  return Ref<T>(cell).load(order::memory_order_acquire);
}

template <class T>
WARPLOG_SHARED void store(T& cell, T value) {
  Ref<T>(cell).store(value, order::memory_order_relaxed);
}

template <class T>
WARPLOG_SHARED void release(T& cell, T value) {
  Ref<T>(cell).store(value, order::memory_order_release);
}

template <class T>
WARPLOG_SHARED T add(T& cell, T amount) {
  return Ref<T>(cell).fetch_add(amount, order::memory_order_relaxed);
}

/// `bit` has one set. Returns it if the cell had it before, and otherwise 0.
WARPLOG_SHARED u32 set_bit(u32& cell, u32 bit) {
  return Ref<u32>(cell).fetch_or(bit, order::memory_order_relaxed) & bit;
}

WARPLOG_SHARED void set_bits(u32& cell, u32 bits) { Ref<u32>(cell).fetch_or(bits, order::memory_order_relaxed); }

template <class T>
WARPLOG_SHARED void flip_bits(T& cell, T bits) {
  Ref<T>(cell).fetch_xor(bits, order::memory_order_relaxed);
}

/// Returns what the cell held: `expected` if it was replaced.
template <class T>
WARPLOG_SHARED T swap_if(T& cell, T expected, T desired) {
  Ref<T>(cell).compare_exchange_strong(expected, desired, order::memory_order_relaxed);
  return expected;
}

template <class T>
WARPLOG_SHARED void lower_to(T& cell, T value) {
#ifdef __CUDA_ARCH__
  if (value < load(cell)) Ref<T>(cell).fetch_min(value, order::memory_order_relaxed);
#else
  for (T seen = load(cell); value < seen;) seen = swap_if(cell, seen, value);
#endif
}

template <class T>
WARPLOG_SHARED void raise_to(T& cell, T value) {
#ifdef __CUDA_ARCH__
  if (value > load(cell)) Ref<T>(cell).fetch_max(value, order::memory_order_relaxed);
#else
  for (T seen = load(cell); value > seen;) seen = swap_if(cell, seen, value);
#endif
}

}  // namespace atomic
}  // namespace warplog::relational
