#include "contest/recovery.h"

#include "base/log.h"
#include "contest/session.h"
#include "core/journal.h"
#include "store/journals.h"
#include "store/nodes.h"

typedef struct {
  StoreJob job;
  Contest *contest;
  Buffer rounds; // of StoredRound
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
  size_t first = count_of(recovery);
  for (size_t i = 0; i < rows.length / sizeof(RoundRow); i++)
    buffer_add(&recovery->rounds, &(StoredRound){((RoundRow *)rows.bytes)[i]}, sizeof(StoredRound));
  for (size_t i = first; ok && i < count_of(recovery); i++)
    ok = adopt_round(recovery, sql, round_at(recovery, i), node, now_ns, &batch);
  ok = ok && (!batch.length || journals_write(sql, &batch)) && nodes_forget(sql, node->id);
  buffer_free(&rows);
  buffer_free(&batch);
  return ok;
}

static bool adopt_dead_nodes(StoreJob *job, Sql *sql) {
  Recovery *recovery = (Recovery *)job;
  forget_rounds(recovery);
  DeadNode node;
  while (nodes_claim_dead(sql, &node)) {
    if (!node.id)
      return nodes_record_alive(sql, recovery->contest->clock->monotonic_ns());
    if (!adopt_node(recovery, sql, &node))
      return false;
  }
  return false;
}

bool recover_at_start(Contest *contest, Failure *failure) {
  Recovery recovery = {{.mode = STORE_WRITE, .run = adopt_dead_nodes}, contest};
  bool ok = store_run(contest->store, &recovery.job);
  for (size_t i = 0; ok && i < count_of(&recovery); i++) {
    StoredRound *stored = round_at(&recovery, i);
    if (stored->replayable)
      session_restore(hall_of(contest, stored->row.session), stored);
    else
      LOG(LOG_LEVEL_ERROR, "round_lost", "attempt", id_format(stored->row.attempts[0].id).text,
          "cause", stored->rules ? "its journal is damaged" : "its rules cannot be read");
  }
  *failure = recovery.job.failure;
  forget_rounds(&recovery);
  return ok;
}
