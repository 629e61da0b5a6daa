#pragma once

#include "runtime/evaluation/storage/index.hpp"

namespace warplog::runtime {

/// A binary relation as bit rows. It starts empty, and every launch that uses it brings it up to date.
class BitIndex final : public Index {
 public:
  BitIndex(Backend& backend, const StoredRelation& relation, const planner::IndexKey& key) {
    const std::size_t key_column = key.columns == planner::column_bit(0) ? 0 : 1;
    bits_.key = relation.layout().columns[key_column];
    bits_.value = relation.layout().columns[1 - key_column];
    words_ = Vector<u64>::zeros(backend, bits_.keys() * bits_.tiles() * relational::kTileWords);
    stamps_ = Vector<u32>::zeros(backend, bits_.keys() * bits_.tiles());
    bits_.words = words_.data();
    bits_.stamps = stamps_.data();
  }

  [[nodiscard]] std::string_view layout_name() const override { return "bit rows"; }
  [[nodiscard]] relational::IndexView view(u32 relation) const override {
    return {.bits = bits_, .relation = relation, .cursor = cursor_};
  }
  void list_buffers(BufferList& buffers) const override {
    buffers.insert(buffers.end(), {words_.data(), stamps_.data()});
  }

 private:
  relational::BitRows bits_;
  Vector<u64> words_;
  Vector<u32> stamps_;
};

}  // namespace warplog::runtime
