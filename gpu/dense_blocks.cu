// Multiplies the dense blocks of products on the tensor cores, between a turn's index stages and its pass.
#include "gpu/kernels.hpp"
#include "gpu/warp.cuh"
#include "relational/product.hpp"

namespace warplog::gpu {
namespace {

using relational::BitRows;
using relational::DenseBlock;
using relational::EntrySpan;
using relational::IndexView;
using relational::kTileBits;
using relational::kTileWords;
using relational::Loop;

constexpr u32 kThreads = 256;
constexpr u32 kWordBits = 32;
constexpr u32 kAllLanes = ~0U;

// One instruction multiplies 16 rows by 8 columns of 256 bits.
constexpr u32 kFragmentRows = 16;
constexpr u32 kStepBits = 256;
constexpr u32 kStepWords = kStepBits / kWordBits;
/// A warp makes a square of this many sums' bits, and those of a thread block lie side by side to share their operands.
constexpr u32 kSquare = 64;
constexpr u32 kSquaresAcross = 4;
constexpr u32 kSquaresDown = kThreads / Warp::kLanes / kSquaresAcross;
static_assert(DenseBlock::kPadding % kStepBits == 0 && DenseBlock::kPadding % (kSquaresDown * kSquare) == 0);

/// Merging a tile takes as long as this many of the matrix's places do on the tensor cores.
constexpr u64 kPlacesPerEntry = 32;
/// Fewer would not pay for packing the operands.
constexpr u64 kLeastMerges = 1 << 21;
constexpr u32 kLeastRun = 32;

__device__ u32 own_lane() { return threadIdx.x % Warp::kLanes; }

/// Where 32 bits of a row stand in an operand, so that each lane loads its part of a fragment at once.
__device__ u64 place_of(u64 row, u32 word, u32 steps) {
  const u64 fragment = row / kFragmentRows * steps + word / kStepWords;
  const u64 lane = row % 8 * 4 + word % 4;
  // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): it is below 4.
  return (fragment * Warp::kLanes + lane) * 4 + (row % kFragmentRows / 8 + word % kStepWords / 4 * 2);
}

/// Lane n gets bit n of each lane's word.
__device__ u32 transposed(u32 word) {
  u32 mask = 0x0000FFFF;
  for (u32 distance = Warp::kLanes / 2; distance > 0; distance /= 2, mask ^= mask << distance) {
    const u32 other = __shfl_xor_sync(kAllLanes, word, distance);
    word = (own_lane() & distance) == 0 ? (word & mask) | (other & mask) << distance
                                        : (word & ~mask) | (other & ~mask) >> distance;
  }
  return word;
}

// As has_bit_products. A device may run the code of an earlier architecture.
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000
constexpr bool kHasInstruction = true;
__device__ void count_common_bits(int (&counts)[4], uint4 a, u32 b_low, u32 b_high) {
  asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+r"(counts[0]), "+r"(counts[1]), "+r"(counts[2]), "+r"(counts[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
}
#else
constexpr bool kHasInstruction = false;
__device__ void count_common_bits(int (& /*counts*/)[4], uint4 /*a*/, u32 /*b_low*/, u32 /*b_high*/) {}
#endif

/// In their order. Each needs all of the one before.
enum class Stage { Open, ChooseRows, NameColumns, NumberColumns, Pack, Multiply };

class BlockMultiplier {
 public:
  __device__ BlockMultiplier(const Loop& loop, const DenseBlock& block)
      : loop_(loop),
        block_(block),
        state_(*block.state),
        a_(loop.indexes[loop.code.steps[block.step].target]),
        b_(loop.indexes[loop.code.steps[block.step + 1].target]),
        rows_(relational::lesser(state_.rows, block.most_rows)),
        steps_(static_cast<u32>(relational::divide_up(state_.columns, kStepBits))) {}

  template <Stage S>
  __device__ void run() {
    if (S == Stage::Open) return open();
    if (!kHasInstruction || !state_.is_due) return;
    if (S == Stage::ChooseRows) choose_rows();
    if (S == Stage::NameColumns) name_columns();
    if (S == Stage::NumberColumns) number_columns();
    if (S == Stage::Pack && pays()) pack_a(), pack_b();
    if (S == Stage::Multiply && pays()) multiply();
  }

 private:
  /// Only then are the rule's indexes sure to be up to date.
  [[nodiscard]] __device__ bool is_on_agenda() const {
    const relational::Control& control = *loop_.control;
    if (control.stalled != 0 || control.pass.number != 0) return false;
    for (u32 at = 0; at < control.pass.rules.assignments(); ++at)
      if (loop_.code.rules[loop_.rule_agenda[at].subject].first_step == block_.step) return true;
    return false;
  }

