#include "store/challenges.h"

#include "store/ranking.h"

bool challenges_load_flags(Sql *sql, const char *challenge, ChallengeFlags *flags) {
  SqlRows *rows =
      SQL_QUERY(sql, "SELECT paused, frozen FROM challenges WHERE name = $1", TEXT(challenge));
  *flags = (ChallengeFlags){0};
  if (sql_next(rows))
    *flags = (ChallengeFlags){sql_integer(rows, 0), sql_integer(rows, 1)};
  return sql_ok(sql);
}

static void lock_row(Sql *sql, const char *challenge) {
  sql_lock(sql);
  SQL_RUN(sql, "INSERT INTO challenges VALUES ($1, 0, 0, 0) ON CONFLICT DO NOTHING",
          TEXT(challenge));
}

bool challenges_set_paused(Sql *sql, const char *challenge, bool paused) {
  lock_row(sql, challenge);
  SQL_RUN(sql, "UPDATE challenges SET paused = $2 WHERE name = $1", TEXT(challenge), INT(paused));
  return sql_ok(sql);
}

bool challenges_set_frozen(Sql *sql, const char *challenge, bool frozen) {
  lock_row(sql, challenge);
  if (frozen) {
    SQL_RUN(sql,
            "UPDATE challenges SET frozen = freezes + 1, freezes = freezes + 1"
            " WHERE name = $1 AND frozen = 0",
            TEXT(challenge));
    return sql_ok(sql);
  }
  SQL_RUN(sql, "UPDATE challenges SET frozen = 0 WHERE name = $1", TEXT(challenge));
  SqlRows *rows = SQL_QUERY(sql, "SELECT id FROM boards WHERE challenge = $1", TEXT(challenge));
  while (sql_next(rows))
    ranking_publish(sql, sql_integer(rows, 0));
  return sql_ok(sql);
}
