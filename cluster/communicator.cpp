#include "cluster/communicator.hpp"

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "support/pause.hpp"

namespace warplog::cluster {
namespace {

using namespace std::chrono_literals;

/// MPI counts in ints.
constexpr std::size_t kMostBytes = std::size_t{1} << 30;
constexpr int kDataTag = 0;
constexpr int kStopTag = 1;

struct Vote {
  std::uint64_t has_failed = 0;
  std::uint64_t value = 0;
};

}  // namespace

/// MPI itself, and a thread that carries requests to stop between ranks while they compute.
class Communicator::Link {
 public:
  Link() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI cannot be called from two threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    relay_ = std::jthread([this](const std::stop_token& dismissed) {
      while (pause(20ms, dismissed)) relay();
    });
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() {
    relay_ = {};
    MPI_Finalize();
  }

  /// A rank may wait for minutes, and should not take a core from the one that it waits for.
  std::vector<Vote> vote(Vote own) {
    std::vector<Vote> votes(size);
    MPI_Request request = MPI_REQUEST_NULL;
    std::unique_lock lock(mutex);
    MPI_Iallgather(&own, sizeof own, MPI_BYTE, votes.data(), sizeof own, MPI_BYTE, MPI_COMM_WORLD, &request);
    const auto start = std::chrono::steady_clock::now();
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0; lock.lock()) {
      lock.unlock();
      const auto waited = std::chrono::steady_clock::now() - start;
      waited < 2ms ? std::this_thread::yield()
                   : std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 64, 1ms));
    }
    return votes;
  }

  void relay() {
    const std::scoped_lock lock(mutex);
    if (is_settling_) return;
    for (int has_come = 1;
         MPI_Iprobe(MPI_ANY_SOURCE, kStopTag, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE), has_come != 0;)
      receive_stop();
    if (received_ > 0) stop.request_stop();
    if (!stop.stop_requested() || received_ > 0 || !sends_.empty()) return;
    for (int other = 0; other < size; ++other)
      MPI_Isend(nullptr, 0, MPI_BYTE, other, kStopTag, MPI_COMM_WORLD, &sends_.emplace_back());
  }

  /// Takes all requests to stop off the wire, and forgets them.
  void settle() {
    std::unique_lock lock(mutex);
    is_settling_ = true;
    const Vote own{.value = sends_.empty() ? 0U : 1U};
    lock.unlock();
    const auto senders = std::ranges::count(vote(own), 1, &Vote::value);
    lock.lock();
    while (received_ < senders) receive_stop();
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
    sends_.clear();
    received_ = 0;
    stop = {};
    is_settling_ = false;
  }

  std::mutex mutex;
  std::stop_source stop;
  int rank = 0;
  int size = 0;

 private:
  void receive_stop() {
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, kStopTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ++received_;
  }

  std::vector<MPI_Request> sends_;
  int received_ = 0;
  bool is_settling_ = false;
  std::jthread relay_;
};

Communicator::Communicator() : link_(std::make_unique<Link>()), rank_(link_->rank), size_(link_->size) {
  const std::scoped_lock lock(link_->mutex);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, link_->rank, MPI_INFO_NULL, &node);
  int count = 0;
  MPI_Comm_size(node, &count);
  neighbours_.resize(count);
  MPI_Allgather(&rank_, 1, MPI_UNSIGNED, neighbours_.data(), 1, MPI_UNSIGNED, node);
  MPI_Comm_free(&node);
}

Communicator::~Communicator() = default;

bool Communicator::takes_device_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

void Communicator::request_stop() { link_->stop.request_stop(); }
std::stop_token Communicator::stop_token() const { return link_->stop.get_token(); }

std::vector<std::uint64_t> Communicator::agree(std::uint64_t value) {
  if (has_seen_failure_) throw Stopped();
  std::vector<std::uint64_t> values(size_);
  const std::vector<Vote> votes = link_->vote({link_->stop.stop_requested() ? 1U : 0U, value});
  has_seen_failure_ = std::ranges::count(votes, 1, &Vote::has_failed) > 0;
  if (has_seen_failure_) throw Stopped();
  std::ranges::transform(votes, values.begin(), &Vote::value);
  return values;
}

