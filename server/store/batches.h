// A batch is pieces of journals, one after another: the round's number, the offset and the length,
// each in LEB128, and then the bytes. It is stored as one row, with a checksum.
#pragma once

#include "store/sql.h"

// A batch's id is its node's id, and then this many bits that count the node's batches.
enum { BATCH_COUNT_BITS = 40 };

typedef struct {
  int64_t round;
  size_t offset, length;
  const char *bytes;
} Piece;

// Takes the first piece off `batch`. Returns false at its end.
bool batch_next(SqlValue *batch, Piece *piece);

static inline int64_t batch_first_id(int64_t node) {
  return node << BATCH_COUNT_BITS;
}

// The id that this node's next batch gets.
int64_t batch_next_id(const Sql *sql);
int64_t journal_checksum(const char *bytes, size_t length);
// Appends what is new in a piece to bytes that begin at `start`. Returns false at a gap.
bool piece_append(const Piece *piece, size_t start, Buffer *bytes);
