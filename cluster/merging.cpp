#include "cluster/merging.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace warplog::cluster {
namespace {

using frontend::Value;
using Values = std::span<const Value>;

/// The first rank names the one whose next chunk it wants, or itself at the end. An empty chunk is a rank's last.
unsigned next_supplier(Communicator& ranks, unsigned wished = 0) {
  return static_cast<unsigned>(ranks.agree(wished).front());
}

class Merger {
 public:
  Merger(Communicator& ranks, std::span<const frontend::Column> columns, const runtime::Dictionary& dictionary,
         const runtime::RowSink& sink)
      : ranks_(ranks),
        columns_(columns),
        dictionary_(dictionary),
        sink_(sink),
        chunks_(ranks.size()),
        rests_(ranks.size()) {
    for (unsigned rank = 1; rank < ranks.size(); ++rank) fetch(rank);
  }

  void take_own(Values rows) {
    if (rows.empty()) return;
    rests_.front() = rows;
    push(0);
    while (!rests_.front().empty()) take_run();
  }

  void finish() {
    while (!heap_.empty()) take_run();
    flush();
    next_supplier(ranks_);
  }

 private:
  /// Casts can make different rows of one content.
  [[nodiscard]] bool precedes(Values a, Values b) const {
    const std::strong_ordering order = dictionary_.compare(columns_, a, b);
    return std::is_eq(order) ? std::ranges::lexicographical_compare(a, b) : std::is_lt(order);
  }
  [[nodiscard]] Values row(unsigned rank, std::size_t number) const {
    return rests_[rank].subspan(number * columns_.size(), columns_.size());
  }
  [[nodiscard]] auto comes_later() const {
    return [this](unsigned a, unsigned b) { return precedes(row(b, 0), row(a, 0)); };
  }

  void push(unsigned rank) {
    heap_.push_back(rank);
    std::ranges::push_heap(heap_, comes_later());
  }

  void fetch(unsigned rank) {
    ranks_.send(chunks_[rank], next_supplier(ranks_, rank), 0);
    rests_[rank] = chunks_[rank];
    if (!rests_[rank].empty()) push(rank);
  }

  /// Takes the least rank's rows up to the next one's first. Where they are split by their first column, those are
  /// many.
  void take_run() {
    constexpr std::size_t kValuesPerChunk = std::size_t{1} << 18;
    std::ranges::pop_heap(heap_, comes_later());
    const unsigned least = heap_.back();
    heap_.pop_back();
    const std::size_t rows = rests_[least].size() / columns_.size();
    const auto is_due = [&](std::size_t number) {
      return heap_.empty() || precedes(row(least, number), row(heap_.front(), 0));
    };
    std::size_t bound = 1;
    while (bound < rows && is_due(bound)) bound *= 2;
    const auto unknown = std::views::iota(bound / 2 + 1, std::min(bound, rows));
    const std::size_t count = bound / 2 + 1 + (std::ranges::partition_point(unknown, is_due) - unknown.begin());

    const Values run = rests_[least].first(count * columns_.size());
    merged_.insert(merged_.end(), run.begin(), run.end());
    if (merged_.size() >= kValuesPerChunk) flush();
    rests_[least] = rests_[least].subspan(run.size());
    if (!rests_[least].empty()) return push(least);
    if (least != 0) fetch(least);
  }

  void flush() {
    if (!merged_.empty()) sink_(merged_, merged_.size() / columns_.size());
    merged_.clear();
  }

  Communicator& ranks_;
  std::span<const frontend::Column> columns_;
  const runtime::Dictionary& dictionary_;
  const runtime::RowSink& sink_;
  std::vector<std::vector<Value>> chunks_;
  std::vector<Values> rests_;   ///< What is left of each rank's chunk.
  std::vector<unsigned> heap_;  ///< The ranks with a rest.
  std::vector<Value> merged_;
};

}  // namespace

void merge_parts(Communicator& ranks, const runtime::RowSource& own, std::span<const frontend::Column> columns,
                 const runtime::Dictionary& dictionary, const runtime::RowSink& sink) {
  Merger merger(ranks, columns, dictionary, sink);
  own([&](Values rows, std::uint64_t /*count*/) { merger.take_own(rows); });
  merger.finish();
}

void supply_part(Communicator& ranks, const runtime::RowSource& own) {
  std::vector<Value> chunk;
  // Returns whether it was asked for its chunk before the end.
  const auto wait_for_turn = [&] {
    for (unsigned supplier = 0; (supplier = next_supplier(ranks)) != 0;) {
      ranks.send(chunk, supplier, 0);
      if (supplier == ranks.rank()) return true;
    }
    return false;
  };
  own([&](Values rows, std::uint64_t /*count*/) {
    chunk.assign(rows.begin(), rows.end());
    if (!chunk.empty()) wait_for_turn();
  });
  chunk.clear();
  while (wait_for_turn()) continue;
}

}  // namespace warplog::cluster