bool Communicator::conclude(bool has_failed) {
  if (!has_seen_failure_) {
    if (has_failed) request_stop();
    link_->relay();
    has_seen_failure_ = std::ranges::count(link_->vote({has_failed ? 1U : 0U}), 1, &Vote::has_failed) > 0;
  }
  link_->settle();
  return std::exchange(has_seen_failure_, false);
}

std::vector<std::byte> Communicator::all_gather_bytes(std::span<const std::byte> own,
                                                      std::span<const std::size_t> sizes) {
  std::vector<int> counts;
  std::vector<int> offsets;
  std::size_t total = 0;
  for (const std::size_t size : sizes) {
    counts.push_back(static_cast<int>(size));
    offsets.push_back(static_cast<int>(std::exchange(total, total + size)));
  }
  if (total > 2 * kMostBytes - 1) throw std::length_error("the ranks' statistics exceed 2 GiB");
  std::vector<std::byte> joined(total);
  if (total == 0) return joined;
  agree();
  const std::scoped_lock lock(link_->mutex);
  MPI_Allgatherv(own.data(), counts[rank_], MPI_BYTE, joined.data(), counts.data(), offsets.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  sent_bytes_ += own.size() * (size_ - 1);
  return joined;
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes) {
  agree();
  const std::scoped_lock lock(link_->mutex);
  for (std::size_t at = 0; at < bytes.size(); at += kMostBytes)
    MPI_Bcast(&bytes[at], static_cast<int>(std::min(kMostBytes, bytes.size() - at)), MPI_BYTE, 0, MPI_COMM_WORLD);
  if (is_first()) sent_bytes_ += bytes.size() * (size_ - 1);
}

void Communicator::send_bytes(std::span<std::byte> bytes, unsigned from, unsigned to) {
  agree();
  const std::scoped_lock lock(link_->mutex);
  for (std::size_t at = 0; at < bytes.size(); at += kMostBytes) {
    const auto count = static_cast<int>(std::min(kMostBytes, bytes.size() - at));
    if (rank_ == from) MPI_Send(&bytes[at], count, MPI_BYTE, static_cast<int>(to), kDataTag, MPI_COMM_WORLD);
    if (rank_ == to)
      MPI_Recv(&bytes[at], count, MPI_BYTE, static_cast<int>(from), kDataTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank_ == from) sent_bytes_ += bytes.size();
}

std::vector<std::uint64_t> Communicator::all_to_all(const void* outgoing, std::span<const Region> regions,
                                                    void* incoming, std::size_t row_bytes) {
  struct Side {
    std::vector<std::uint64_t> rows;
    std::vector<int> bytes;
    std::vector<int> offsets;
  };
  Side out{std::vector<std::uint64_t>(size_), std::vector<int>(size_), std::vector<int>(size_)};
  Side in = out;
  for (unsigned other = 0; other < size_; ++other) {
    out.rows[other] = regions[other].rows;
    out.bytes[other] = static_cast<int>(regions[other].rows * row_bytes);
    out.offsets[other] = static_cast<int>(regions[other].first * row_bytes);
    if (other != rank_) sent_bytes_ += regions[other].rows * row_bytes;
  }
  agree();
  const std::scoped_lock lock(link_->mutex);
  MPI_Alltoall(out.rows.data(), 1, MPI_UINT64_T, in.rows.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  for (unsigned other = 0; other < size_; ++other) {
    in.bytes[other] = static_cast<int>(in.rows[other] * row_bytes);
    in.offsets[other] = other == 0 ? 0 : in.offsets[other - 1] + in.bytes[other - 1];
  }
  MPI_Alltoallv(outgoing, out.bytes.data(), out.offsets.data(), MPI_BYTE, incoming, in.bytes.data(), in.offsets.data(),
                MPI_BYTE, MPI_COMM_WORLD);
  return std::move(in.rows);
}

}  // namespace warplog::cluster
