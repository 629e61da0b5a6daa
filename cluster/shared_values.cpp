#include "cluster/shared_values.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/evaluation/execution/host_answers.hpp"

namespace warplog::cluster {
namespace {

using relational::Answer;

struct Texts {
  /// Those from `first` on.
  Texts(const runtime::SymbolTable& symbols, std::size_t first) {
    for (std::size_t symbol = first; symbol < symbols.size(); ++symbol) {
      bytes += symbols.text(static_cast<Value>(symbol));
      ends.push_back(bytes.size());
    }
  }

  std::vector<Value> intern_into(runtime::SymbolTable& symbols) const {
    std::vector<Value> numbers;
    for (std::size_t start = 0; const std::size_t end : ends) {
      numbers.push_back(symbols.intern(std::string_view(bytes).substr(start, end - start)));
      start = end;
    }
    return numbers;
  }

  std::string bytes;
  std::vector<std::size_t> ends;
};

/// For each memo, how many there are, and then their values.
std::vector<Value> open_requests(runtime::Catalog& catalog, std::span<const RelationId> memos) {
  std::vector<Value> list;
  for (const RelationId id : memos) {
    const auto words = catalog.has_storage(id) ? catalog.memo(id).unanswered().words : relational::RowsView{}.words;
    list.push_back(static_cast<Value>(words.rows()));
    const std::size_t first = list.size();
    list.resize(first + words.bytes() / sizeof(Value));
    if (words.rows() > 0) catalog.backend().download(list.data() + first, words.data(), words.bytes());
  }
  return list;
}

std::vector<Answer> work_out(runtime::Executor& executor, std::span<const RelationId> memos,
                             std::span<const Value> requests) {
  runtime::Catalog& catalog = executor.catalog;
  std::vector<Answer> answers;
  for (const RelationId id : memos) {
    const auto count = static_cast<u64>(requests.front());
    const runtime::RequestBatch batch{requests.subspan(1, count * catalog.schema()[id].columns.size()), count};
    requests = requests.subspan(1 + batch.values.size());
    answers.resize(answers.size() + count);
    const std::span<Answer> own = std::span(answers).last(count);
    const std::optional<RelationId> calls = std::get<planner::SharedValues>(*catalog.schema()[id].responder).calls;
    if (calls && count > 0) runtime::HostAnswers(catalog, executor.host, executor.watchdog).answer(*calls, batch, own);
    for (u64 request = 0; !calls && request < count; ++request)
      own[request] = {catalog.records().intern(batch[request]), 1};
  }
  // Calls that were cut short have no answers.
  if (executor.watchdog.has_fired()) answers.clear();
  return answers;
}

void store(runtime::Catalog& catalog, std::span<const RelationId> memos, std::span<const Answer> answers) {
  for (const RelationId id : memos) {
    if (!catalog.has_storage(id) || answers.empty()) continue;
    runtime::Memo& memo = catalog.memo(id);
    const auto open = memo.open_answers();
    catalog.backend().upload(open.data(), answers.data(), open.bytes());
    answers = answers.subspan(open.rows());
    memo.commit_answers(open.rows());
  }
}

}  // namespace

SharedValues::SharedValues(Communicator& ranks, runtime::SymbolTable& symbols, runtime::RecordTable& records)
    : ranks_(ranks), symbols_(symbols), records_(records), shared_symbols_(symbols.size()) {
  for (const std::size_t arity : records.arities()) shared_fields_[arity] = records.all(arity).size();
}

void SharedValues::publish() {
  publish_symbols();
  publish_records();
}

void SharedValues::publish_symbols() {
  Texts texts(symbols_, shared_symbols_);
  ranks_.broadcast(texts.ends);
  if (texts.ends.empty()) return;
  ranks_.broadcast(texts.bytes);
  if (!ranks_.is_first()) texts.intern_into(symbols_);
  shared_symbols_ = symbols_.size();
}

void SharedValues::publish_records() {
  // For each number of fields: that, how many values follow, and those.
  std::vector<Value> list;
  for (const std::size_t arity : records_.arities()) {
    const std::span<const Value> fields = records_.all(arity).subspan(shared_fields_[arity]);
    if (fields.empty()) continue;
    list.insert(list.end(), {static_cast<Value>(arity), std::ssize(fields)});
    list.insert(list.end(), fields.begin(), fields.end());
  }
  ranks_.broadcast(list);
  for (std::span<const Value> rest = list; !rest.empty();) {
    const auto arity = static_cast<std::size_t>(rest[0]);
    const std::span<const Value> fields = rest.subspan(2, static_cast<std::size_t>(rest[1]));
    if (!ranks_.is_first()) std::ranges::copy(fields, records_.extend(arity, fields.size() / arity).begin());
    shared_fields_[arity] += fields.size();
    rest = rest.subspan(2 + fields.size());
  }
}

std::vector<Value> SharedValues::intern(const runtime::SymbolTable& own) {
  Texts texts(own, 0);
  std::vector<Value> own_numbers;
  for (unsigned rank = 1; rank < ranks_.size(); ++rank) {
    ranks_.send(texts.ends, rank, 0);
    ranks_.send(texts.bytes, rank, 0);
    std::vector<Value> numbers = ranks_.is_first() ? texts.intern_into(symbols_) : std::vector<Value>{};
    ranks_.send(numbers, 0, rank);
    if (ranks_.rank() == rank) own_numbers = std::move(numbers);
  }
  return own_numbers;
}

void SharedValues::answer(runtime::Executor& executor, std::span<const RelationId> memos) {
  runtime::Catalog& catalog = executor.catalog;
  std::vector<Value> requests = open_requests(catalog, memos);
  const std::vector<u64> asks = ranks_.agree(std::ranges::any_of(requests, std::identity{}) ? 1 : 0);
  for (unsigned rank = 0; rank < ranks_.size(); ++rank) {
    if (asks[rank] == 0) continue;
    ranks_.send(requests, rank, 0);
    std::vector<Answer> answers = ranks_.is_first() ? work_out(executor, memos, requests) : std::vector<Answer>{};
    ranks_.send(answers, 0, rank);
    if (ranks_.rank() == rank) store(catalog, memos, answers);
  }
  publish();
  catalog.charge_host_memory();
}

}  // namespace warplog::cluster
