#include "store/allowance.h"

#include "store/attempt_columns.h"
#include "store/sql.h"

bool allowance_used(Sql *sql, const char *challenge, const char *window, const char *player,
                    int64_t *used) {
  *used = SQL_INTEGER(sql, COUNT_USED_ATTEMPTS, TEXT(challenge), TEXT(window), TEXT(player));
  return sql_ok(sql);
}
