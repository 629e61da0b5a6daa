#include "runtime/evaluation/storage.hpp"

#include <utility>

namespace warplog::runtime {
namespace {

u64 slots_for(const planner::TableLayout& layout, planner::TableUse use) {
  if (layout.kind != relational::TableKind::Dense) return layout.places;
  return use == planner::TableUse::Directory ? 0 : relational::divide_up(layout.places, 64);
}

}  // namespace

RowStore::RowStore(Backend& backend, planner::RowLayout layout, u64 capacity)
    : layout_(std::move(layout)),
      columns_(Vector<relational::Column>::from_host(backend, layout_.columns)),
      words_(Tensor<Word>::uninitialised(backend, capacity, layout_.words)) {}

TableStore::TableStore(Backend& backend, planner::TableLayout layout, planner::TableUse use)
    : layout_(std::move(layout)),
      fields_(Vector<relational::Field>::from_host(backend, layout_.fields)),
      slots_(Vector<u64>::zeros(backend, slots_for(layout_, use))) {}

relational::Table TableStore::view(relational::TensorView<Word> rows) const {
  return {fields_.data(), static_cast<u32>(fields_.rows()), layout_.kind, slots_.data(), slots_.rows(), rows};
}

}  // namespace warplog::runtime
