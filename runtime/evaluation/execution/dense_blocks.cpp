#include "runtime/evaluation/execution/dense_blocks.hpp"

#include <algorithm>

namespace warplog::runtime {
namespace {

using relational::BitRows;
using relational::DenseBlock;

/// With fewer entries in a's runs, no block would pay for its operands.
constexpr u64 kLeastEntries = 1 << 17;
constexpr u64 kLongestSide = 1 << 14;

u32 side_for(const BitRows& matrix) {
  const u64 side = std::min(matrix.keys(), kLongestSide);
  return static_cast<u32>(relational::divide_up(side, DenseBlock::kPadding) * DenseBlock::kPadding);
}

/// Leaves the block without a state if memory is short.
void allocate(DenseBlock& block, std::vector<Vector<u64>>& memory, const BitRows& b, const BitRows& c,
              const StorageContext& storage) {
  const u64 rows = block.most_rows = side_for(c);
  const u64 columns = block.most_columns = side_for(b);
  const u64 bits = b.tiles() * relational::kTileBits;
  // It only saves time, so it must leave the relations room to grow.
  if ((rows * columns + (rows + columns) * bits) / 8 > storage.spare_bytes() / 8) return;
  const auto take = [&]<class T>(T*& array, u64 count, bool is_cleared = false) {
    const u64 words = relational::divide_up(count * sizeof(T), sizeof(u64));
    memory.push_back(is_cleared ? Vector<u64>::zeros(*storage.backend, words)
                                : Vector<u64>::uninitialised(*storage.backend, words));
    array = reinterpret_cast<T*>(memory.back().data());
  };
  take(block.row_of_key, c.keys());
  take(block.runs, rows);
  take(block.is_named, b.keys(), true);
  take(block.column_of_key, b.keys());
  take(block.key_of_column, columns);
  take(block.a_bits, rows * columns / 32);
  take(block.b_bits, bits * columns / 32);
  take(block.sums, rows * bits / 64);
  take(block.state, 1, true);
}

}  // namespace

std::vector<DenseBlock> DenseBlocks::prepare(const planner::Plan& plan,
                                             std::span<const relational::RelationView> relations,
                                             std::span<const relational::IndexView> indexes,
                                             const StorageContext& storage, BufferList& buffers) {
  std::vector<DenseBlock> views;
  const planner::Forced forced = storage.tuning.dense_blocks;
  if (forced == planner::Forced::Off || !storage.backend->multiplies_blocks()) return views;
  const std::vector<relational::Step>& steps = plan.tables.steps;
  for (u32 step = 0; step < steps.size(); ++step) {
    if (steps[step].kind != relational::StepKind::Multiply) continue;
    const u64 entries = relations[indexes[steps[step].target].relation].cursor.end;
    if (entries < kLeastEntries && forced != planner::Forced::On) continue;
    const BitRows& b = indexes[steps[step + 1].target].bits;
    const BitRows& c = indexes[steps[step + 2].target].bits;
    const auto as_value = [](u64 count) { return static_cast<Value>(count); };
    const std::array shape{b.key.base,          as_value(b.keys()), b.value.base,
                           as_value(b.tiles()), c.key.base,         as_value(c.keys())};
    Block& block = blocks_[step];
    if (block.view.state == nullptr || block.shape != shape) {
      block = {shape, {.step = step, .is_forced = forced == planner::Forced::On}};
      allocate(block.view, block.memory, b, c, storage);
    }
    if (block.view.state != nullptr) views.push_back(block.view);
    for (const Vector<u64>& part : block.memory) buffers.push_back(part.data());
  }
  return views;
}

}  // namespace warplog::runtime
