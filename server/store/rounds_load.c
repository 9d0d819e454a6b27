#include <stdlib.h>

#include "proto/memory.h"
#include "store/attempt_columns.h"
#include "store/bests.h"
#include "store/challenges.h"

// The sum keeps the planner from walking every attempt for the sake of their order.
#define SELECT_ROUNDS(filter)                                                                      \
  "SELECT " ATTEMPT_COLUMNS ", number, session, heat, ordinal, boards.challenge, window_id,"       \
  " rules_hash, seed, ranked, secret, guests, webhook, origin_ns, started_ms, finished_ms"         \
  " FROM rounds CROSS JOIN boards CROSS JOIN attempts WHERE boards.id = rounds.board"              \
  " AND key >= number * " KEYS_PER_ROUND_SQL " AND key < (number + 1) * " KEYS_PER_ROUND_SQL       \
  " AND " filter " ORDER BY number, key + 0"

enum { FIRST = ATTEMPT_COLUMN_COUNT };

void round_row_free(RoundRow *row) {
  for (int seat = 0; row->attempts && seat < row->seat_count; seat++) {
    free(row->attempts[seat].player);
    free(row->attempts[seat].name);
    free(row->attempts[seat].result.details);
  }
  free(row->attempts);
  free(row->challenge);
  free(row->window);
  *row = (RoundRow){0};
}

static RoundRow round_read(SqlRows *rows) {
  RoundRow row = {
      .number = sql_integer(rows, FIRST),
      .session = sql_integer(rows, FIRST + 1),
      .heat = sql_integer(rows, FIRST + 2),
      .ordinal = sql_integer(rows, FIRST + 3),
      .challenge = string_copy(sql_text(rows, FIRST + 4)),
      .window = string_copy(sql_text(rows, FIRST + 5)),
      .ranked = sql_integer(rows, FIRST + 8),
      .secret = sql_integer(rows, FIRST + 9),
      .guests = sql_integer(rows, FIRST + 10),
      .webhook = sql_integer(rows, FIRST + 11),
      .origin_ns = sql_integer(rows, FIRST + 12),
      .started_ms = sql_integer(rows, FIRST + 13),
      .finished_ms = sql_integer(rows, FIRST + 14),
  };
  sql_copy_bytes(rows, FIRST + 6, row.rules_hash, sizeof row.rules_hash);
  sql_copy_bytes(rows, FIRST + 7, row.seed, sizeof row.seed);
  return row;
}

static bool load_many(Sql *sql, const char *text, int64_t parameter, Buffer *loaded) {
  SqlRows *rows = SQL_QUERY(sql, text, INT(parameter));
  RoundRow *row = NULL;
  while (sql_next(rows)) {
    if (!row || row->number != sql_integer(rows, FIRST)) {
      row = (RoundRow *)buffer_reserve(loaded, sizeof *row);
      *row = round_read(rows);
      loaded->length += sizeof *row;
    }
    AttemptRow attempt = attempt_read(rows);
    attempt.player = string_copy(attempt.player);
    attempt.name = string_copy(attempt.name);
    attempt.result.details = string_copy(attempt.result.details);
    row->attempts = memory_resize(row->attempts, (row->seat_count + 1) * sizeof attempt);
    row->attempts[row->seat_count++] = attempt;
  }
  return sql_ok(sql);
}

static void load_ranks(Sql *sql, RoundRow *row) {
  ChallengeFlags flags;
  challenges_load_flags(sql, row->challenge, &flags);
  int64_t board = SQL_INTEGER(sql, "SELECT board FROM rounds WHERE number = $1", INT(row->number));
  for (int seat = 0; seat < row->seat_count && !flags.frozen; seat++) {
    Place best = bests_load(sql, board, row->attempts[seat].player).live;
    if (best.key)
      row->attempts[seat].result.rank = ranking_rank(sql, board, BOARD_LIVE, best);
  }
}

static bool load_one(Sql *sql, const char *text, int64_t parameter, RoundRow *row) {
  Buffer loaded = {0};
  load_many(sql, text, parameter, &loaded);
  *row = loaded.length ? *(RoundRow *)loaded.bytes : (RoundRow){0};
  buffer_free(&loaded);
  if (row->number && row->ranked && row->attempts[0].result.outcome[0])
    load_ranks(sql, row);
  if (!sql_ok(sql))
    round_row_free(row);
  return sql_ok(sql);
}

bool rounds_load_latest(Sql *sql, Id session, RoundRow *row) {
  return load_one(sql,
                  SELECT_ROUNDS("number = (SELECT MAX(number) FROM rounds WHERE session = $1)"),
                  session, row);
}

bool rounds_load_by_attempt(Sql *sql, Id attempt, RoundRow *row) {
  return load_one(
      sql,
      SELECT_ROUNDS("number = (SELECT key / " KEYS_PER_ROUND_SQL " FROM attempts WHERE id = $1)"),
      attempt, row);
}

bool rounds_load_running(Sql *sql, int64_t node, Buffer *rows) {
  return load_many(sql, SELECT_ROUNDS("running = 1 AND node = $1"), node, rows);
}

bool rounds_load_heat(Sql *sql, Id heat, Buffer *rows) {
  return load_many(sql, SELECT_ROUNDS("heat = $1 AND heat <> 0"), heat, rows);
}

bool rounds_heat_running(Sql *sql, Id heat, bool *running) {
  *running = SQL_INTEGER(
      sql, "SELECT 1 FROM rounds WHERE heat = $1 AND heat <> 0 AND running = 1 LIMIT 1", INT(heat));
  return sql_ok(sql);
}

bool rounds_secret_running(Sql *sql, int64_t number, bool *running) {
  *running = SQL_INTEGER(sql,
                         "SELECT 1 FROM rounds WHERE running = 1 AND secret = 1"
                         " AND board = (SELECT board FROM rounds WHERE number = $1) LIMIT 1",
                         INT(number));
  return sql_ok(sql);
}

bool rounds_load_rules(Sql *sql, const uint8_t hash[32], Buffer *rules_json) {
  SqlRows *rows = SQL_QUERY(sql, "SELECT json FROM rules WHERE hash = $1", BYTES(hash, 32));
  if (sql_next(rows)) {
    SqlValue json = sql_value(rows, 0);
    buffer_add(rules_json, json.bytes, json.length);
  }
  return sql_ok(sql);
}
