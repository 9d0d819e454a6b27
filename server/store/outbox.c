#include "store/outbox.h"

#include "proto/limits.h"
#include "store/sql.h"

bool outbox_queue(Sql *sql, Id attempt, OutboxEvent event) {
  SQL_RUN(sql,
          "INSERT INTO outbox SELECT id, $2, challenge, 0, now_ms(), now_ms() FROM attempts"
          " WHERE id = $1 ON CONFLICT DO NOTHING",
          INT(attempt), INT(event));
  return sql_ok(sql);
}

bool outbox_claim(Sql *sql, const char *challenge, int limit, int64_t hold_ms, Buffer *messages) {
  sql_lock(sql);
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT attempt, event, tries + 1, queued_ms FROM outbox"
                            " WHERE challenge = $1 AND due_ms <= now_ms() ORDER BY due_ms LIMIT $2",
                            TEXT(challenge), INT(limit));
  messages->length = 0;
  while (sql_next(rows)) {
    OutboxMessage message = {sql_integer(rows, 0), (OutboxEvent)sql_integer(rows, 1),
                             sql_integer(rows, 2), sql_integer(rows, 3)};
    buffer_add(messages, &message, sizeof message);
  }
  const OutboxMessage *claimed = (const OutboxMessage *)messages->bytes;
  for (size_t i = 0; i < messages->length / sizeof *claimed; i++)
    SQL_RUN(sql,
            "UPDATE outbox SET tries = tries + 1, due_ms = now_ms() + $3"
            " WHERE attempt = $1 AND event = $2",
            INT(claimed[i].attempt), INT(claimed[i].event), INT(hold_ms));
  return sql_ok(sql);
}

bool outbox_retry(Sql *sql, const OutboxMessage *message, int64_t delay_ms) {
  sql_lock(sql);
  SQL_RUN(
      sql,
      "UPDATE outbox SET due_ms = now_ms() + $4 WHERE attempt = $1 AND event = $2 AND tries = $3",
      INT(message->attempt), INT(message->event), INT(message->tries), INT(delay_ms));
  return sql_ok(sql);
}

bool outbox_done(Sql *sql, const OutboxMessage *message) {
  sql_lock(sql);
  SQL_RUN(sql, "DELETE FROM outbox WHERE attempt = $1 AND event = $2", INT(message->attempt),
          INT(message->event));
  return sql_ok(sql);
}

bool outbox_due_challenges(Sql *sql, Buffer *challenges) {
  challenges->length = 0;
  // One look at each challenge's first message, however long its backlog.
  for (char name[LIMIT_CHALLENGE_NAME_BYTES + 1] = "";;) {
    SqlRows *rows =
        SQL_QUERY(sql,
                  "SELECT challenge, due_ms <= now_ms() FROM outbox WHERE challenge > $1"
                  " ORDER BY challenge, due_ms LIMIT 1",
                  TEXT(name));
    if (!sql_next(rows))
      return sql_ok(sql);
    sql_copy_text(rows, 0, name, sizeof name);
    if (sql_integer(rows, 1))
      buffer_add(challenges, name, strlen(name) + 1);
  }
}
