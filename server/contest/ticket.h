// Tickets: JSON Web Tokens, signed with HS256, by which a host's own site vouches for a player.
#pragma once

#include "proto/buffer.h"
#include "proto/errors.h"
#include "proto/limits.h"
#include "proto/units.h"

enum { TICKET_PLAYER_BYTES = 240 };
#define LONGEST_EXTRA_NS (86400 * SECOND_NS)

typedef struct {
  char player[TICKET_PLAYER_BYTES + 1];
  char name[LIMIT_NAME_BYTES + 1]; // "" if the ticket gives none
  int64_t expires_ms;
  int64_t extra_ns;
} Ticket;

// Appends the token.
void ticket_sign(Buffer *out, const Ticket *ticket, const char *challenge, const char *secret);
// Fails with a sentence for the player unless `token` lets them into `challenge` now.
bool ticket_verify(const char *token, const char *challenge, const char *secret,
                   int64_t calendar_ms, Ticket *ticket, Failure *failure);
