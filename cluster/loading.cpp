#include "cluster/loading.hpp"

#include <algorithm>
#include <deque>
#include <sstream>
#include <utility>

#include "runtime/directives.hpp"

namespace warplog::cluster {
namespace {

using runtime::Warnings;

/// Records are numbered in one table as they are parsed, and a compressed file cannot be entered in the middle.
bool has_parts(const runtime::Transfer& transfer, const frontend::Relation& relation, const runtime::Origin& origin,
               u64 split_rows) {
  constexpr u64 kLeastBytesOfRow = 8;
  std::error_code unknown;
  const u64 bytes = std::filesystem::file_size(origin.directory / transfer.file, unknown);
  return transfer.medium == runtime::Transfer::Medium::File && !unknown && bytes / kLeastBytesOfRow >= split_rows &&
         !transfer.compress && transfer.file.extension() != ".gz" &&
         std::ranges::none_of(relation.columns, runtime::is_compound);
}

}  // namespace

struct SharedReader::Input {
  const runtime::Transfer& transfer;
  const frontend::Relation& relation;
  const runtime::Origin& origin;
  runtime::Dictionary& dictionary;
  const runtime::RowSink& sink;
};

Warnings SharedReader::read(const runtime::Transfer& transfer, const frontend::Relation& relation,
                            const runtime::Origin& origin, runtime::Dictionary& dictionary,
                            const runtime::RowSink& sink) {
  // An error in an input that no output needs is passed over, so no rank may be waiting for its reader.
  if (!relation.is_observed || relation.columns.empty())
    return ranks_.is_first() ? runtime::read_input(transfer, relation, origin, dictionary, sink) : Warnings{};
  const Input input{transfer, relation, origin, dictionary, sink};
  const bool is_in_parts = ranks_.is_first() && has_parts(transfer, relation, origin, split_rows_);
  return ranks_.agree(is_in_parts ? 1 : 0).front() != 0 ? read_parts(input) : read_and_deal(input);
}

/// The parts' symbols are numbered in the ranks' order, and so as one reader would have.
Warnings SharedReader::read_parts(const Input& input) {
  const std::vector<frontend::Column>& columns = input.relation.columns;
  scattered_.insert(input.transfer.relation);
  runtime::Origin origin = input.origin;
  origin.part = ranks_.rank();
  origin.parts = ranks_.size();
  runtime::SymbolTable symbols;
  runtime::RecordTable no_records;
  runtime::Dictionary own({}, symbols, no_records);
  std::deque<std::vector<Value>> held;
  const runtime::RowSink hold = [&](std::span<const Value> values, u64 /*count*/) {
    held.emplace_back(values.begin(), values.end());
  };
  const bool has_symbols = std::ranges::any_of(columns, runtime::is_symbol);
  const bool waits = has_symbols && !ranks_.is_first();
  const Warnings warnings = runtime::read_input(input.transfer, input.relation, origin, waits ? own : input.dictionary,
                                                waits ? hold : input.sink);

  const std::vector<Value> numbers = has_symbols ? values_.intern(symbols) : std::vector<Value>{};
  for (; !held.empty(); held.pop_front()) {
    std::vector<Value>& values = held.front();
    for (std::size_t column = 0; column < columns.size(); ++column)
      for (std::size_t at = column; runtime::is_symbol(columns[column]) && at < values.size(); at += columns.size())
        values[at] = numbers[values[at]];
    input.sink(values, values.size() / columns.size());
  }
  return gather_warnings(ranks_, warnings);
}

/// The first rank keeps a small input, and deals a large one out in chunks.
Warnings SharedReader::read_and_deal(const Input& input) {
  const std::size_t arity = input.relation.columns.size();
  std::vector<Value> chunk;
  // The first rank names the next to get one, or itself once there are no more.
  const auto deal = [&](unsigned wished) {
    const auto owner = static_cast<unsigned>(ranks_.agree(wished).front());
    if (owner == 0) return false;
    scattered_.insert(input.transfer.relation);
    ranks_.send(chunk, 0, owner);
    if (ranks_.rank() == owner) input.sink(chunk, chunk.size() / arity);
    return true;
  };
  if (!ranks_.is_first()) {
    while (deal(0)) continue;
    return {};
  }
  constexpr u64 kChunksOfSmallInput = 16;
  const u64 chunk_rows = std::max<u64>(split_rows_ / kChunksOfSmallInput, 64);
  u64 rows = 0;
  const auto take = [&](std::span<const Value> values, u64 count) {
    while (count > 0) {
      const u64 taken = std::min(count, chunk_rows - rows % chunk_rows);
      const std::span<const Value> part = std::exchange(values, values.subspan(taken * arity)).first(taken * arity);
      const auto owner = static_cast<unsigned>(rows < split_rows_ ? 0 : rows / chunk_rows % ranks_.size());
      if (owner != 0) chunk.assign(part.begin(), part.end());
      owner == 0 ? input.sink(part, taken) : static_cast<void>(deal(owner));
      rows += taken;
      count -= taken;
    }
  };
  const Warnings warnings = runtime::read_input(input.transfer, input.relation, input.origin, input.dictionary, take);
  deal(0);
  return warnings;
}

Warnings gather_warnings(Communicator& ranks, const Warnings& own) {
  const auto without_place = [](const std::string& warning) {
    const std::size_t end = warning.find(": warning: ");
    return end == std::string::npos ? warning : warning.substr(end);
  };
  std::string joined;
  for (const std::string& warning : own) joined += warning + '\0';
  Warnings all;
  std::set<std::string> earlier;
  for (const std::string& list : ranks.all_gather(joined)) {
    std::istringstream stream(list);
    for (std::string warning; std::getline(stream, warning, '\0');)
      if (!earlier.contains(without_place(warning))) all.push_back(warning);
    std::ranges::transform(all, std::inserter(earlier, earlier.end()), without_place);
  }
  return all;
}

}  // namespace warplog::cluster
