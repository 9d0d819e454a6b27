// Who a `join` is from: a guest with a name, the holder of a code, or the bearer of a ticket.
#pragma once

#include "contest/contest.h"
#include "proto/messages.h"

// Player ids of different kinds never meet. A ticket's id stands as the host's site gave it, unless
// it starts with one of these: then it gets TICKET_PLAYER_PREFIX.
#define GUEST_PLAYER_PREFIX "guest:"
#define CODE_PLAYER_PREFIX "code:"
#define TICKET_PLAYER_PREFIX "ticket:"
// With a number after it: the holder of a code that came from no class list.
#define NUMBERED_PLAYER_PREFIX CODE_PLAYER_PREFIX "#"

typedef struct Entry Entry;

typedef struct {
  char id[LIMIT_PLAYER_ID_BYTES + 1];
  char name[LIMIT_NAME_BYTES + 1];
  int64_t extra_ns;
} Player;

// `player` is NULL if the join was refused.
typedef void EntryDone(void *context, const Player *player, const Failure *refusal);

// Holds what the halls share, such as the count of wrong codes.
Entry *entry_new(void);
void entry_free(Entry *entry);
// Calls `done` once on the hall's thread, perhaps before returning. Keeps no argument but
// `context`.
void entry_admit(Hall *hall, const Challenge *challenge, const Message *join, const char *address,
                 EntryDone *done, void *context);
