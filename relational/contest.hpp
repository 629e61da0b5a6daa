// Of the rows that share a key, one wins: this is how choice domains choose, and how a class gets its label.
//
// An index keeps each key's champion. With several keys, a row wins if it is the champion of all of its own, and loses
// if one of them belongs to a winner. Judging the others again until none loses gives what taking the rows one by one,
// in order, would give.
#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

/// Compares values by what they hold, as the numbers of symbols and records vary from run to run. Equal records are
/// one record, so the first field that differs decides, and no stack is needed.
WARPLOG_SHARED bool precedes(const Loop& loop, Shape shape, Value a, Value b) {
  while (shape.table != kNoRelation) {
    const RowsView& records = loop.relations[shape.table].log;
    const auto stored = [&](Value record) { return static_cast<u64>(record) - 1 < records.words.rows(); };
    if (!stored(a) || !stored(b)) return a < b;
    const auto field = [&](Value record, u32 number) {
      return records.columns[number].read(records.words.row(record - 1));
    };
    u32 differing = 0;
    while (differing + 1 < records.arity() && field(a, differing) == field(b, differing)) ++differing;
    const bool by_branch = shape.branches > 0;
    if (by_branch && (differing == 0 || static_cast<u64>(field(a, 0)) >= shape.branches))
      return field(a, 0) < field(b, 0);
    shape = loop.code.shapes[shape.parts + (by_branch ? field(a, 0) : differing)];
    a = field(a, differing);
    b = field(b, differing);
  }
  return sort_key(shape.domain, a, loop.choice_ranks) < sort_key(shape.domain, b, loop.choice_ranks);
}

/// Of a row of the delta.
WARPLOG_SHARED u32 tier_of(const Loop& loop, u32 relation, u64 row) {
  u32 low = 0;
  for (u32 high = loop.tier_ends.columns(); low < high;) {
    const u32 middle = (low + high) / 2;
    if (loop.tier_ends.row(relation)[middle] <= row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

WARPLOG_SHARED bool beats(const Loop& loop, const IndexView& index, u64 row, u64 other) {
  const RelationView& relation = loop.relations[index.relation];
  if (index.contest.priority == Priority::Latest) return row > other;
  const bool is_old = row < relation.cursor.delta_begin;
  if (index.contest.priority == Priority::Earliest &&
      (is_old != (other < relation.cursor.delta_begin) ||
       tier_of(loop, index.relation, row) != tier_of(loop, index.relation, other)))
    return row < other;
  for (u32 column = 0; column < relation.log.arity(); ++column) {
    const Value a = relation.log.columns[column].read(relation.log.words.row(row));
    const Value b = relation.log.columns[column].read(relation.log.words.row(other));
    if (a == b) continue;
    if (index.contest.priority == Priority::Scattered)
      return static_cast<u64>(a) * kScatter < static_cast<u64>(b) * kScatter;
    return precedes(loop, loop.code.shapes[index.contest.shapes + column], a, b) !=
           (index.contest.priority == Priority::Greatest);
  }
  return false;
}

/// Holds the champion's number plus one.
WARPLOG_SHARED u64& title_of(const IndexView& index, u64 row) {
  const auto key = key_of_rows(index.keys, row);
  Local<OneLane, u64> code;
  encode(OneLane{}, index.keys, key, code);
  return index.champions[find_slot(index.keys, code[0], key, 0)];
}

/// A row that is beaten dies at once, unless it is new and its rival may yet lose another key.
WARPLOG_SHARED_COLD void contend(const Loop& loop, const IndexView& index, u64 row, u64& title) {
  RelationView& relation = loop.relations[index.relation];
  for (u64 held = atomic::load(title); held != row + 1;) {
    const bool vacant = held == 0 || !relation.is_alive(held - 1);
    const bool wins = vacant || beats(loop, index, row, held - 1);
    if (const u64 seen = wins ? atomic::swap_if(title, held, row + 1) : held; seen != held) {
      held = seen;
      continue;
    }
    const u64 loser = wins ? held - 1 : row;
    if (!vacant && (loser < relation.cursor.delta_begin || !index.contest.has_other_keys)) relation.kill(loser);
    return;
  }
}

/// Turns keys into their slots, or kAbsent. Each step asks for the memory that the next one reads.
template <class Team, class Key>
WARPLOG_SHARED void find_titles(const Team& team, const Loop& loop, const IndexView& index, Key key,
                                Local<Team, u64>& slots) {
  encode(team, index.keys, key, slots);
  team.each([&](u32 lane) {
    slots[lane] = find_slot(index.keys, slots[lane], key, lane);
    if (slots[lane] != kAbsent) prefetch(index.champions + slots[lane]);
  });
  if constexpr (Team::kPrefetches) {
    team.each([&, log = loop.relations[index.relation].log.words](u32 lane) {
      if (const u64 held = slots[lane] == kAbsent ? 0 : atomic::load(index.champions[slots[lane]]))
        prefetch(log.row(held - 1));
    });
  }
}

/// For the rows from `first` on.
template <class Team>
WARPLOG_SHARED void contend(Team& team, const Loop& loop, const IndexView& index, u64 first) {
  Local<Team, u64> slots;
  team.keep([&](u32 lane) { return loop.relations[index.relation].is_alive(first + lane); });
  find_titles(team, loop, index, key_of_rows(index.keys, first), slots);
  team.each([&](u32 lane) { contend(loop, index, first + lane, index.champions[slots[lane]]); });
}

/// `indexes` has one for each of the relation's keys.
WARPLOG_SHARED_COLD bool loses(const IndexView* indexes, u32 count, u64 row) {
  for (u32 key = 0; key < count; ++key) {
    const u64 title = title_of(indexes[key], row);
    bool is_winner = title != row + 1;
    for (u32 other = 0; other < count && is_winner; ++other)
      is_winner = other == key || title_of(indexes[other], title - 1) == title;
    if (is_winner) return true;
  }
  return false;
}

}  // namespace warplog::relational
