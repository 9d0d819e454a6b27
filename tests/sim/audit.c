#include <stdlib.h>

#include "contest/reports.h"
#include "contest/stored_round.h"
#include "core/replay.h"
#include "core/view_diff.h"
#include "store/allowance.h"
#include "tests/sim/sim.h"

char *result_fingerprint(Message result) {
  Buffer text = {0};
  result.rank = 0;
  message_write(&text, &result);
  return buffer_text(&text);
}

static void check_view(Round *round, const Witness *witness) {
  View view = {0};
  Buffer text = {0};
  round_view(round, witness->seat, &view, NULL);
  view_write_whole(&text, NULL, &view.nodes);
  cJSON *replayed = cJSON_Parse(buffer_text(&text));
  CHECK(cJSON_Compare(replayed, witness->final_view, true), "replay shows %s, the player saw %s",
        text.bytes, cJSON_PrintUnformatted(witness->final_view));
  cJSON_Delete(replayed);
  buffer_free(&text);
  view_free(&view);
}

static void check_replay(StoredRound *stored, const Witness *witness, const char *kept) {
  Round *round = round_new(stored->rules, stored->row.seed, stored->row.seat_count);
  CHECK(replay_all(round, stored->journal.bytes, stored->journal.length) && round_ended(round),
        "the journal of %s does not end its round", kept);
  AttemptResult *result = &stored->row.attempts[witness->seat].result;
  free(result->details);
  *result = attempt_result(round, witness->seat);
  char *replayed =
      result_fingerprint(result_message(&stored->row, witness->seat, stored->rules->deadline));
  CHECK(strcmp(replayed, kept) == 0, "live gave %s, replay %s", kept, replayed);
  if (witness->final_view)
    check_view(round, witness);
  free(replayed);
  round_free(round);
}

static void check_attempt(void *value, void *sql) {
  const Witness *witness = value;
  StoredRound stored = {0};
  CHECK(rounds_load_by_attempt(sql, witness->attempt, &stored.row) && stored.row.number &&
            stored_round_load(sim.contest, sql, &stored) && stored.rules,
        "attempt %s is not stored", id_format(witness->attempt).text);
  const AttemptRow *attempt = &stored.row.attempts[witness->seat];
  char *kept =
      result_fingerprint(result_message(&stored.row, witness->seat, stored.rules->deadline));
  CHECK(attempt->result.outcome[0], "no result: %s", kept);
  CHECK(!witness->result || strcmp(witness->result, kept) == 0, "sent %s, but stored %s",
        witness->result, kept);
  // A start whose commit was in doubt is void without having been played.
  if (stored.journal.length || outcome_named(attempt->result.outcome) != OUTCOME_VOID)
    check_replay(&stored, witness, kept);

  Config *config = contest_config(sim.contest);
  int allowed = config_find(config, stored.row.challenge)->attempts;
  int64_t used;
  CHECK(allowance_used(sql, stored.row.challenge, "", attempt->player, &used) &&
            (!allowed || used <= allowed),
        "%ld attempts were used of %d", used, allowed);
  config_release(config);
  free(kept);
  stored_round_free(&stored);
}

static bool check_all(StoreJob *job, Sql *sql) {
  (void)job;
  Buffer running = {0};
  CHECK(rounds_load_running(sql, store_node(sim.store), &running) && running.length == 0,
        "%zu rounds never got a result", running.length / sizeof(RoundRow));
  id_map_each(&sim.witnesses, check_attempt, sql);
  return true;
}

void audit_store(void) {
  StoreJob job = {.mode = STORE_READ, .run = check_all};
  CHECK(store_run(sim.store, &job), "%s", job.failure.message);
}
