// Journals. A worker writes the new bytes of all its rounds as one batch, which is one row; the
// store sorts batches into per-round chunks later. Functions return false only if SQL failed.
#pragma once

#include "proto/buffer.h"
#include "store/store.h"

// Adds the bytes at `offset` of a round's journal to a batch. Does no I/O.
void journal_batch_add(Buffer *batch, int64_t round_number, size_t offset, const char *bytes,
                       size_t length);
// Writing the same bytes twice does no harm.
bool journals_write(Sql *sql, const Buffer *batch);
// Sorts a node's batches into chunks now, which makes loading many of its journals fast. The store
// does this for its own node every few seconds, and nodes_claim_dead for the node it claims.
bool journals_settle(Sql *sql, int64_t node);
// Appends the round's whole journal, settled or not, to `journal`. If a piece is missing or fails
// its checksum, or the journal was erased, `whole` is false.
bool journals_load(Sql *sql, int64_t round_number, Buffer *journal, bool *whole);
