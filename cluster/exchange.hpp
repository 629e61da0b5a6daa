#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cluster/communicator.hpp"
#include "cluster/distribution.hpp"
#include "cluster/exchange_buffers.hpp"

namespace warplog::cluster {

/// Moves rows between the ranks' catalogs, a bounded chunk at a time. All ranks make each call.
class Exchange {
 public:
  Exchange(Communicator& ranks, runtime::Catalog& catalog) : ranks_(ranks), catalog_(catalog) {}

  struct Shipment {
    RelationId source = 0;  ///< All the rows in its log are sent.
    Distribution from;
    Copies targets;       ///< A rank's own rows are left out of one that is the source itself.
    bool recurs = false;  ///< In every round, so that larger buffers are worth their memory.
  };

  /// Into the rounds under way of growing relations. Returns whether one of this rank's has got a new layout.
  bool deliver(std::span<const Shipment> shipments);
  /// Into relations that it makes, and which are then complete.
  void copy(const Shipment& shipment);

 private:
  /// What all ranks together send.
  struct Manifest {
    u64 rows = 0;
    u64 most_rows = 0;          ///< Of one rank.
    std::vector<Range> ranges;  ///< Of the values.
  };

  [[nodiscard]] u64 rows_to_send(const Shipment& shipment) const;
  std::vector<Manifest> announce(std::span<const Shipment> shipments);
  bool send(const Shipment& shipment, const Manifest& manifest, const Distribution& to, RelationId target);
  std::vector<Communicator::Region> partition(const Shipment& shipment, const Distribution& to, u64 first, u64 count,
                                              relational::RowsView outgoing);
  bool receive(RelationId target, relational::RowsView rows);

  Communicator& ranks_;
  runtime::Catalog& catalog_;
  u64 most_buffer_bytes_ = 0;  ///< As the ranks last agreed.
  std::optional<ExchangeBuffers> buffers_;
};

}  // namespace warplog::cluster
