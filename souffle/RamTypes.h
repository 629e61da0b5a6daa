// The words of Soufflé's C++ interface. warplog's are always 64 bits wide.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iostream>  // Users' code counts on this header for it.
#include <limits>
#include <type_traits>

#ifndef RAM_DOMAIN_SIZE
#define RAM_DOMAIN_SIZE 64
#endif
#if RAM_DOMAIN_SIZE != 64
#error "warplog has 64-bit words: build with -DRAM_DOMAIN_SIZE=64, or leave it undefined"
#endif

namespace souffle {

using RamDomain = std::int64_t;
using RamSigned = std::int64_t;
using RamUnsigned = std::uint64_t;
using RamFloat = double;

template <class Element, std::size_t Size>
using Tuple = std::array<Element, Size>;

template <class T>
constexpr bool isRamType =
    std::is_same_v<T, RamSigned> || std::is_same_v<T, RamUnsigned> || std::is_same_v<T, RamFloat>;

/// The same bits as another kind of word.
template <class To = RamDomain, class From>
To ramBitCast(From word) {
  static_assert(isRamType<To> && isRamType<From>, "ramBitCast takes and gives RamSigned, RamUnsigned or RamFloat");
  To bits{};
  std::memcpy(&bits, &word, sizeof bits);
  return bits;
}

constexpr RamSigned MIN_RAM_SIGNED = INT64_MIN;
constexpr RamSigned MAX_RAM_SIGNED = INT64_MAX;
constexpr RamUnsigned MIN_RAM_UNSIGNED = 0;
constexpr RamUnsigned MAX_RAM_UNSIGNED = UINT64_MAX;
constexpr RamFloat MAX_RAM_FLOAT = std::numeric_limits<RamFloat>::max();
constexpr RamFloat MIN_RAM_FLOAT = -MAX_RAM_FLOAT;
constexpr RamDomain RAM_BIT_SHIFT_MASK = 63;

}  // namespace souffle
