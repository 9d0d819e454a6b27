#include "store/allowance.h"

#include "store/ranking.h"
#include "store/sql.h"

bool allowance_used(Sql *sql, const char *challenge, const char *window, const char *player,
                    int64_t *used) {
  *used = SQL_INTEGER(sql,
                      "SELECT COUNT(*) FROM attempts WHERE player = $3"
                      " AND board = " BOARD_OF_WINDOW " AND outcome <> 'void'",
                      TEXT(challenge), TEXT(window), TEXT(player));
  return sql_ok(sql);
}
