// The tables, and the steps from each stored format to the next.
#pragma once

#include "store/sql.h"

// An attempt's key is its round's number times this, plus its seat.
#define KEYS_PER_ROUND 256
#define KEYS_PER_ROUND_SQL "256"

// rounds.journal
enum { JOURNAL_KEPT = 0, JOURNAL_ERASED = 1, JOURNAL_DAMAGED = 2 };

// Every table's name, and then NULL.
extern const char *const schema_tables[];

// Checks a database, and brings it to the current format. One that is refused is not changed.
bool schema_prepare(Sql *sql, Failure *failure);
