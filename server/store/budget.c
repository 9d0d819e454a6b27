#include "store/budget.h"

#include "store/driver.h"
#include "store/schema.h"
#include "store/settle.h"

enum { TRIM_FROM_PERCENT = 80 };

bool budget_trim(Sql *sql, int64_t *round) {
  if (SQL_INTEGER(sql, "SELECT bytes FROM counters") < sql->budget_bytes / 100 * TRIM_FROM_PERCENT)
    return false;
  sql_lock(sql);
  const char *text = SWEEP("guests = 1 AND running = 0 AND journal <> 1 AND NOT EXISTS (SELECT 1"
                           " FROM attempts WHERE key >= number * " KEYS_PER_ROUND_SQL
                           " AND key < (number + 1) * " KEYS_PER_ROUND_SQL " AND shown <> 0)");
  chunks_sweep(sql, SQL_QUERY(sql, text, INT(*round), INT(ROUNDS_IN_A_SWEEP)), round);
  return *round != 0;
}