  __device__ void open() {
    const u64 a_rows = loop_.relations[a_.relation].cursor.end;
    const u64 b_rows = loop_.relations[b_.relation].cursor.end;
    state_.is_due = (state_.a_rows != a_rows || state_.b_rows != b_rows) && is_on_agenda();
    if (!state_.is_due) return;
    // The last round's columns tell how long a run must be to pay for its row.
    const u32 least_run = relational::greater<u32>(kLeastRun, state_.columns / kPlacesPerEntry);
    state_ = {.a_rows = a_rows, .b_rows = b_rows, .least_run = block_.is_forced ? 2 : least_run, .is_due = true};
  }

  [[nodiscard]] __device__ bool pays() const {
    if (rows_ == 0 || state_.columns == 0 || state_.columns > block_.most_columns) return false;
    return block_.is_forced || (state_.entries * kPlacesPerEntry >= u64{rows_} * state_.columns &&
                                state_.entries * b_.bits.tiles() >= kLeastMerges);
  }

  __device__ void choose_rows() {
    const u64 keys = loop_.indexes[loop_.code.steps[block_.step + 2].target].bits.keys();
    for (u64 first = u64{warp_in_grid()} * Warp::kLanes; first < keys; first += u64{warps_in_grid()} * Warp::kLanes) {
      Warp warp;
      warp.begin(static_cast<u32>(relational::lesser<u64>(Warp::kLanes, keys - first)));
      warp.each([&](u32 lane) { block_.row_of_key[first + lane] = 0; });
      relational::DueRuns<Warp> due;
      due.find(warp, loop_, block_.step, first);
      warp.each([&](u32 lane) {
        const u32 entries = due.runs[lane].count - (due.is_dense ? 0 : due.old[lane]);
        const u32 row = entries < state_.least_run ? ~0U : relational::atomic::add(state_.rows, 1U);
        if (row >= block_.most_rows) return;
        block_.row_of_key[first + lane] = row + 1;
        block_.runs[row] = due.runs[lane];
        relational::atomic::add(state_.entries, u64{entries});
      });
    }
  }

  /// Each lane visits some of the keys of b that the row's run names.
  template <class Visit>
  __device__ void for_each_key(u32 row, Visit visit) const {
    const EntrySpan run = block_.runs[row];
    const relational::Column entry = a_.payload[0].in_entry;
    const relational::Column key = b_.bits.key;
    for (u32 at = own_lane(); at < run.count; at += Warp::kLanes)
      if (const u64 offset = key.offset_of(entry.read(a_.entries.row(run.start + at))); offset <= key.span)
        visit(offset);
  }

  __device__ void name_columns() const {
    for (u32 row = warp_in_grid(); row < rows_; row += warps_in_grid())
      for_each_key(row, [&](u64 key) {
        if (block_.is_named[key] == 0) block_.is_named[key] = 1;
      });
  }

  __device__ void number_columns() {
    for (u64 key = u64{blockIdx.x} * kThreads + threadIdx.x; key < b_.bits.keys(); key += u64{gridDim.x} * kThreads) {
      if (block_.is_named[key] == 0) continue;
      block_.is_named[key] = 0;
      const u32 column = block_.column_of_key[key] = relational::atomic::add(state_.columns, 1U);
      if (column < block_.most_columns) block_.key_of_column[column] = static_cast<u32>(key);
    }
  }

  __device__ void pack_a() const {
    for (u32 row = warp_in_grid(); row < rows_; row += warps_in_grid()) {
      for (u32 word = own_lane(); word < steps_ * kStepWords; word += Warp::kLanes)
        block_.a_bits[place_of(row, word, steps_)] = 0;
      __syncwarp();
      for_each_key(row, [&](u64 key) {
        const u32 column = block_.column_of_key[key];
        atomicOr(&block_.a_bits[place_of(row, column / kWordBits, steps_)], 1U << column % kWordBits);
      });
    }
  }

  /// The instruction sums along the bits of both operands, so b's rows become columns. What pads them meets a's zeros.
  __device__ void pack_b() const {
    const BitRows& bits = b_.bits;
    const u64 words = relational::divide_up(state_.columns, kWordBits);
    for (u64 job = warp_in_grid(); job < words * bits.tiles(); job += warps_in_grid()) {
      const auto word = static_cast<u32>(job % words);
      const u64 tile = job / words;
      const u32 column = relational::lesser(word * kWordBits + own_lane(), state_.columns - 1);
      const auto* from =
          reinterpret_cast<const uint4*>(bits.words + (tile * bits.keys() + block_.key_of_column[column]) * kTileWords);
      for (u64 row = tile * kTileBits + own_lane(); row < (tile + 1) * kTileBits; ++from) {
        const uint4 loaded = *from;
        for (const u32 part : {loaded.x, loaded.y, loaded.z, loaded.w}) {
          block_.b_bits[place_of(row, word, steps_)] = transposed(part);
          row += kWordBits;
        }
      }
    }
  }

