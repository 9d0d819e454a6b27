#include "store/schema.h"

#include <inttypes.h>

#include "proto/memory.h"
#include "store/driver.h"

const char *const schema_tables[] = {"counters",   "secrets", "nodes",  "node_names",   "relay",
                                     "challenges", "boards",  "rules",  "rounds",       "attempts",
                                     "blocks",     "batches", "chunks", "hidden_names", "codes",
                                     "audit",      "outbox",  NULL};

// Only texts are ever NULL.
static const char *const format_1[] = {
    // One row: the last numbers given out, and about how much is stored.
    "CREATE TABLE counters (round INTEGER, node INTEGER, bytes INTEGER)",
    "INSERT INTO counters VALUES (0, 0, 0)",
    "CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",

    "CREATE TABLE nodes (id INTEGER PRIMARY KEY, name TEXT, lease_ms INTEGER,"
    " claimed_by INTEGER, alive_ns INTEGER, alive_ms INTEGER)",
    "CREATE TABLE node_names (name TEXT PRIMARY KEY, node INTEGER) WITHOUT ROWID",
    "CREATE TABLE relay (command INTEGER, receiver INTEGER, sender INTEGER, sent_ms INTEGER,"
    " body TEXT, answer TEXT, PRIMARY KEY (command, receiver))",

    // `freezes` counts the times that it was frozen, and `frozen` is that count or 0.
    "CREATE TABLE challenges (name TEXT PRIMARY KEY, paused INTEGER, frozen INTEGER,"
    " freezes INTEGER) WITHOUT ROWID",
    "CREATE TABLE boards (id INTEGER PRIMARY KEY, challenge TEXT, window_id TEXT,"
    " UNIQUE (challenge, window_id))",
    "CREATE TABLE rules (hash BLOB PRIMARY KEY, json BLOB)",

    // The round's unsettled journal is in its node's batches, from `first_batch` on.
    "CREATE TABLE rounds (number INTEGER PRIMARY KEY, session INTEGER, heat INTEGER,"
    " ordinal INTEGER, board INTEGER, rules_hash BLOB, seed BLOB, ranked INTEGER, secret INTEGER,"
    " guests INTEGER, webhook INTEGER, seats INTEGER, origin_ns INTEGER, started_ms INTEGER,"
    " finished_ms INTEGER, running INTEGER, node INTEGER, first_batch INTEGER, journal INTEGER)",
    "CREATE INDEX rounds_by_session ON rounds (session, number)",
    "CREATE INDEX rounds_by_heat ON rounds (heat, number) WHERE heat <> 0",
    "CREATE INDEX rounds_running ON rounds (node, number) WHERE running = 1",

    // `shown` has a bit for each BoardView that lists the attempt. `during_freeze` is the
    // challenge's `frozen` when it finished. ranking.h explains the place.
    "CREATE TABLE attempts (key INTEGER PRIMARY KEY, id INTEGER UNIQUE, challenge TEXT,"
    " board INTEGER, player TEXT, name TEXT, first_seq INTEGER, extra_ns INTEGER, outcome TEXT,"
    " score INTEGER DEFAULT 0, simulation_ns INTEGER DEFAULT 0, active_ns INTEGER DEFAULT 0,"
    " wall_ns INTEGER DEFAULT 0, dropped_ns INTEGER DEFAULT 0, outage_ns INTEGER DEFAULT 0,"
    " deadline_remaining_ns INTEGER DEFAULT 0, raw_ns INTEGER DEFAULT 0,"
    " lag_credit_ns INTEGER DEFAULT 0, ranking_ns INTEGER DEFAULT 0,"
    " place_score INTEGER DEFAULT 0, place_key INTEGER DEFAULT 0, shown INTEGER DEFAULT 0,"
    " during_freeze INTEGER DEFAULT 0, details TEXT)",
    "CREATE INDEX attempts_by_player ON attempts (player, board, shown)",
    // `board <> 0` always holds. It keeps the planner off these two unless a query says it too.
    "CREATE INDEX attempts_by_challenge ON attempts (challenge, key) WHERE board <> 0",
    "CREATE INDEX attempts_by_board ON attempts (board, key) WHERE board <> 0",
    "CREATE INDEX attempts_running ON attempts (player, challenge) WHERE outcome = ''",
    "CREATE INDEX attempts_ranked ON attempts (board, place_score, ranking_ns, place_key, shown)"
    " WHERE shown > 0",
    "CREATE INDEX attempts_unpublished ON attempts (board, shown) WHERE shown IN (1, 2)",
    "CREATE TABLE blocks (board INTEGER, level INTEGER, place_score INTEGER, ranking_ns INTEGER,"
    " place_key INTEGER, live INTEGER, published INTEGER,"
    " PRIMARY KEY (board, level, place_score, ranking_ns, place_key)) WITHOUT ROWID",

    "CREATE TABLE batches (id INTEGER PRIMARY KEY, checksum INTEGER, pieces BLOB)",
    "CREATE TABLE chunks (round INTEGER, start INTEGER, checksum INTEGER, bytes BLOB,"
    " UNIQUE (round, start))",

    "CREATE TABLE hidden_names (player TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE codes (challenge TEXT, hash BLOB, player TEXT, name TEXT, extra_ns INTEGER,"
    " PRIMARY KEY (challenge, hash)) WITHOUT ROWID",
    "CREATE INDEX codes_by_player ON codes (player, challenge)",
    "CREATE TABLE audit (number INTEGER PRIMARY KEY, id INTEGER UNIQUE, at_ms INTEGER, actor TEXT,"
    " action TEXT, challenge TEXT, player TEXT, details TEXT)",
    "CREATE TABLE outbox (attempt INTEGER, event INTEGER, challenge TEXT,"
    " tries INTEGER, queued_ms INTEGER,"
    " due_ms INTEGER, PRIMARY KEY (attempt, event)) WITHOUT ROWID",
    "CREATE INDEX outbox_by_due ON outbox (challenge, due_ms)",
    NULL,
};

