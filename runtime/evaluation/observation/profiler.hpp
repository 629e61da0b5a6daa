#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/evaluation/observation/activity_timer.hpp"
#include "runtime/evaluation/storage/catalog.hpp"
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

  ActivityTimer& timer() { return timer_; }

  /// It stays in place.
  Account& account_of(const frontend::Position& rule, const std::string& relation, std::vector<std::string> stages);
  void note_launch(Profile::Launch launch) { launches_.push_back(std::move(launch)); }
  void note_stratum(RelationId relation, u64 stratum) { relations_[relation].stratum = stratum; }
  void note_delta(RelationId relation, Profile::Delta delta) { relations_[relation].deltas.push_back(delta); }
  /// Its size now, and its memory if that is the most so far.
  void note_relation(RelationId id, const Catalog& catalog);
  void note_relations(const Catalog& catalog);

  /// The rules have no text yet.
  [[nodiscard]] Profile finish() &&;

 private:
  using Place = std::tuple<std::string, u32, u32>;

  ActivityTimer timer_;
  std::map<Place, std::map<std::vector<std::string>, Account>> accounts_;
  std::map<RelationId, Profile::Relation> relations_;
  std::vector<Profile::Launch> launches_;
};

}  // namespace warplog::runtime
