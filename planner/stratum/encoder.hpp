#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "planner/stratum/plan.hpp"

namespace warplog::planner {

/// Appends pipelines to a plan's tables, giving each variable a slot in each level that needs it.
class Encoder {
 public:
  Encoder(Plan& plan, std::span<const RelationId> own_relations, Statistics& statistics);

  void encode(const Pipeline& pipeline);

 private:
  using Slot = relational::Slot;

  /// An expand, and the stage of the lookup that it waits to hear the step of.
  struct Sieved {
    std::size_t step;
    std::size_t stage;
  };

  u32 place(RelationId relation);
  u32 place(const IndexKey& index);
  u32 target_of(const Stage& stage);
  u32 add_filter(const Stage& stage);
  u32 add_contest(RelationId relation, const Choice& choice);

  Slot slot_of(const Term& term);
  void encode(const Stage& stage, std::size_t at);
  void open_level(std::size_t at, relational::Step& step);
  void add_reads(const Stage& stage, relational::Step& step);

  Plan& plan_;
  Tables& tables_;
  Statistics& statistics_;
  std::map<RelationId, u32> relation_places_;
  std::map<IndexKey, u32> index_places_;

  const Pipeline* pipeline_ = nullptr;
  std::vector<std::size_t> last_uses_;
  std::map<VariableId, Slot> slots_;  ///< In the innermost level.
  Slot next_slot_ = 0;
  std::optional<Sieved> sieved_;
  /// After a track: its result, and the slot of its flags.
  std::optional<std::pair<VariableId, Slot>> track_;
};

}  // namespace warplog::planner
