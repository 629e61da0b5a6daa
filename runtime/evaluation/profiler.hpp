#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/evaluation/catalog.hpp"
#include "runtime/evaluation/timesheet.hpp"
#include "warplog/profile.hpp"

namespace warplog::runtime {

/// Gathers the profile of one run.
class Profiler {
 public:
  /// The totals of all pipelines of a rule that have the same stages.
  struct Account {
    Profile::Plan plan;
    u64 work = 0;
    u64 duplicates = 0;
  };

  Timesheet& timesheet() { return timesheet_; }
  /// Forgets an attempt on another back end.
  void start_over();

  /// It stays in place.
  Account& account_of(const frontend::Position& rule, const std::string& relation, std::vector<std::string> stages);
  void note_launch(Profile::Launch launch) { launches_.push_back(std::move(launch)); }
  void note_delta(RelationId relation, u64 stratum, Profile::Delta delta);
  void note_relations(const planner::Schedule& schedule, Catalog& catalog);

  /// The rules have no text yet.
  [[nodiscard]] Profile finish() &&;

 private:
  using Place = std::tuple<std::string, u32, u32>;

  Timesheet timesheet_;
  std::map<Place, std::map<std::vector<std::string>, Account>> accounts_;
  std::map<RelationId, Profile::Relation> relations_;
  std::vector<Profile::Launch> launches_;
};

}  // namespace warplog::runtime