  __device__ void multiply() {
    if (blockIdx.x == 0 && threadIdx.x == 0) state_.has_sums = true;
    const u64 down = relational::divide_up(rows_, u64{kSquaresDown} * kSquare);
    const u64 across = b_.bits.tiles() * kTileBits / (u64{kSquaresAcross} * kSquare);
    for (u64 job = blockIdx.x; job < down * across; job += gridDim.x)
      multiply_square(static_cast<u32>(job % down * kSquaresDown + warp_in_block() / kSquaresAcross) * kSquare,
                      job / down * kSquaresAcross + warp_in_block() % kSquaresAcross);
  }

  /// Gives 64 rows one word of their sums.
  __device__ void multiply_square(u32 first_row, u64 word) const {
    constexpr u32 kFragments = kSquare / kFragmentRows;
    const u64 stride = u64{steps_} * Warp::kLanes;
    const uint4* a = reinterpret_cast<const uint4*>(block_.a_bits) + first_row / kFragmentRows * stride + own_lane();
    const uint4* b = reinterpret_cast<const uint4*>(block_.b_bits) + word * kFragments * stride + own_lane();
    int counts[kFragments][2 * kFragments][4] = {};
    for (u32 step = 0; step < steps_; ++step, a += Warp::kLanes, b += Warp::kLanes) {
      uint4 rows[kFragments];
      uint4 columns[kFragments];
#pragma unroll
      for (u32 at = 0; at < kFragments; ++at) rows[at] = __ldg(a + at * stride), columns[at] = __ldg(b + at * stride);
#pragma unroll
      for (u32 down = 0; down < kFragments; ++down)
#pragma unroll
        for (u32 across = 0; across < kFragments; ++across) {
          count_common_bits(counts[down][u64{2} * across], rows[down], columns[across].x, columns[across].z);
          count_common_bits(counts[down][2 * across + 1], rows[down], columns[across].y, columns[across].w);
        }
    }
    // Four lanes share a row, and each has two bits of every byte.
#pragma unroll
    for (u32 eighth = 0; eighth < 2 * kFragments; ++eighth) {
      u64 sum = 0;
#pragma unroll
      for (u32 byte = 0; byte < 2 * kFragments; ++byte) {
        const int* const pair = counts[eighth / 2][byte] + u64{eighth % 2} * 2;
        sum |= u64{(pair[0] != 0 ? 1U : 0U) | (pair[1] != 0 ? 2U : 0U)} << 8 * byte;
      }
      sum <<= own_lane() % 4 * 2;
      sum |= __shfl_xor_sync(kAllLanes, sum, 1);
      sum |= __shfl_xor_sync(kAllLanes, sum, 2);
      if (own_lane() % 4 == 0)
        block_.sum(word / kTileWords, first_row + 8 * eighth + own_lane() / 4)[word % kTileWords] = sum;
    }
  }

  const Loop& loop_;
  const DenseBlock block_;
  DenseBlock::State& state_;
  const IndexView& a_;
  const IndexView& b_;
  // These two hold only after the stages that count them.
  u32 rows_;
  u32 steps_;
};

template <Stage S>
__global__ void __launch_bounds__(kThreads) run_block_stage(const Loop* loop) {
  if (S == Stage::Open) end_lap(*loop, lap_before_pass(*loop));
  for (u64 at = 0; at < loop->dense_blocks.rows(); ++at) BlockMultiplier(*loop, loop->dense_blocks[at]).run<S>();
}

}  // namespace

std::vector<LoopKernel> dense_block_kernels(const Loop* loop, const LoopShape& shape) {
  const auto kernel = [&](void (*stage)(const Loop*), Grid grid) {
    return LoopKernel{reinterpret_cast<void*>(stage), grid, loop};
  };
  const Grid wide{4 * shape.multiprocessors, kThreads};
  return {kernel(run_block_stage<Stage::Open>, {1, 1}),
          kernel(run_block_stage<Stage::ChooseRows>, wide),
          kernel(run_block_stage<Stage::NameColumns>, wide),
          kernel(run_block_stage<Stage::NumberColumns>, wide),
          kernel(run_block_stage<Stage::Pack>, wide),
          kernel(run_block_stage<Stage::Multiply>, {shape.multiprocessors, kThreads})};
}

}  // namespace warplog::gpu
