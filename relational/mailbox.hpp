// Lets the host answer a small batch of requests while the loop stays resident.
#pragma once

#include "relational/relation.hpp"
#include "relational/step_counters.hpp"

namespace warplog::relational {

/// In the host's memory. The loop fills it and raises `posted`; the host then fills it and raises `replied` as far.
struct Mailbox {
  static constexpr u32 kMostParts = 64;
  static constexpr u32 kMostValues = 1 << 14;
  static constexpr u32 kMostAnswers = 1 << 12;
  static constexpr u32 kMostPatches = 1 << 10;
  /// A loop that waits longer ends its launch, so a functor that itself waits for the GPU cannot hang.
  static constexpr u64 kMostNanoseconds = 2'000'000;

  enum class Reply : u32 {
    None,
    Answered,
    AnsweredInPart,  ///< The loop lacks records or symbols' keys that the answers need, so the launch must end.
  };

  /// The new rows of a memo or of a table of records. Their values, and a memo's answers, follow those of the parts
  /// before.
  struct Part {
    u64 first;
    u64 count;
  };

  /// A new key for a symbol, and where in the back end's memory it goes.
  struct Patch {
    u64 address;
    u64 key;
  };

  alignas(kCacheLine) u32 posted;
  Part parts[kMostParts];  ///< One for each of `Loop::mailed`.
  Value values[kMostValues];
  alignas(kCacheLine) u64 replied;  ///< The number of the post, above that of the patches, above the reply.
  Answer answers[kMostAnswers];
  Patch patches[kMostPatches];

  WARPLOG_SHARED void post(u32 number) {
    atomic::HostRef<u32>(posted).store(number, atomic::order::memory_order_release);
  }
  [[nodiscard]] u32 last_post() { return atomic::HostRef<u32>(posted).load(atomic::order::memory_order_acquire); }

  void reply(Reply reply, u32 patch_count) {
    atomic::HostRef<u64>(replied).store(u64{last_post()} << 32 | patch_count << 8 | static_cast<u32>(reply),
                                        atomic::order::memory_order_release);
  }

  WARPLOG_SHARED Reply await_reply(u32 number, u32& patch_count) {
    for (const u64 deadline = nanoseconds_now() + kMostNanoseconds; nanoseconds_now() < deadline;) {
      const u64 word = atomic::HostRef<u64>(replied).load(atomic::order::memory_order_acquire);
      if (word >> 32 != number) continue;
      patch_count = static_cast<u32>(word) >> 8;
      return static_cast<Reply>(static_cast<u8>(word));
    }
    return Reply::None;
  }
};

}  // namespace warplog::relational
