#include "contest/recovery.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "contest/session.h"
#include "core/journal.h"
#include "proto/memory.h"
#include "store/journals.h"
#include "store/nodes.h"

typedef struct {
  StoreJob job;
  Contest *contest;
  Buffer rounds; // of StoredRound
  bool adopted;
  void (*done)(void *context);
  void *context;
} Recovery;

static size_t count_of(const Recovery *recovery) {
  return recovery->rounds.length / sizeof(StoredRound);
}

static StoredRound *round_at(const Recovery *recovery, size_t index) {
  return (StoredRound *)recovery->rounds.bytes + index;
}

static void forget_rounds(Recovery *recovery) {
  for (size_t i = 0; i < count_of(recovery); i++)
    stored_round_free(round_at(recovery, i));
  buffer_free(&recovery->rounds);
}

static int64_t last_event_ns(StoredRound *stored) {
  JournalReader reader = {stored->journal.bytes, stored->journal.length, .skip_data = true};
  int64_t at_ns = 0;
  for (Event event; journal_next(&reader, &event);)
    at_ns = event.at_ns;
  stored->replayable &= !reader.damaged;
  return at_ns;
}

// The outage is journalled in the transaction that moves the round to this node's clock, so a crash
// during recovery cannot charge it to the player.
static bool adopt_round(Recovery *recovery, Sql *sql, StoredRound *stored, const DeadNode *node,
                        int64_t now_ns, Buffer *batch) {
  if (!stored_round_load(recovery->contest, sql, stored))
    return false;
  int64_t alive_ns = node->alive_ns - stored->row.origin_ns;
  int64_t from_ns = max_i64(alive_ns, last_event_ns(stored));
  int64_t to_ns = max_i64(alive_ns + node->down_ns, from_ns);
  if (!stored->replayable) {
    mark_void(&stored->row, recovery->contest->clock->calendar_ms());
    return rounds_finish(sql, &stored->row);
  }
  size_t offset = stored->journal.length;
  journal_add(&stored->journal, &(Event){EVENT_RECOVERY, to_ns, .value = to_ns - from_ns});
  journal_batch_add(batch, stored->row.number, offset, stored->journal.bytes + offset,
                    stored->journal.length - offset);
  stored->row.origin_ns = now_ns - to_ns;
  return rounds_adopt(sql, &stored->row);
}

static bool adopt_node(Recovery *recovery, Sql *sql, const DeadNode *node) {
  int64_t now_ns = recovery->contest->clock->monotonic_ns();
  Buffer rows = {0}, batch = {0};
  bool ok = rounds_load_running(sql, node->id, &rows);
  for (size_t i = 0; i < rows.length / sizeof(RoundRow); i++)
    buffer_add(&recovery->rounds, &(StoredRound){((RoundRow *)rows.bytes)[i]}, sizeof(StoredRound));
  for (size_t i = 0; ok && i < count_of(recovery); i++)
    ok = adopt_round(recovery, sql, round_at(recovery, i), node, now_ns, &batch);
  ok = ok && (!batch.length || journals_write(sql, &batch)) && nodes_forget(sql, node->id);
  buffer_free(&rows);
  buffer_free(&batch);
  return ok;
}

static bool adopt_dead_node(StoreJob *job, Sql *sql) {
  Recovery *recovery = (Recovery *)job;
  // A run whose commit gave no clear answer may have worked, and would not find the node again.
  for (size_t i = 0; recovery->adopted && i < count_of(recovery); i++) {
    NodeRow owner;
    if (!nodes_find_by_session(sql, round_at(recovery, i)->row.session, &owner))
      return false;
    if (owner.self)
      return true;
  }
  forget_rounds(recovery);
  DeadNode node;
  recovery->adopted = false;
  if (!nodes_claim_dead(sql, &node))
    return false;
  recovery->adopted = node.id && adopt_node(recovery, sql, &node) &&
                      nodes_record_alive(sql, recovery->contest->clock->monotonic_ns());
  return !node.id || recovery->adopted;
}

static bool is_playable(const StoredRound *stored) {
  if (!stored->replayable)
    LOG(LOG_LEVEL_ERROR, "round_lost", "attempt", id_format(stored->row.attempts[0].id).text,
        "cause", stored->rules ? "its journal is damaged" : "its rules cannot be read");
  return stored->replayable;
}

bool recover_at_start(Contest *contest, Failure *failure) {
  Recovery recovery = {{.mode = STORE_WRITE, .run = adopt_dead_node}, contest};
  bool ok;
  do {
    ok = store_run_or_fail(contest->store, &recovery.job, failure);
    for (size_t i = 0; ok && i < count_of(&recovery); i++) {
      StoredRound *stored = round_at(&recovery, i);
      if (is_playable(stored))
        session_restore(hall_of(contest, stored->row.session), stored);
    }
    forget_rounds(&recovery);
  } while (ok && recovery.adopted);
  return ok;
}

typedef struct {
  Task task;
  Hall *hall;
  StoredRound stored;
} Arrival;

static void receive_round(Task *task) {
  Arrival *arrival = (Arrival *)task;
  Hall *hall = arrival->hall;
  // An earlier round of the session may still be open here, on a forgotten page.
  if (!hall->stopped && !session_evict(hall, arrival->stored.row.session)) {
    contest_post(hall, task);
    return;
  }
  if (!hall->stopped)
    session_restore(hall, &arrival->stored);
  stored_round_free(&arrival->stored);
  free(arrival);
}

static void hand_out_rounds(StoreJob *job) {
  Recovery *recovery = (Recovery *)job;
  for (size_t i = 0; !job->failure.code && i < count_of(recovery); i++) {
    StoredRound *stored = round_at(recovery, i);
    if (!is_playable(stored))
      continue;
    Arrival arrival = {
        {.run = receive_round}, hall_of(recovery->contest, stored->row.session), *stored};
    *stored = (StoredRound){0};
    contest_post(arrival.hall, memory_copy(&arrival, sizeof arrival));
  }
  if (!job->failure.code && recovery->adopted) {
    char count[24];
    snprintf(count, sizeof count, "%zu", count_of(recovery));
    LOG(LOG_LEVEL_INFO, "node_taken_over", "rounds", count);
  }
  forget_rounds(recovery);
  recovery->done(recovery->context);
  free(recovery);
}

void recover_meanwhile(Hall *hall, void (*done)(void *context), void *context) {
  Recovery *recovery = memory_zeroed(sizeof *recovery);
  *recovery = (Recovery){{.mode = STORE_JOURNAL, .run = adopt_dead_node, .done = hand_out_rounds},
                         hall->contest,
                         .done = done,
                         .context = context};
  contest_submit(hall, &recovery->job);
}
