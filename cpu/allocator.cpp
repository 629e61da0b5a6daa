#include "cpu/allocator.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "cpu/control_groups.hpp"
#include "relational/relation.hpp"

namespace warplog::cpu {
namespace {

using relational::kCacheLine;
using relational::u64;

/// Clearing a smaller block that malloc reuses costs less than the page faults of a new mapping.
constexpr u64 kLeastMapping = u64{2} << 20;

void* with_huge_pages(void* mapping, u64 bytes) {
  if (mapping == MAP_FAILED) return nullptr;
  // Sets are read at random, so small pages would miss the TLB on nearly every access. This is only advice.
  madvise(mapping, bytes, MADV_HUGEPAGE);
  return mapping;
}

}  // namespace

void* HostAllocator::acquire(u64 bytes) {
  if (bytes >= kLeastMapping)
    return with_huge_pages(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
  void* const block = std::aligned_alloc(kCacheLine, relational::divide_up(bytes, kCacheLine) * kCacheLine);
  return block == nullptr ? nullptr : std::memset(block, 0, bytes);
}

void* HostAllocator::extend(void* block, u64 bytes, u64 new_bytes) {
  return bytes < kLeastMapping ? nullptr : with_huge_pages(mremap(block, bytes, new_bytes, MREMAP_MAYMOVE), new_bytes);
}

void HostAllocator::release(void* block, u64 bytes) noexcept {
  if (bytes < kLeastMapping) {
    std::free(block);
  } else {
    munmap(block, bytes);
  }
}

u64 free_memory() {
  u64 bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
  std::ifstream machine("/proc/meminfo");
  for (std::string word; machine >> word;)
    if (u64 kibibytes = 0; word == "MemAvailable:" && machine >> kibibytes) bytes = kibibytes << 10;
  // A container that passes its limit is killed without a word.
  if (const auto left = memory_left_in_control_groups()) bytes = std::min<u64>(bytes, *left - *left / 16);
  return bytes;
}

}  // namespace warplog::cpu
