#include "store/budget.h"

#include "store/driver.h"
#include "store/schema.h"
#include "store/settle.h"

enum { TRIM_FROM_PERCENT = 80, ROUNDS_IN_A_STEP = 200 };

bool budget_trim(Sql *sql, int64_t *round) {
  if (SQL_INTEGER(sql, "SELECT bytes FROM counters") < sql->budget_bytes / 100 * TRIM_FROM_PERCENT)
    return false;
  sql_lock(sql);
  SqlRows *rows =
      SQL_QUERY(sql,
                "SELECT number, guests = 1 AND running = 0 AND journal = 0 AND NOT EXISTS (SELECT 1"
                " FROM attempts WHERE key >= number * " KEYS_PER_ROUND_SQL
                " AND key < (number + 1) * " KEYS_PER_ROUND_SQL " AND shown <> 0)"
                " FROM rounds WHERE number > $1 ORDER BY number LIMIT $2",
                INT(*round), INT(ROUNDS_IN_A_STEP));
  int64_t spare[ROUNDS_IN_A_STEP];
  int seen = 0, spare_count = 0;
  for (; sql_next(rows); seen++) {
    *round = sql_integer(rows, 0);
    if (sql_integer(rows, 1))
      spare[spare_count++] = *round;
  }
  for (int i = 0; i < spare_count; i++)
    chunks_erase(sql, spare[i]);
  if (seen < ROUNDS_IN_A_STEP)
    *round = 0;
  return *round != 0;
}
