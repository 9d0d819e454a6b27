#include "store/codes.h"

#include <sodium.h>

#include "store/sql.h"

enum { CODES_IN_A_SWEEP = 500 };

typedef struct {
  uint8_t bytes[crypto_hash_sha256_BYTES];
} CodeHash;

static CodeHash hash_code(const char *challenge, const char *code) {
  crypto_hash_sha256_state state;
  crypto_hash_sha256_init(&state);
  crypto_hash_sha256_update(&state, (const uint8_t *)challenge, strlen(challenge) + 1);
  crypto_hash_sha256_update(&state, (const uint8_t *)code, strlen(code));
  CodeHash hash;
  crypto_hash_sha256_final(&state, hash.bytes);
  return hash;
}

bool codes_add(Sql *sql, const char *challenge, const char *code, const CodeHolder *holder) {
  CodeHash hash = hash_code(challenge, code);
  SQL_RUN(sql,
          "INSERT INTO codes VALUES ($1, $2, $3, $4, $5, 0, now_ms()) ON CONFLICT (challenge, hash)"
          " DO UPDATE SET player = $3, name = $4, extra_ns = $5, cancelled = 0",
          TEXT(challenge), BYTES(hash.bytes, sizeof hash.bytes), TEXT(holder->player),
          TEXT(holder->name), INT(holder->extra_ns));
  return sql_ok(sql);
}

bool codes_find_name(Sql *sql, const char *challenge, const char *player,
                     char name[LIMIT_NAME_BYTES + 1]) {
  // With the challenge as a condition, SQLite would go through all of its codes.
  SqlRows *rows =
      SQL_QUERY(sql, "SELECT challenge, name FROM codes WHERE player = $1", TEXT(player));
  *name = '\0';
  while (sql_next(rows)) {
    if (strcmp(sql_text(rows, 0), challenge) == 0)
      sql_copy_text(rows, 1, name, LIMIT_NAME_BYTES + 1);
  }
  return sql_ok(sql);
}

// The challenge is compared here for the same reason.
bool codes_still_admit(Sql *sql, const char *challenge, const char *player, Id session) {
  SqlRows *rows =
      SQL_QUERY(sql,
                "SELECT challenge FROM codes WHERE player = $1 AND cancelled = 0 AND issued_ms <="
                " (SELECT started_ms FROM rounds WHERE session = $2 ORDER BY number LIMIT 1)",
                TEXT(player), INT(session));
  bool admits = false;
  while (sql_next(rows))
    admits |= strcmp(sql_text(rows, 0), challenge) == 0;
  return admits;
}

#define SELECT_HOLDERS "SELECT player, name, extra_ns, cancelled, hash FROM codes"

static void read_holder(SqlRows *rows, CodeHolder *holder) {
  sql_copy_text(rows, 0, holder->player, sizeof holder->player);
  sql_copy_text(rows, 1, holder->name, sizeof holder->name);
  holder->extra_ns = sql_integer(rows, 2);
  holder->cancelled = sql_integer(rows, 3);
}

bool codes_find(Sql *sql, const char *challenge, const char *code, CodeHolder *holder) {
  CodeHash hash = hash_code(challenge, code);
  SqlRows *rows = SQL_QUERY(sql, SELECT_HOLDERS " WHERE challenge = $1 AND hash = $2",
                            TEXT(challenge), BYTES(hash.bytes, sizeof hash.bytes));
  *holder = (CodeHolder){0};
  if (sql_next(rows))
    read_holder(rows, holder);
  return sql_ok(sql);
}

bool codes_cancel(Sql *sql, const char *challenge, CodeSweep *sweep, CodeTest has_left,
                  void *context) {
  CodeHash after, picked[CODES_IN_A_SWEEP];
  memcpy(after.bytes, sweep->last_hash, sizeof after.bytes);
  SqlRows *rows =
      SQL_QUERY(sql, SELECT_HOLDERS " WHERE challenge = $1 AND hash > $2 ORDER BY hash LIMIT $3",
                TEXT(challenge), BYTES(after.bytes, sizeof after.bytes), INT(CODES_IN_A_SWEEP));
  size_t seen = 0, count = 0;
  for (CodeHolder holder; sql_next(rows); seen++) {
    read_holder(rows, &holder);
    sql_copy_bytes(rows, 4, sweep->last_hash, sizeof sweep->last_hash);
    if (*holder.player && *holder.name && !holder.cancelled && has_left(context, &holder))
      memcpy(picked[count++].bytes, sweep->last_hash, sizeof sweep->last_hash);
  }
  sweep->done = seen < CODES_IN_A_SWEEP;
  for (size_t i = 0; i < count; i++)
    SQL_RUN(sql, "UPDATE codes SET cancelled = 1 WHERE challenge = $1 AND hash = $2",
            TEXT(challenge), BYTES(picked[i].bytes, sizeof picked[i].bytes));
  return sql_ok(sql);
}
