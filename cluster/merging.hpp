// Streams the ranks' sorted parts of a relation through the first rank, which holds one chunk of each at a time.
#pragma once

#include "cluster/communicator.hpp"
#include "runtime/io/format.hpp"

namespace warplog::cluster {

/// On the first rank: gives the sink all ranks' rows in order.
void merge_parts(Communicator& ranks, const runtime::RowSource& own, std::span<const frontend::Column> columns,
                 const runtime::Dictionary& dictionary, const runtime::RowSink& sink);

/// On the others, meanwhile.
void supply_part(Communicator& ranks, const runtime::RowSource& own);

}  // namespace warplog::cluster
