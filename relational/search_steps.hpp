// The steps that read an ordered index, and the matches that they and first matches pass over.
#pragma once

#include "relational/first_match.hpp"
#include "relational/range_search.hpp"

namespace warplog::relational {

template <class Team>
class SearchSteps {
 public:
  WARPLOG_SHARED SearchSteps(const Loop& loop, Value* slots) : loop_(loop), slots_(slots) {}

  WARPLOG_SHARED u64 find_candidates(Team& team, const Step& step) const {
    u64* const ends = numbers(step.result);
    Local<Team, RowSpan> places;
    team.each([&](u32 lane) {
      const RangeSearch::Candidates found = RangeSearch(loop_, step, slots_ + lane).find();
      places[lane] = found.places;
      numbers(step.result - 1)[lane] = found.threshold;
    });
    const u64 total = team.accumulate(ends, [&](u32 lane) { return places[lane].end - places[lane].begin; });
    team.each([&, origins = numbers(step.result + 1)](u32 lane) {
      origins[lane] = step.descends ? places[lane].begin + ends[lane] - 1 : places[lane].end - ends[lane];
    });
    return total;
  }

  WARPLOG_SHARED void read_candidates(Team& team, const Step& step, u64 position, Local<Team, u32>& parents) const {
    const Ordering& ordering = *loop_.indexes[step.target].ordering;
    const RowsView& log = loop_.relations[loop_.indexes[step.target].relation].log;
    Local<Team, u64> rows;
    team.keep([&, origins = numbers(step.result + 1), sorted = ordering.sorted_rows()](u32 lane) {
      const u64 origin = origins[parents[lane]];
      const u64 place = step.descends ? origin - position - lane : origin + position + lane;
      rows[lane] = place < sorted ? ordering.list[place].row : place;
      prefetch(log.words.row(rows[lane]));
      return place < sorted || RangeSearch(loop_, step, slots_ + parents[lane]).has_key(place);
    });
    for (u32 read = 0; read < step.read_count; ++read) {
      const Move move = loop_.code.moves[step.moves + step.copy_count + read];
      team.each([&, to = slot(move.to)](u32 lane) {
        to[lane] = move.from == kRowNumber ? static_cast<Value>(rows[lane]) : log.read(rows[lane], move.from);
      });
    }
  }

  WARPLOG_SHARED void summarise(Team& team, const Step& step) const {
    team.keep([&, result = slot(step.result)](u32 lane) {
      const Answer answer = RangeSearch(loop_, step, slots_ + lane).summarise();
      result[lane] = answer.value;
      return answer.exists != 0;
    });
  }

  /// Narrows a level's open matches to those that are worth the next batch. If none is, the span is empty and at the
  /// end.
  [[nodiscard]] WARPLOG_SHARED RowSpan skip(Team& team, const Step& step, RowSpan open) const {
    team.sync();
    open.begin = team.once([&] { return lesser(first_worth_trying(step, open), open.end); });
    // The first few matches of a long run are likely to be enough.
    constexpr u64 kFew = 32;
    if (Team::kLanes > kFew && step.found != kNoSlot && open.begin < open.end) {
      const u64* const ends = numbers(step.result);
      const u32 parent = parent_of(step, open.begin);
      const u64 tried = open.begin - (parent == 0 ? 0 : ends[parent - 1]);
      if (ends[parent] >= open.begin + 2 * kFew) open.end = lesser(open.end, open.begin + greater(kFew, tried));
    }
    return open;
  }

 private:
  [[nodiscard]] WARPLOG_SHARED Value* slot(Slot number) const { return slots_ + u64{number} * Team::kLanes; }
  [[nodiscard]] WARPLOG_SHARED u64* numbers(Slot number) const { return reinterpret_cast<u64*>(slot(number)); }

  [[nodiscard]] WARPLOG_SHARED u32 parent_of(const Step& step, u64 position) const {
    const u64* const ends = numbers(step.result);
    u32 parent = 0;
    for (u32 half = Team::kLanes / 2; half > 0; half /= 2) parent += ends[parent + half - 1] <= position ? half : 0;
    return parent;
  }

  /// Passes over the runs of bindings that have found their match, and the places that a summary rules out.
  [[nodiscard]] WARPLOG_SHARED u64 first_worth_trying(const Step& step, RowSpan open) const {
    const Ordering* const ordering = step.kind == StepKind::Search ? loop_.indexes[step.target].ordering : nullptr;
    const bool has_summary = ordering != nullptr && ordering->tree.summary != Summary::None;
    while (open.begin < open.end && (has_summary || step.found != kNoSlot)) {
      const u32 parent = parent_of(step, open.begin);
      const u64 end = numbers(step.result)[parent];
      if (step.found != kNoSlot && !FirstMatch<Team>(step, slots_).is_open(parent)) {
        open.begin = end;
      } else if (const u64 origin = numbers(step.result + 1)[parent];
                 has_summary && origin + open.begin < ordering->sorted_rows()) {
        open.begin =
            ordering->tree.first_reaching(numbers(step.result - 1)[parent], origin + open.begin, origin + end) - origin;
      }
      if (open.begin < end) break;
    }
    return open.begin;
  }

  const Loop& loop_;
  Value* slots_;
};

}  // namespace warplog::relational
