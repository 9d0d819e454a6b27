// Work on a database as a whole, for subcommands. Each takes a manual store with no job waiting.
#pragma once

#include "store/store.h"

// Writes a snapshot of a SQLite store to a new file, while its daemon goes on.
bool store_backup(Store *store, const char *path, Failure *failure);
// Rewrites the database without what was deleted. On SQLite, a daemon's writes wait meanwhile.
bool store_compact(Store *store, Failure *failure);
// Copies all of a SQLite store, whose daemon has stopped, into an empty PostgreSQL database.
bool store_move(Store *store, const char *url, int64_t *row_count, Failure *failure);
