#include "runtime/evaluation/execution/chain_linker.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

namespace warplog::runtime {
namespace {

using relational::Chain;
using relational::Column;
using relational::Hop;
using relational::Move;
using relational::Placing;
using relational::Sink;
using relational::Slot;
using relational::Step;
using relational::StepKind;
using relational::TableKind;

/// Offsets and their rebasing stay within this, so that one unsigned comparison checks a range.
constexpr u64 kNarrow = u64{1} << 31;

/// Where a value was read.
struct Source {
  Column column;
  Range values;  ///< Perhaps fewer than the column could hold.
};

u32 shift_in_row(const Column& column) { return column.word * 32U + column.shift; }
Range range_of(const Column& column) { return {column.base, static_cast<Value>(column.base + column.span)}; }

std::optional<Placing> place(const Source& source, const Column& field, u64 stride = 0) {
  if (range_of(source.column).hull(range_of(field)).span() >= kNarrow || stride >= kNarrow) return std::nullopt;
  return Placing{static_cast<u32>(field.offset_of(source.column.base)), static_cast<u32>(field.span),
                 static_cast<u32>(stride), shift_in_row(field)};
}

/// Reads the steps of a rule with the shape of a chain, and gives up at the first layout that does not suit one.
class Linker {
 public:
  Linker(const planner::Tables& tables, Catalog& catalog, std::span<const KeyTable> filters, u32 first_step)
      : tables_(tables), catalog_(catalog), filters_(filters), at_(first_step) {}

  std::optional<Chain> link() {
    const Step& scan = tables_.steps[at_++];
    if (scan.target == relational::kNoRelation) return std::nullopt;
    const RelationId scanned = tables_.relations[scan.target];
    const StoredRelation& relation = catalog_.relation(scanned);
    for (u32 read = 0; read < scan.read_count; ++read) {
      const Move move = tables_.moves[scan.moves + read];
      sources_[move.to] = {relation.layout().columns[move.from], catalog_.ranges(scanned)[move.from]};
    }
    Chain chain{.rows = relation.rows().words.data(), .row_words = relation.layout().words};
    if (chain.row_words > 2 || !link_expand(chain.last)) return std::nullopt;
    chain.key = {shift_in_row(key_.column), key_.column.mask};
    if (chain.last.carried_slot != relational::kNoSlot) {
      const Column& column = sources_.at(carried_).column;
      chain.carried = {shift_in_row(column), column.mask};
    }

    if (next().kind == StepKind::Distinct && !link_filter(chain.last)) return std::nullopt;
    if (next().kind == StepKind::Expand) {
      chain.has_two_hops = true;
      chain.first = std::exchange(chain.last, {});
      chain.turns = operand(next(), 0) == carried_;
      const Slot other = chain.turns ? found_ : carried_;
      const std::optional<Range> filtered = filtered_[chain.turns ? 0 : 1];
      const std::optional<Range> other_filtered = filtered_[chain.turns ? 1 : 0];
      if (!link_expand(chain.last)) return std::nullopt;
      if (chain.last.carried_slot != relational::kNoSlot && chain.last.carried_slot != other) return std::nullopt;
      // What lies outside the filter is dropped, so it must be what could not have matched.
      if (filtered && !covers(*filtered, key_.values.overlap(keys_))) return std::nullopt;
      if (other_filtered && !covers(*other_filtered, sources_.at(other).values)) return std::nullopt;
    }
    if (!link_emit(chain.last)) return std::nullopt;
    return chain;
  }

 private:
  static bool covers(Range outer, Range inner) { return outer.hull(inner) == outer; }

  [[nodiscard]] const Step& next() const { return tables_.steps[at_]; }
  [[nodiscard]] Slot operand(const Step& step, u32 position) const {
    return tables_.operands[step.operands + position];
  }

