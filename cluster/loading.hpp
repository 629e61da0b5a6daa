#pragma once

#include <set>

#include "cluster/shared_values.hpp"
#include "runtime/io/format.hpp"

namespace warplog::cluster {

/// Reads inputs as Format::read does, but leaves each rank a part of a large one. All ranks read each input.
class SharedReader {
 public:
  SharedReader(Communicator& ranks, SharedValues& values, u64 split_rows)
      : ranks_(ranks), values_(values), split_rows_(split_rows) {}

  runtime::Warnings read(const runtime::Transfer& transfer, const frontend::Relation& relation,
                         const runtime::Origin& origin, runtime::Dictionary& dictionary, const runtime::RowSink& sink);

  /// The relations of whose facts other ranks than the first may have some.
  [[nodiscard]] const std::set<RelationId>& scattered() const { return scattered_; }

 private:
  struct Input;

  runtime::Warnings read_parts(const Input& input);
  runtime::Warnings read_and_deal(const Input& input);

  Communicator& ranks_;
  SharedValues& values_;
  u64 split_rows_;
  std::set<RelationId> scattered_;
};

/// All ranks' warnings, in their order. One that differs from an earlier one only in its place is left out.
runtime::Warnings gather_warnings(Communicator& ranks, const runtime::Warnings& own);

}  // namespace warplog::cluster
