#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <vector>

namespace warplog::cluster {

/// A rank has failed, or has been asked to stop.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("cancelled") {}
};

/// The ranks of an MPI job. Only one may ever live in a process.
///
/// Every rank makes the same calls in the same order. Each begins with an **agreement**, after which nothing can fail
/// until the data has moved. A rank that fails goes straight to `conclude`, which meets whichever agreement the others
/// come to next, and makes that throw Stopped. So nobody waits for ever.
class Communicator {
 public:
  Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] unsigned rank() const { return rank_; }
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] bool is_first() const { return rank_ == 0; }
  /// Those that share this one's memory, itself among them, in order.
  [[nodiscard]] const std::vector<unsigned>& neighbours() const { return neighbours_; }
  [[nodiscard]] static bool takes_device_memory();
  /// What this rank has sent to others.
  [[nodiscard]] std::uint64_t sent_bytes() const { return sent_bytes_; }

  /// Any thread may call it. All ranks' tokens then ask them to stop.
  void request_stop();
  [[nodiscard]] std::stop_token stop_token() const;

  /// Returns each rank's value.
  std::vector<std::uint64_t> agree(std::uint64_t value = 0);
  /// Ends a piece of work on all ranks, and returns whether it failed on any. New work may follow.
  bool conclude(bool has_failed);

  /// For small lists.
  template <class List>
  std::vector<List> all_gather(const List& own) {
    const std::vector<std::uint64_t> sizes = agree(own.size());
    std::vector<std::size_t> bytes;
    for (const std::uint64_t size : sizes) bytes.push_back(size * sizeof(own[0]));
    const std::vector<std::byte> joined = all_gather_bytes(std::as_bytes(std::span(own)), bytes);
    std::vector<List> lists;
    const auto* next = reinterpret_cast<const typename List::value_type*>(joined.data());
    for (const std::uint64_t size : sizes) next += lists.emplace_back(next, next + size).size();
    return lists;
  }

  /// From the first rank.
  template <class List>
  void broadcast(List& list) {
    list.resize(agree(list.size()).front());
    if (!list.empty()) broadcast_bytes(std::as_writable_bytes(std::span(list)));
  }

  /// Replaces one rank's list by another's.
  template <class List>
  void send(List& list, unsigned from, unsigned to) {
    if (from == to) return;
    const std::uint64_t size = agree(list.size())[from];
    if (rank_ == to) list.resize(size);
    if (size > 0) send_bytes(std::as_writable_bytes(std::span(list)), from, to);
  }

  struct Region {
    std::uint64_t first = 0;
    std::uint64_t rows = 0;
  };
  /// Sends each rank a region of `outgoing`, and returns how many rows each has put into `incoming`, one after the
  /// other. Neither buffer may have 2 GiB.
  std::vector<std::uint64_t> all_to_all(const void* outgoing, std::span<const Region> regions, void* incoming,
                                        std::size_t row_bytes);

 private:
  class Link;

  std::vector<std::byte> all_gather_bytes(std::span<const std::byte> own, std::span<const std::size_t> sizes);
  void broadcast_bytes(std::span<std::byte> bytes);
  void send_bytes(std::span<std::byte> bytes, unsigned from, unsigned to);

  std::unique_ptr<Link> link_;
  unsigned rank_ = 0;
  unsigned size_ = 1;
  std::vector<unsigned> neighbours_;
  std::uint64_t sent_bytes_ = 0;
  bool has_seen_failure_ = false;
};

}  // namespace warplog::cluster
