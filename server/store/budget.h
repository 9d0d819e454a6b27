// Guests need no credentials, so what they store is bounded. Near the budget, the journals of their
// rounds are erased, those that matter least first. Results never are. At it, guests cannot start.
#pragma once

#include "store/sql.h"

// How far the erasing has come. Starts as `(Trimming){0}`.
typedef struct {
  int stage;
  int64_t last_round;
} Trimming;

// Looks at the next few rounds. Returns whether to go on at once.
bool budget_trim(Sql *sql, Trimming *trimming);
bool budget_is_half_used(Sql *sql);
