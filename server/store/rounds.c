// Starting, finishing and adopting rounds. rounds_load.c reads them.
#include "store/rounds.h"

#include "store/attempt_columns.h"
#include "store/batches.h"
#include "store/bests.h"
#include "store/driver.h"
#include "store/outbox.h"
#include "store/schema.h"

_Static_assert(LIMIT_SEATS <= KEYS_PER_ROUND, "each seat has a key");

bool rounds_may_start(Sql *sql, const char *challenge, const char *window, const char *player,
                      int attempts_allowed, StartVerdict *verdict) {
  SqlRows *rows = SQL_QUERY(
      sql,
      "SELECT (SELECT key FROM attempts WHERE player = $3 AND challenge = $1 AND outcome = ''"
      " LIMIT 1), CASE WHEN $4 > 0 THEN (" COUNT_USED_ATTEMPTS ") END,"
      " (SELECT 1 FROM hidden_names WHERE player = $3)",
      TEXT(challenge), TEXT(window), TEXT(player), INT(attempts_allowed));
  *verdict = (StartVerdict){START_OK};
  if (!sql_next(rows))
    return sql_ok(sql);
  verdict->name_hidden = sql_integer(rows, 2);
  int64_t running = sql_integer(rows, 0);
  if (running) {
    verdict->kind = START_ALREADY_RUNNING;
    verdict->running_seat = (int)(running % KEYS_PER_ROUND);
    verdict->running_session = SQL_INTEGER(sql, "SELECT session FROM rounds WHERE number = $1",
                                           INT(running / KEYS_PER_ROUND));
  } else if (attempts_allowed > 0 && sql_integer(rows, 1) >= attempts_allowed) {
    verdict->kind = START_NO_ATTEMPTS_LEFT;
  }
  return sql_ok(sql);
}

static const char *window_of(const RoundRow *row) {
  return row->window ? row->window : "";
}

static void insert_round(Sql *sql, const RoundRow *row, int64_t board) {
  SQL_RUN(sql,
          "INSERT INTO rounds VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,"
          " 0, 1, $15, $16, 0)",
          INT(row->number), INT(row->session), INT(row->heat), INT(row->ordinal), INT(board),
          BYTES(row->rules_hash, sizeof row->rules_hash), BYTES(row->seed, sizeof row->seed),
          INT(row->ranked), INT(row->secret), INT(row->guests), INT(row->webhook),
          INT(row->seat_count), INT(row->origin_ns), INT(row->started_ms), INT(sql->node),
          INT(batch_next_id(sql)));
  for (int seat = 0; seat < row->seat_count; seat++) {
    const AttemptRow *attempt = &row->attempts[seat];
    SQL_RUN(sql,
            "INSERT INTO attempts (key, id, challenge, board, player, name, first_seq, extra_ns,"
            " outcome) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '')",
            INT(row->number * KEYS_PER_ROUND + seat), INT(attempt->id), TEXT(row->challenge),
            INT(board), TEXT(attempt->player), TEXT(attempt->name), INT(attempt->first_seq),
            INT(attempt->extra_ns));
  }
  SQL_RUN(sql, "UPDATE counters SET round = $1, bytes = bytes + $2", INT(row->number),
          INT(row->seat_count * ATTEMPT_BYTES));
}

bool rounds_start(Sql *sql, RoundRow *row, const Buffer *rules_json, int attempts_allowed,
                  StartVerdict *verdict) {
  sql_lock(sql);
  row->number = 0;
  *verdict = (StartVerdict){START_OK};
  SqlValue hash = BYTES(row->rules_hash, sizeof row->rules_hash);
  SqlRows *rows =
      SQL_QUERY(sql,
                "SELECT (SELECT key FROM attempts WHERE id = $3), " BOARD_OF_WINDOW ","
                " (SELECT paused FROM challenges WHERE name = $1),"
                " (SELECT 1 FROM rules WHERE hash = $4), round, bytes FROM counters",
                TEXT(row->challenge), TEXT(window_of(row)), INT(row->attempts[0].id), hash);
  if (!sql_next(rows))
    return sql_fail(sql, FAULT_JOB, "the database is damaged: its counters are missing");
  int64_t board = sql_integer(rows, 1), next_number = sql_integer(rows, 4) + 1;
  bool held = sql_integer(rows, 2), has_rules = sql_integer(rows, 3);
  row->number = sql_integer(rows, 0) / KEYS_PER_ROUND;
  // A round that exists finds its own attempts running, which is no fault.
  for (int seat = 0; seat < row->seat_count && (row->number || verdict->kind == START_OK); seat++) {
    rounds_may_start(sql, row->challenge, window_of(row), row->attempts[seat].player,
                     attempts_allowed, verdict);
    row->attempts[seat].name_hidden = verdict->name_hidden;
    verdict->seat = seat;
  }
  if (!row->number) {
    if (verdict->kind == START_OK && row->guests && sql_integer(rows, 5) >= sql->budget_bytes)
      verdict->kind = START_STORE_FULL;
    if (verdict->kind != START_OK)
      return sql_ok(sql);
    if (!has_rules)
      SQL_RUN(sql, "INSERT INTO rules VALUES ($1, $2)", hash,
              BYTES(rules_json->bytes, rules_json->length));
    row->number = next_number;
    insert_round(sql, row, board ? board : ranking_add_board(sql, row->challenge, window_of(row)));
  }
  *verdict = (StartVerdict){START_OK, .held = held};
  return sql_ok(sql);
}

