// The members of Catalog that make room on the device.

#include <algorithm>
#include <ranges>

#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::runtime {

u64 Catalog::bytes_on_device(RelationId id) const {
  BufferList buffers;
  for (const StoredRelation* form : {entries_[id].relation.get(), entries_[id].replica.get()})
    if (form != nullptr) form->list_buffers(buffers);
  list_index_buffers(id, buffers);
  u64 bytes = 0;
  for (const void* buffer : buffers) bytes += device()->pool().bytes_around(buffer);
  return bytes;
}

void Catalog::spill(const std::set<RelationId>& kept) {
  has_spilled_ = true;
  use(*host_);
  std::erase_if(other_indexes_, [&](const auto& index) { return !kept.contains(index.first.relation); });
  const auto tables = std::views::values(schema_->record_tables);
  for (RelationId id = 0; id < entries_.size(); ++id) {
    if (kept.contains(id)) continue;
    // The host has its own copy of the records.
    if (has_storage(id) && std::ranges::count(tables, id) == 0) relation(id);
    entries_[id].replica.reset();
  }
  device()->finish();
  charge_host_memory();
}

}  // namespace warplog::runtime
