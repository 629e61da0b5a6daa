#include "runtime/symbol_collector.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "relational/errors.hpp"
#include "runtime/io/dictionary.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;

bool folds_in_order(const frontend::Body& body) {
  return std::ranges::any_of(body.aggregates, [](const frontend::Aggregate& aggregate) {
    return aggregate.op == frontend::Aggregator::Mean || aggregate.op == frontend::Aggregator::User ||
           (aggregate.op == frontend::Aggregator::Sum && aggregate.kind == Kind::Float) ||
           folds_in_order(aggregate.body);
  });
}

/// Follows records to the symbols in them. A record is only numbers, so each type sees its own symbols in it, and one
/// that nothing holds may stay when they go.
class Marker {
 public:
  Marker(const Dictionary& dictionary, const frontend::Program& program, u64 records, std::vector<bool> is_live)
      : dictionary_(dictionary), program_(program), records_(records), is_live_(std::move(is_live)) {}

  void mark_symbol(Value symbol) {
    if (static_cast<u64>(symbol) < is_live_.size()) is_live_[static_cast<u64>(symbol)] = true;
  }

  void mark_record(frontend::ValueTypeId type, Value record) {
    for (unmarked_.emplace_back(type, record); !unmarked_.empty();) {
      const auto [next_type, next] = unmarked_.back();
      unmarked_.pop_back();
      if (is_first_visit(next_type, next)) mark_fields(program_.types[next_type], next);
    }
  }

  std::vector<bool> take() && { return std::move(is_live_); }

 private:
  bool is_first_visit(frontend::ValueTypeId type, Value record) {
    if (record == frontend::kNil || static_cast<u64>(record) > records_) return false;
    std::vector<bool>& is_visited = visited_.try_emplace(type, records_ + 1).first->second;
    if (is_visited[static_cast<u64>(record)]) return false;
    return is_visited[static_cast<u64>(record)] = true;
  }

  void mark_fields(const frontend::ValueType& type, Value record) {
    Compound compound;
    try {
      compound = dictionary_.unpack(type, record, 0);
    } catch (const OutputError&) {
      return;  // A cast made it, so it names no record.
    }
    for (std::size_t at = 0; at < compound.fields.size(); ++at) {
      const frontend::Column& field = compound.fields[at];
      if (is_symbol(field)) mark_symbol(compound.values[at]);
      if (field.kind == Kind::Record) unmarked_.emplace_back(field.type.value(), compound.values[at]);
    }
  }

  const Dictionary& dictionary_;
  const frontend::Program& program_;
  u64 records_;
  std::vector<bool> is_live_;
  std::map<frontend::ValueTypeId, std::vector<bool>> visited_;
  std::vector<std::pair<frontend::ValueTypeId, Value>> unmarked_;
};

}  // namespace

bool depends_on_symbol_order(const frontend::Program& program) {
  const auto chooses = [](const frontend::Relation& relation) {
    return !relation.choice_domains.empty() && !std::ranges::all_of(relation.columns, is_numeric);
  };
  const auto depends = [](const frontend::Rule& rule) {
    return rule.exposes_numbering || !rule.body.counters.empty() || folds_in_order(rule.body);
  };
  return std::ranges::any_of(program.relations, chooses) || std::ranges::any_of(program.rules, depends);
}

SymbolCollector::Hold SymbolCollector::hold(std::vector<Value> symbols) {
  if (symbols.empty()) return nullptr;
  if (holds_.size() == holds_.capacity()) {
    std::erase_if(holds_, [](const auto& hold) { return hold.expired(); });
    holds_.reserve(2 * holds_.size());
  }
  Hold hold = std::make_shared<std::vector<Value>>(std::move(symbols));
  holds_.emplace_back(hold);
  return hold;
}

u64 SymbolCollector::bytes() const { return symbols_.bytes() + functions_.remembered_bytes(); }

void SymbolCollector::note_removal(u64 rows) {
  if (symbols_.size() > 0) bytes_removed_ += rows * (symbols_.bytes() / symbols_.size());
}

void SymbolCollector::collect_if_due(const frontend::Program& program, Evaluator& evaluator) {
  relational::Pool& pool = evaluator.backend().pool();
  const u64 piled_up = bytes() - std::min(bytes(), bytes_kept_) + (evaluator.is_current() ? bytes_removed_ : 0);
  const u64 least = evaluator.tuning().bytes_worth_collecting;
  if (least > 0 && piled_up <= pool.available() / 4) {
    if (piled_up < std::max({least, bytes_kept_ / 2, bytes_to_pay_})) return;
    bytes_to_pay_ = evaluator.stored_rows();
    if (piled_up < bytes_to_pay_) return;
  }

  evaluator.drop_answers();
  // The marks need a little room, and the garbage may have taken it all.
  pool.charge(0);
  try {
    const u64 version = symbols_.version();
    symbols_.keep_only(find_live_symbols(program, evaluator));
    functions_.sweep(symbols_.version() != version);
    pool.charge(symbols_.bytes());
  } catch (const relational::OutOfMemory&) {
    // Collecting is optional; the next call that needs memory reports the lack.
  }
  bytes_kept_ = bytes();
  bytes_to_pay_ = 0;
  if (evaluator.is_current()) bytes_removed_ = 0;
}

std::vector<bool> SymbolCollector::find_live_symbols(const frontend::Program& program, Evaluator& evaluator) {
  std::vector<planner::ColumnRef> of_symbols;
  std::map<frontend::ValueTypeId, std::vector<planner::ColumnRef>> of_records;
  for (RelationId id = 0; id < program.relations.size(); ++id)
    for (u32 at = 0; at < program.relations[id].columns.size(); ++at) {
      const frontend::Column& column = program.relations[id].columns[at];
      if (is_symbol(column)) of_symbols.push_back({id, at});
      if (column.kind == Kind::Record) of_records[column.type.value()].push_back({id, at});
    }

  evaluator.export_records();
  const Dictionary dictionary(program.types, symbols_, records_);
  Marker marker(dictionary, program, records_.size(), evaluator.values_in(of_symbols, symbols_.size()));
  for (const auto& [type, columns] : of_records) {
    const std::vector<bool> is_held = evaluator.values_in(columns, records_.size() + 1);
    for (u64 record = 1; record < is_held.size(); ++record)
      if (is_held[record]) marker.mark_record(type, static_cast<Value>(record));
  }
  for (const auto& weak : holds_)
    if (const Hold held = weak.lock())
      for (const Value symbol : *held) marker.mark_symbol(symbol);
  return std::move(marker).take();
}

}  // namespace warplog::runtime
