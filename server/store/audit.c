#include "store/audit.h"

#include "store/sql.h"

bool audit_add(Sql *sql, const AuditEntry *entry) {
  sql_lock(sql);
  SQL_RUN(sql,
          "INSERT INTO audit VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM audit), $1,"
          " now_ms(), $2, $3, $4, $5, $6) ON CONFLICT (id) DO NOTHING",
          INT(entry->id), TEXT(entry->actor), TEXT(entry->action), TEXT(entry->challenge),
          TEXT(entry->player), TEXT(entry->details));
  return sql_ok(sql);
}

bool audit_list(Sql *sql, int64_t before, int limit,
                void (*visit)(void *context, const AuditEntry *entry), void *context) {
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT id, number, at_ms, actor, action, challenge, player, details"
                            " FROM audit WHERE number < $1 ORDER BY number DESC LIMIT $2",
                            INT(before ? before : INT64_MAX), INT(limit));
  while (sql_next(rows)) {
    visit(context, &(AuditEntry){sql_integer(rows, 0), sql_integer(rows, 1), sql_integer(rows, 2),
                                 sql_text(rows, 3), sql_text(rows, 4), sql_text(rows, 5),
                                 sql_text(rows, 6), sql_text(rows, 7)});
  }
  return sql_ok(sql);
}