  bool link_expand(Hop& hop) {
    const Step& step = next();
    if (step.copy_count > 1) return false;
    const planner::IndexKey& key = tables_.indexes[step.target];
    const Index& index = catalog_.index(key);
    const relational::IndexView view = index.view(0);
    const StoredRelation& relation = catalog_.relation(key.relation);
    if (relation.ranges().size() != 2 || relation.has_tombstones() || view.keys.kind != TableKind::Bitmap ||
        view.cursor.has_long_run != 0 || view.entries.rows() > UINT32_MAX)
      return false;

    const std::size_t key_column = key.columns == planner::column_bit(0) ? 0 : 1;
    key_ = sources_.at(operand(step, 0));
    keys_ = catalog_.ranges(key.relation)[key_column];
    const std::optional<Placing> placing = place(key_, relation.layout().columns[key_column]);
    const Column& found = relation.layout().columns[1 - key_column];
    if (!placing || found.span >= kNarrow) return false;
    hop = {.key = *placing,
           .runs = view.runs,
           .buckets = view.buckets,
           .entries = view.entries.data(),
           .step = at_++,
           .ends = step.result};
    if (step.version == relational::Version::Old)
      hop.old_rows_of =
          static_cast<u32>(std::ranges::find(tables_.relations, key.relation) - tables_.relations.begin());

    carried_ = relational::kNoSlot;
    if (step.copy_count == 1) {
      const Move copy = tables_.moves[step.moves];
      const Source& source = sources_[carried_ = copy.to] = Source(sources_.at(copy.from));
      if (source.column.span >= kNarrow) return false;
      hop.carried_slot = copy.from;
      hop.carried_base = source.column.base;
    }
    found_ = tables_.moves[step.moves + step.copy_count].to;
    sources_[found_] = {found, catalog_.ranges(key.relation)[1 - key_column]};
    return true;
  }

  /// The step's key must be the hop's values, once each.
  bool link_sink(Hop& hop, const planner::TableLayout& layout, u64* slots) {
    const Step& step = tables_.steps[at_++];
    if (step.count != (carried_ == relational::kNoSlot ? 1 : 2)) return false;
    if (step.count == 2 && operand(step, 0) == operand(step, 1)) return false;
    for (u32 field = 0; field < step.count; ++field) {
      const Slot slot = operand(step, field);
      const auto placing = place(sources_.at(slot), layout.fields[field].column, layout.fields[field].stride);
      if (!placing) return false;
      (slot == found_ ? hop.found : hop.carried) = *placing;
      filtered_[slot == found_ ? 1 : 0] = range_of(layout.fields[field].column);
    }
    hop.sink = layout.kind == TableKind::Bitmap ? Sink::Bitmap : Sink::Hashed;
    hop.bits = reinterpret_cast<u32*>(slots);
    hop.target = step.target;
    return true;
  }

  bool link_filter(Hop& hop) {
    const KeyTable& filter = filters_[next().target];
    return link_sink(hop, filter.layout(), filter.view({}).slots);
  }

  bool link_emit(Hop& hop) {
    const StoredRelation& relation = catalog_.relation(tables_.relations[next().target]);
    const TableKind kind = relation.set().kind();
    filtered_ = {};
    if (kind != TableKind::Bitmap && kind != TableKind::PackedHash) return false;
    if (!link_sink(hop, relation.set().table().layout(), relation.view().set.slots)) return false;
    hop.row_words = relation.layout().words;
    return covers(filtered_[1].value_or(Range{}), sources_.at(found_).values) &&
           (!filtered_[0] || covers(filtered_[0].value_or(Range{}), sources_.at(carried_).values));
  }

  const planner::Tables& tables_;
  Catalog& catalog_;
  std::span<const KeyTable> filters_;
  u32 at_;
  std::map<Slot, Source> sources_;

  // Of the last expand.
  Source key_;
  Range keys_;
  Slot carried_ = relational::kNoSlot;
  Slot found_ = relational::kNoSlot;
  /// What the last sink can hold of the carried value, and of the found one.
  std::array<std::optional<Range>, 2> filtered_;
};

}  // namespace

LinkedChains link_chains(const planner::Plan& plan, Catalog& catalog, std::span<const KeyTable> filters) {
  LinkedChains linked;
  const planner::Tables& tables = plan.tables;
  for (std::size_t at = 0; at < tables.rules.size(); ++at) {
    if (!plan.pipelines[at].is_chain) continue;
    const relational::RuleEntry& rule = tables.rules[at];
    const std::optional<Chain> chain = Linker(tables, catalog, filters, rule.first_step).link();
    if (!chain) continue;
    linked.chains.push_back(*chain);
    linked.of_step.resize(tables.steps.size());
    for (const u32 step : {rule.first_step, chain->last.step, (chain->has_two_hops ? chain->first : chain->last).step})
      linked.of_step[step] = static_cast<u32>(linked.chains.size());
  }
  return linked;
}

}  // namespace warplog::runtime
