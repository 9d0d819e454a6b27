#include "store/erase.h"

#include "store/bests.h"
#include "store/journals.h"
#include "store/rounds.h"
#include "store/schema.h"
#include "store/settle.h"

// Sets `values` to the first column, so that the rows can change while it is gone through.
static size_t collect(SqlRows *rows, Buffer *values) {
  values->length = 0;
  while (sql_next(rows)) {
    int64_t value = sql_integer(rows, 0);
    buffer_add(values, &value, sizeof value);
  }
  return values->length / sizeof(int64_t);
}

static void erase_attempt(Sql *sql, int64_t key) {
  int64_t round = key / KEYS_PER_ROUND;
  chunks_erase(sql, round);
  SQL_RUN(sql, "DELETE FROM outbox WHERE attempt = (SELECT id FROM attempts WHERE key = $1)",
          INT(key));
  if (SQL_INTEGER(sql, "SELECT seats FROM rounds WHERE number = $1", INT(round)) > 1) {
    SQL_RUN(sql, "UPDATE attempts SET player = '', name = '', details = NULL WHERE key = $1",
            INT(key));
    return;
  }
  SQL_RUN(sql,
          "UPDATE counters SET bytes = bytes - $2 -"
          " (SELECT COALESCE(length(details), 0) FROM attempts WHERE key = $1)",
          INT(key), INT(ATTEMPT_BYTES));
  SQL_RUN(sql, "DELETE FROM attempts WHERE key = $1", INT(key));
  SQL_RUN(sql, "DELETE FROM rounds WHERE number = $1", INT(round));
}

bool erase_player(Sql *sql, const char *player, ErasedPlayer *erased) {
  sql_lock(sql);
  *erased = (ErasedPlayer){
      .playing = SQL_INTEGER(
          sql, "SELECT COUNT(*) FROM attempts WHERE player = $1 AND outcome = ''", TEXT(player))};
  if (erased->playing || !*player)
    return sql_ok(sql);
  Buffer values = {0};
  // Batches mix the journals of many rounds.
  size_t count = collect(SQL_QUERY(sql, "SELECT id FROM nodes"), &values);
  for (size_t i = 0; i < count; i++)
    journals_settle(sql, ((int64_t *)values.bytes)[i]);
  count =
      collect(SQL_QUERY(sql, "SELECT DISTINCT board FROM attempts WHERE player = $1", TEXT(player)),
              &values);
  for (size_t i = 0; i < count; i++)
    bests_remove(sql, ((int64_t *)values.bytes)[i], player);
  count =
      collect(SQL_QUERY(sql, "SELECT key FROM attempts WHERE player = $1", TEXT(player)), &values);
  for (size_t i = 0; i < count; i++)
    erase_attempt(sql, ((int64_t *)values.bytes)[i]);
  buffer_free(&values);
  erased->attempts = (int64_t)count;
  erased->codes = SQL_INTEGER(sql, "SELECT COUNT(*) FROM codes WHERE player = $1", TEXT(player));
  // A code's row stays, so that the code is never given out again.
  SQL_RUN(sql, "UPDATE codes SET player = '', name = 'erased', extra_ns = 0 WHERE player = $1",
          TEXT(player));
  SQL_RUN(sql, "UPDATE audit SET player = '', details = '{}' WHERE player = $1", TEXT(player));
  SQL_RUN(sql, "DELETE FROM hidden_names WHERE player = $1", TEXT(player));
  return sql_ok(sql);
}

bool erase_journals(Sql *sql, int64_t before_ms, JournalSweep *sweep) {
  sql_lock(sql);
  sweep->erased +=
      chunks_sweep(sql,
                   SQL_QUERY(sql, SWEEP("running = 0 AND journal <> 1 AND finished_ms < $3"),
                             INT(sweep->last_round), INT(ROUNDS_IN_A_SWEEP), INT(before_ms)),
                   &sweep->last_round);
  return sql_ok(sql);
}
