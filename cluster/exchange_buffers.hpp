#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cluster/communicator.hpp"
#include "runtime/evaluation/storage/catalog.hpp"

namespace warplog::cluster {

/// Room for a chunk of rows on their way out and one on their way in, in the memory of the catalog's back end. For an
/// MPI that cannot reach a GPU's, what is sent and received is copied through pinned memory.
class ExchangeBuffers {
 public:
  ExchangeBuffers(runtime::Catalog& catalog, std::uint64_t bytes);

  /// Whether each has so many bytes, where the catalog now works.
  [[nodiscard]] bool hold(std::uint64_t bytes) const { return &catalog_.backend() == &backend_ && bytes <= bytes_; }
  [[nodiscard]] void* outgoing() const { return outgoing_.get(); }
  [[nodiscard]] void* incoming() const { return incoming_.get(); }

  /// As the communicator's. The back end must have finished with both buffers.
  std::vector<std::uint64_t> all_to_all(Communicator& ranks, std::span<const Communicator::Region> regions,
                                        std::size_t row_bytes);

 private:
  runtime::Catalog& catalog_;
  relational::Backend& backend_;
  std::uint64_t bytes_;
  runtime::HostReservation reservation_;
  // Not from the pool, whose memory other processes on the node cannot map.
  std::shared_ptr<void> outgoing_;
  std::shared_ptr<void> incoming_;
  std::shared_ptr<void> pinned_;  ///< For both, if it is needed.
};

}  // namespace warplog::cluster
