#include "runtime/evaluation/maintenance/changes.hpp"

#include <utility>

namespace warplog::runtime {

void Changes::note(RelationId id, std::optional<RelationId> before, std::optional<RelationId> after) {
  noted_.push_back({id, before, after});
}

void Changes::note_exactly(RelationId id, std::optional<RelationId> lost, std::optional<RelationId> gained) {
  if (lost && catalog_.rows(*lost) > 0) differences_.lost[id] = *lost;
  if (gained && catalog_.rows(*gained) > 0) differences_.gained[id] = *gained;
}

bool Changes::settle() {
  std::vector<planner::Stratum> strata;
  std::vector<Noted> results;
  std::vector<RelationId> used_up;
  const auto has_rows = [&](std::optional<RelationId> id) { return id && catalog_.rows(*id) > 0; };
  for (const Noted& noted : std::exchange(noted_, {})) {
    const auto difference = [&](std::optional<RelationId> from, std::optional<RelationId> without,
                                const char* adjective) -> std::optional<RelationId> {
      if (!from || !has_rows(from)) return std::nullopt;
      if (!has_rows(without) && from != noted.id) return catalog_.purged(*from).size() > 0 ? from : std::nullopt;
      if (from != noted.id) used_up.push_back(*from);
      const RelationId rest = scratch_.add_like(*from, adjective);
      strata.push_back(planner::difference_stratum(*from, without, rest, catalog_.schema()));
      return rest;
    };
    results.push_back(
        {noted.id, difference(noted.before, noted.after, "lost"), difference(noted.after, noted.before, "gained")});
  }
  if (!strata.empty() && !scratch_.derive(strata)) return false;
  for (const RelationId id : used_up) catalog_.drop(id);
  for (const Noted& result : results) note_exactly(result.id, result.before, result.after);
  return true;
}

std::optional<RelationId> Changes::adopt(RelationId model, const std::string& adjective, const Tensor<Value>& rows) {
  if (rows.rows() == 0) return std::nullopt;
  auto list = std::make_unique<FactList>(catalog_.storage(), rows.columns());
  list->append(rows.view());
  return scratch_.adopt(model, adjective, std::move(list));
}

}  // namespace warplog::runtime