static const char *const format_2[] = {
    "ALTER TABLE attempts ADD COLUMN game_failure INTEGER DEFAULT 0", // a GameFailure
    NULL,
};

static const char *const format_3[] = {
    "ALTER TABLE codes ADD COLUMN cancelled INTEGER DEFAULT 0",
    NULL,
};

static const char *const format_4[] = {
    "ALTER TABLE codes ADD COLUMN issued_ms INTEGER DEFAULT 0",
    NULL,
};

// A released step never changes. A new format is a new step.
static const char *const *const migrations[] = {format_1, format_2, format_3, format_4};
enum { CURRENT_FORMAT = COUNT_OF(migrations) };

static int64_t read_format(Sql *sql) {
  int64_t format = sql->driver->read_format(sql);
  if (format > CURRENT_FORMAT || format < 0)
    sql_fail(sql, FAULT_JOB,
             "the database is from a newer tickd: it has format %" PRId64 ", and this one reads %d",
             format, CURRENT_FORMAT);
  return format;
}

static bool migrate(Sql *sql, Failure *failure) {
  sql_begin(sql, SQL_WRITE_DURABLY);
  sql_lock(sql);
  // Another program may have got there first.
  for (int64_t format = read_format(sql); sql_ok(sql) && format < CURRENT_FORMAT; format++) {
    for (const char *const *step = migrations[format]; *step; step++)
      sql_script(sql, *step);
    sql->driver->write_format(sql, format + 1);
  }
  return !sql_end(sql, failure);
}

bool schema_prepare(Sql *sql, Failure *failure) {
  sql_begin(sql, SQL_READ);
  int64_t format = read_format(sql);
  if (sql_end(sql, failure))
    return false;
  if (sql->driver->accept)
    sql->driver->accept(sql);
  return !sql_end(sql, failure) && (format == CURRENT_FORMAT || migrate(sql, failure));
}
