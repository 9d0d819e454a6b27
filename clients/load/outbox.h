// A session's inputs, kept from when they are sent until the daemon has answered and stored them.
#pragma once

#include <stddef.h>

#include "clients/load/tally.h"
#include "proto/buffer.h"

// `(Outbox){0}` is empty.
typedef struct {
  int64_t sent, answered, stored; // the last `seq` of each kind
  Buffer inputs;
} Outbox;

// Keeps the message of input `sent + 1`.
void outbox_add(Outbox *outbox, int64_t due_ns, const char *message, size_t length);
// Adds to `latencies`, unless NULL, how long each input up to `seq` has waited since it was due.
void outbox_answer(Outbox *outbox, int64_t seq, int64_t now_ns, Spread *latencies);
void outbox_store(Outbox *outbox, int64_t seq);
void outbox_each_after(const Outbox *outbox, int64_t seq,
                       void (*visit)(void *context, const char *message, size_t length),
                       void *context);
void outbox_clear(Outbox *outbox);
