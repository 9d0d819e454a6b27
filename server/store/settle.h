// Sorts a node's batches into a chunk for each round, a step at a time. Chunks are written before
// their batches go and may overlap, so it can be broken off after any step.
#pragma once

#include "store/sql.h"

// Starts as `(Settlement){0}`.
typedef struct {
  Buffer batches; // those read, end to end: one block, which goes back to the system afterwards
  Buffer marks;   // one for each piece, sorted by round
  size_t next;    // the first piece that is not yet in a chunk
  int64_t last_batch;
  bool read;
} Settlement;

// Returns whether another step should follow. If a step's transaction fails, start afresh.
bool settlement_step(Settlement *settlement, Sql *sql, int64_t node);
void settlement_free(Settlement *settlement);

// Deletes a round's chunks, and keeps it from getting more.
void chunks_erase(Sql *sql, int64_t round);

// A query for the $2 rounds after round $1, and whether the journal of each should go.
#define SWEEP(condition)                                                                           \
  "SELECT number, " condition " FROM rounds WHERE number > $1 ORDER BY number LIMIT $2"
enum { ROUNDS_IN_A_SWEEP = 200 };

// Erases what a SWEEP chose and returns how many. Sets `last_round`, to 0 if no round follows.
int chunks_sweep(Sql *sql, SqlRows *rows, int64_t *last_round);
