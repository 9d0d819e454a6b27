// Guests need no credentials, so what they store is bounded. Near the budget, the journals of
// guests' rounds that are on no board are erased, oldest first. At it, guests cannot start.
#pragma once

#include "store/sql.h"

// About what an attempt takes with its round and indexes, but without its journal and details.
enum { ATTEMPT_BYTES = 512 };

// Looks at a few rounds after `*round`, and moves that on. Returns whether to go on at once.
bool budget_trim(Sql *sql, int64_t *round);
