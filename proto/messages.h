// The wire's messages. messages.c declares each one's fields and ranges; reading, checking and
// writing all follow from that table. docs/protocol.md says what they mean.
#pragma once

#include "proto/ids.h"
#include "proto/json.h"
#include "proto/units.h"

typedef enum { FROM_CLIENT, FROM_DAEMON } Sender;

typedef enum {
  MESSAGE_JOIN,
  MESSAGE_REJOIN,
  MESSAGE_WATCH,
  MESSAGE_INPUT,
  MESSAGE_PAUSE,
  MESSAGE_RESUME,
  MESSAGE_RESTART,
  MESSAGE_SCALE,
  MESSAGE_PING,
  MESSAGE_JOINED, // the first from the daemon
  MESSAGE_STATE,
  MESSAGE_CLOCK,
  MESSAGE_RESULT,
  MESSAGE_ERROR,
  MESSAGE_LOBBY,
  MESSAGE_STANDINGS,
  MESSAGE_WATCHING,
  MESSAGE_TYPE_COUNT
} MessageType;

// A field of any JSON type. Reading gives `tree`; writing takes `text` if set, else `tree`.
typedef struct {
  const cJSON *tree;
  const char *text;
  size_t length;
} JsonField;

// One message of any type. An optional field that is absent is 0, false or NULL.
typedef struct {
  MessageType type;
  cJSON *parsed; // owns the strings and trees of a message that was read
  const char *challenge, *name, *ticket, *code, *guest, *lobby, *token, *key;
  const char *game, *seed_hash, *deadline, *outcome, *message, *node;
  Id session, heat, attempt;
  int64_t seq, stored, round, seat, seats, rank, score, players, capacity;
  int64_t simulation_ns, active_ns, wall_ns, unscaled_ns, dropped_ns, outage_ns;
  int64_t deadline_remaining_ns, pause_remaining_ns, closes_in_ns, starts_in_ns;
  int64_t ranking_ns, raw_ns, lag_credit_ns, retry_after_ns, delay_ns;
  int64_t predicted_ns, missed_by_ns;
  double value, scale;
  bool plain, full, paused, ended, ranked, final;
  JsonField data, id, view, holders, names, entries, you;
} Message;

const char *message_type_name(MessageType type);
// On success the caller calls message_free. Unknown fields are ignored.
bool message_read(Message *message, Sender sender, const char *text, size_t length,
                  Failure *failure);
void message_free(Message *message);
// Appends the message as JSON.
void message_write(Buffer *out, const Message *message);
