#include "runtime/evaluation/storage/key_table.hpp"

#include <utility>

namespace warplog::runtime {
namespace {

u64 slots_for(const planner::TableLayout& layout, planner::TableUse use) {
  if (layout.kind != relational::TableKind::Bitmap) return layout.places;
  const bool is_directory = use == planner::TableUse::Directory || use == planner::TableUse::FixedDirectory;
  return is_directory ? 0 : relational::divide_up(layout.places, 64);
}

}  // namespace

KeyTable::KeyTable(Backend& backend, planner::TableLayout layout, planner::TableUse use)
    : layout_(std::move(layout)),
      fields_(Vector<relational::Field>::from_host(backend, layout_.fields)),
      slots_(Vector<u64>::zeros(backend, slots_for(layout_, use))) {}

}  // namespace warplog::runtime
