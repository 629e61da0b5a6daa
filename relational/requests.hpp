// Between passes: has the requests that rules have made answered, if possible without ending the launch.
// See advance.hpp for what a group is.
#pragma once

#include "relational/loop.hpp"

namespace warplog::relational {

WARPLOG_SHARED constexpr u32 bit_of(Responder responder) { return 1U << static_cast<u32>(responder); }

WARPLOG_SHARED bool fits_mailbox(const Loop& loop) {
  u64 values = 0;
  u64 answers = 0;
  for (u32 part = 0; part < loop.mailed.rows(); ++part) {
    const RelationView& relation = loop.relations[loop.mailed[part]];
    const u64 count = relation.cursor.tail - relation.cursor.answered;
    values += count * relation.log.arity();
    if (relation.responder == Responder::Mailbox) answers += count;
  }
  return values <= Mailbox::kMostValues && answers <= Mailbox::kMostAnswers;
}

template <class Group>
WARPLOG_SHARED void write_mail(Group group, const Loop& loop) {
  Word* to = reinterpret_cast<Word*>(loop.mailbox->values);
  for (u32 part = 0; part < loop.mailed.rows(); ++part) {
    const RelationView& relation = loop.relations[loop.mailed[part]];
    const u64 first = relation.cursor.answered;
    const u64 count = relation.cursor.tail - first;
    const u64 words = count * relation.log.words.columns();
    group.each(words + 1, [&](u32 word) {
      if (word < words) to[word] = relation.log.words.row(first)[word];
      if (word == words) loop.mailbox->parts[part] = {first, count};
    });
    to += words;
  }
}

template <class Group>
WARPLOG_SHARED void read_mail(Group group, const Loop& loop) {
  if (loop.control->patches > 0)
    group.each(loop.control->patches, [&](u32 number) {
      const auto read = [](u64& word) { return atomic::HostRef<u64>(word).load(atomic::order::memory_order_relaxed); };
      Mailbox::Patch& patch = loop.mailbox->patches[number];
      *same_bits<u64*>(read(patch.address)) = read(patch.key);
    });
  u64* from = reinterpret_cast<u64*>(loop.mailbox->answers);
  for (u32 part = 0; part < loop.mailed.rows(); ++part) {
    RelationView& relation = loop.relations[loop.mailed[part]];
    const u64 first = relation.cursor.answered;
    const u64 count = relation.responder == Responder::Mailbox ? relation.cursor.tail - first : 0;
    const u64 words = count * sizeof(Answer) / sizeof(u64);
    group.each(words, [&](u32 word) {
      reinterpret_cast<u64*>(relation.answers + first)[word] =
          atomic::HostRef<u64>(from[word]).load(atomic::order::memory_order_relaxed);
    });
    group.alone([&] { relation.cursor.answered = relation.cursor.tail; });
    from += words;
  }
}

template <class Group>
WARPLOG_SHARED_COLD void ask_host(Group group, const Loop& loop) {
  Control& control = *loop.control;
  group.alone([&] { control.reply = Mailbox::Reply::None; });
  if ((control.unanswered & bit_of(Responder::Receipt)) == 0 && fits_mailbox(loop)) {
    write_mail(group, loop);
    group.alone([&] {
      end_lap(loop, Lap::Steering);
      loop.mailbox->post(++control.posts);
      group.wake_host();
      control.reply = loop.mailbox->await_reply(control.posts, control.patches);
      end_lap(loop, Lap::Waiting);
    });
  }
  if (control.reply != Mailbox::Reply::None) read_mail(group, loop);
  group.alone([&] {
    if (control.reply != Mailbox::Reply::Answered) control.convergence.stop(Status::NeedsAnswers);
  });
}

/// At the end of a pass that has left bindings waiting. Aggregates are folded first, by a pass of their own. Then the
/// host answers the rest, and the rules that ask run again.
template <class Group>
WARPLOG_SHARED void answer_requests(Group group, const Loop& loop) {
  Control& control = *loop.control;
  const bool starts_folding = !control.folding && (control.unanswered & bit_of(Responder::Fold)) != 0;
  const bool needs_host = !starts_folding && (control.unanswered & ~bit_of(Responder::Fold)) != 0;
  if (control.folding)
    group.each(loop.relations.rows(), [&](u32 number) {
      RelationView& relation = loop.relations[number];
      if (relation.responder == Responder::Fold) relation.cursor.answered = relation.cursor.tail;
    });
  if (needs_host) ask_host(group, loop);
  group.alone([&] {
    control.folding = starts_folding;
    control.phase_begun = false;
    control.asking_passes = control.only_askers ? control.asking_passes + 1 : 1;
    control.only_askers = true;
    if (!starts_folding) control.unanswered = 0;
    heed_deadline(loop);
  });
}

}  // namespace warplog::relational
