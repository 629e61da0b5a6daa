#include "cluster/exchange_buffers.hpp"

#include <numeric>
#include <set>

namespace warplog::cluster {

ExchangeBuffers::ExchangeBuffers(runtime::Catalog& catalog, std::uint64_t bytes)
    : catalog_(catalog),
      backend_(catalog.backend()),
      bytes_(bytes),
      reservation_(catalog, 2 * bytes),
      outgoing_(backend_.allocate_detached(bytes)),
      incoming_(backend_.allocate_detached(bytes)) {
  if (backend_.stream() != nullptr && !Communicator::takes_device_memory())
    pinned_ = backend_.allocate_pinned(2 * bytes);
}

std::vector<std::uint64_t> ExchangeBuffers::all_to_all(Communicator& ranks,
                                                       std::span<const Communicator::Region> regions,
                                                       std::size_t row_bytes) {
  if (!pinned_) return ranks.all_to_all(outgoing(), regions, incoming(), row_bytes);
  auto* const sent = static_cast<std::byte*>(pinned_.get());
  std::byte* const received = sent + bytes_;
  // Several ranks may get the same region.
  std::set<std::uint64_t> copied;
  for (const auto [first, rows] : regions)
    if (rows > 0 && copied.insert(first).second)
      backend_.download(sent + first * row_bytes, static_cast<std::byte*>(outgoing()) + first * row_bytes,
                        rows * row_bytes);
  std::vector<std::uint64_t> counts = ranks.all_to_all(sent, regions, received, row_bytes);
  backend_.upload(incoming(), received, std::reduce(counts.begin(), counts.end()) * row_bytes);
  return counts;
}

}  // namespace warplog::cluster