static Place write_result(Sql *sql, int64_t key, const AttemptResult *result, int64_t frozen) {
  Place place = {~result->score, result->ranking_ns, key};
  SQL_RUN(sql,
          "UPDATE attempts SET outcome = $2, score = $3, simulation_ns = $4, active_ns = $5,"
          " wall_ns = $6, dropped_ns = $7, outage_ns = $8, deadline_remaining_ns = $9,"
          " raw_ns = $10, lag_credit_ns = $11, ranking_ns = $12, details = $13, place_score = $14,"
          " place_key = $1, during_freeze = $15, game_failure = $16 WHERE key = $1",
          INT(key), TEXT(result->outcome), INT(result->score), INT(result->simulation_ns),
          INT(result->active_ns), INT(result->wall_ns), INT(result->dropped_ns),
          INT(result->outage_ns), INT(result->deadline_remaining_ns), INT(result->raw_ns),
          INT(result->lag_credit_ns), INT(result->ranking_ns), TEXT(result->details),
          INT(place.score), INT(frozen), INT(result->game_failure));
  if (result->details)
    SQL_RUN(sql, "UPDATE counters SET bytes = bytes + $1", INT(strlen(result->details)));
  return place;
}

static GameFailure judge_game_failure(Sql *sql, int64_t board, int64_t key, const char *player) {
  bool again = SQL_INTEGER(sql,
                           "SELECT 1 FROM attempts WHERE player = $1 AND board = $2 AND key <> $3"
                           " AND game_failure <> 0 LIMIT 1",
                           TEXT(player), INT(board), INT(key));
  return again ? GAME_FAILURE_CHARGED : GAME_FAILURE_EXCUSED;
}

bool rounds_finish(Sql *sql, RoundRow *row) {
  sql_lock(sql);
  // Found by its attempt: the number that a failed start left in `row` may be another round's.
  SqlRows *rows =
      SQL_QUERY(sql,
                "SELECT number, running, rounds.board, ranked, webhook,"
                " (SELECT frozen FROM challenges WHERE challenges.name = challenge)"
                " FROM attempts JOIN rounds ON number = key / " KEYS_PER_ROUND_SQL " WHERE id = $1",
                INT(row->attempts[0].id));
  if (!sql_next(rows))
    return sql_ok(sql);
  int64_t number = sql_integer(rows, 0), board = sql_integer(rows, 2);
  int64_t frozen = sql_integer(rows, 5);
  bool running = sql_integer(rows, 1), ranked = sql_integer(rows, 3);
  bool webhook = sql_integer(rows, 4);
  if (running)
    SQL_RUN(sql, "UPDATE rounds SET running = 0, finished_ms = $2 WHERE number = $1", INT(number),
            INT(row->finished_ms));
  Place bests[LIMIT_SEATS] = {0};
  for (int seat = 0; seat < row->seat_count; seat++) {
    AttemptRow *attempt = &row->attempts[seat];
    int64_t key = number * KEYS_PER_ROUND + seat;
    Place place = {0};
    if (attempt->result.game_failure)
      attempt->result.game_failure = judge_game_failure(sql, board, key, attempt->player);
    if (running)
      place = write_result(sql, key, &attempt->result, frozen);
    if (running && webhook)
      outbox_queue(sql, attempt->id, OUTBOX_FINISHED);
    if (ranked)
      bests[seat] = running && strcmp(attempt->result.outcome, "void") != 0
                        ? bests_offer(sql, board, attempt->player, place, frozen)
                        : bests_load(sql, board, attempt->player).live;
  }
  for (int seat = 0; seat < row->seat_count; seat++)
    row->attempts[seat].result.rank =
        bests[seat].key && !frozen ? ranking_rank(sql, board, BOARD_LIVE, bests[seat]) : 0;
  return sql_ok(sql);
}

bool rounds_adopt(Sql *sql, const RoundRow *row) {
  sql_lock(sql);
  SQL_RUN(sql,
          "UPDATE rounds SET origin_ns = $3, node = $2,"
          " first_batch = CASE node WHEN $2 THEN first_batch ELSE $4 END WHERE number = $1",
          INT(row->number), INT(sql->node), INT(row->origin_ns), INT(batch_next_id(sql)));
  return sql_ok(sql);
}
