// Webhooks that are still to be delivered. A message is queued in the transaction that makes its
// event true. Times are by the database's clock. Functions return false only if SQL failed.
#pragma once

#include "proto/buffer.h"
#include "proto/ids.h"
#include "store/store.h"

typedef enum { OUTBOX_FINISHED = 1, OUTBOX_VOIDED = 2 } OutboxEvent;

// The attempt and the event together are the message's stable id.
typedef struct {
  Id attempt;
  OutboxEvent event;
  int64_t tries; // counting this one
  int64_t queued_ms;
} OutboxMessage;

bool outbox_queue(Sql *sql, Id attempt, OutboxEvent event);
// Sets `messages` to at most `limit` of a challenge's OutboxMessage values that are due, longest
// due first. No node is given them again for `hold_ms`.
bool outbox_claim(Sql *sql, const char *challenge, int limit, int64_t hold_ms, Buffer *messages);
// Does nothing if the message has been claimed again since.
bool outbox_retry(Sql *sql, const OutboxMessage *message, int64_t delay_ms);
bool outbox_done(Sql *sql, const OutboxMessage *message);
// Sets `challenges` to the names of those with a message due, each ending in a NUL. Only reads.
bool outbox_due_challenges(Sql *sql, Buffer *challenges);
