#include "store/relay.h"

#include "store/driver.h"

bool relay_send(Sql *sql, Id command, const char *body) {
  SQL_RUN(sql,
          "INSERT INTO relay (command, receiver, sender, sent_ms, body)"
          " SELECT $1, id, $2, now_ms(), $3 FROM nodes WHERE id <> $2 AND lease_ms >= now_ms()"
          " ON CONFLICT DO NOTHING",
          INT(command), INT(sql->node), TEXT(body));
  return sql_ok(sql);
}

bool relay_receive(Sql *sql, void (*visit)(void *context, Id command, const char *body),
                   void *context) {
  SqlRows *rows = SQL_QUERY(
      sql,
      "SELECT command, body FROM relay WHERE receiver = $1 AND answer IS NULL ORDER BY sent_ms",
      INT(sql->node));
  while (sql_next(rows))
    visit(context, sql_integer(rows, 0), sql_text(rows, 1));
  return sql_ok(sql);
}

bool relay_answer(Sql *sql, Id command, const char *answer) {
  sql_lock(sql);
  SQL_RUN(sql, "UPDATE relay SET answer = $3 WHERE command = $1 AND receiver = $2", INT(command),
          INT(sql->node), TEXT(answer));
  return sql_ok(sql);
}

bool relay_collect(Sql *sql, Id command, Buffer *answers, int64_t *awaited) {
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT answer, lease_ms >= now_ms() FROM relay LEFT JOIN nodes"
                            " ON id = receiver WHERE command = $1 ORDER BY receiver",
                            INT(command));
  answers->length = 0;
  *awaited = 0;
  while (sql_next(rows)) {
    SqlValue answer = sql_value(rows, 0);
    if (answer.bytes)
      buffer_add(answers, answer.bytes, answer.length + 1);
    else
      *awaited += sql_integer(rows, 1);
  }
  return sql_ok(sql);
}

bool relay_forget(Sql *sql, Id command) {
  sql_lock(sql);
  SQL_RUN(sql, "DELETE FROM relay WHERE command = $1", INT(command));
  return sql_ok(sql);
}
