#include "store/budget.h"

#include "proto/memory.h"
#include "store/driver.h"
#include "store/schema.h"
#include "store/settle.h"

// Each stage goes through all rounds, oldest first, while its part of the budget is used. Large
// journals go before usual ones, so padding pushes out its own.
static const struct {
  int from_percent;
  int64_t on_board_over_bytes; // a journal that is on a board goes only if it is larger
} stages[] = {{80, INT64_MAX}, {90, 1 << 20}, {90, 64 << 10}, {90, 0}};

static bool is_used(Sql *sql, int percent) {
  return SQL_INTEGER(sql, "SELECT bytes FROM counters") >= sql->budget_bytes / 100 * percent;
}

bool budget_is_half_used(Sql *sql) {
  return is_used(sql, 50);
}

bool budget_trim(Sql *sql, Trimming *trimming) {
  if (!is_used(sql, stages[trimming->stage].from_percent)) {
    if (trimming->stage)
      *trimming = (Trimming){0};
    return false;
  }
  sql_lock(sql);
  const char *text =
      SWEEP("guests = 1 AND running = 0 AND journal <> 1 AND (NOT EXISTS (SELECT 1"
            " FROM attempts WHERE key >= number * " KEYS_PER_ROUND_SQL
            " AND key < (number + 1) * " KEYS_PER_ROUND_SQL " AND shown <> 0) OR"
            " (SELECT COALESCE(SUM(length(bytes)), 0) FROM chunks WHERE round = number) > $3)");
  chunks_sweep(sql,
               SQL_QUERY(sql, text, INT(trimming->last_round), INT(ROUNDS_IN_A_SWEEP),
                         INT(stages[trimming->stage].on_board_over_bytes)),
               &trimming->last_round);
  if (!trimming->last_round)
    trimming->stage = (trimming->stage + 1) % (int)COUNT_OF(stages);
  return trimming->last_round || trimming->stage;
}
