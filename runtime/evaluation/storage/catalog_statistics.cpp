// The members of Catalog that tell the planner about the data.

#include <algorithm>

#include "runtime/evaluation/storage/catalog.hpp"
#include "runtime/evaluation/storage/upload_batch.hpp"

namespace warplog::runtime {

/// Whether the ranges that its layout can hold stand for those of its rows.
bool Catalog::has_declared_ranges(RelationId id) {
  // A bitmap's ranges are tight enough, and measuring a large one would cost an update more than all the rest.
  constexpr u64 kManyRows = 1 << 20;
  return is_growing(id) ||
         (updatable_ && rows(id) > kManyRows && has_set(id) && peek(id).set().kind() == relational::TableKind::Bitmap);
}

const std::vector<Range>& Catalog::ranges(RelationId id) {
  if (has_declared_ranges(id)) return peek(id).ranges();
  Entry& entry = entries_[id];
  entry.measured_ranges.resize((*schema_)[id].columns.size());
  if (entry.measured_end < end_of(id)) measure({&id, 1}, true, false);
  return entry.measured_ranges;
}

/// Drawing another after each small change would be most of the cost of an update.
bool Catalog::has_sample(RelationId id) {
  constexpr u64 kRowsPerChange = 16;
  const std::optional<planner::Sample>& sample = entries_[id].sample;
  if (!sample) return false;
  const u64 change = std::max(sample->rows(), rows(id)) - std::min(sample->rows(), rows(id));
  return change <= (updatable_ ? rows(id) / kRowsPerChange : 0);
}

const planner::Sample& Catalog::sample(RelationId id) {
  if (!has_sample(id)) measure({&id, 1}, false, true);
  return entries_[id].sample.value();
}

void Catalog::measure(std::span<const RelationId> relations, bool with_ranges, bool with_samples) {
  std::map<Backend*, std::pair<std::vector<RelationId>, std::vector<RelationId>>> by_backend;
  for (const RelationId id : relations) {
    Entry& entry = entries_[id];
    const std::size_t arity = (*schema_)[id].columns.size();
    entry.measured_ranges.resize(arity);
    if (rows(id) == 0) {
      entry.sample.emplace(0, arity, 0, std::vector<Value>{});
      continue;
    }
    Backend* const backend = &peek(id).backend();
    if (with_ranges && entry.measured_end < end_of(id) && !has_declared_ranges(id))
      by_backend[backend].first.push_back(id);
    if (with_samples && !has_sample(id)) by_backend[backend].second.push_back(id);
  }
  for (const auto& [backend, lacking] : by_backend) measure_on(*backend, lacking.first, lacking.second);
}

void Catalog::measure_on(Backend& backend, std::span<const RelationId> unranged,
                         std::span<const RelationId> unsampled) {
  UploadBatch choices;
  UploadBatch results;
  std::vector<UploadBatch::Item<Range>> ranges;
  std::vector<std::pair<UploadBatch::Item<relational::RowRef>, UploadBatch::Item<Value>>> samples;
  for (const RelationId id : unranged) ranges.push_back(results.add(entries_[id].measured_ranges));
  for (const RelationId id : unsampled) {
    std::vector<relational::RowRef> chosen;
    for (const u64 row : planner::Sample::choose_rows(rows(id))) chosen.push_back({0, row});
    samples.emplace_back(choices.add(chosen), results.add_blank<Value>(chosen.size() * peek(id).ranges().size()));
  }
  choices.send(backend);
  results.send(backend);

  for (std::size_t at = 0; at < unranged.size(); ++at) {
    const u64 measured = place_of(unranged[at], entries_[unranged[at]].measured_end);
    relational::RowsView rest = peek(unranged[at]).rows();
    rest.words = rest.words.slice(measured, rest.words.rows() - measured);
    backend.run(relational::MeasureRanges{rest, results.view(ranges[at]).data()});
  }
  for (std::size_t at = 0; at < unsampled.size(); ++at) {
    const auto& [chosen, values] = samples[at];
    const relational::RowsView all = peek(unsampled[at]).rows();
    backend.run(
        relational::GatherRows{all, choices.view(chosen), {results.view(values).data(), chosen.count, all.arity()}});
  }
  results.fetch();

  for (std::size_t at = 0; at < unranged.size(); ++at) {
    entries_[unranged[at]].measured_ranges = results.read(ranges[at]);
    entries_[unranged[at]].measured_end = end_of(unranged[at]);
  }
  for (std::size_t at = 0; at < unsampled.size(); ++at) {
    const RelationId id = unsampled[at];
    entries_[id].sample.emplace(rows(id), peek(id).ranges().size(), samples[at].first.count,
                                results.read(samples[at].second));
  }
}

}  // namespace warplog::runtime
