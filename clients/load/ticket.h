// Tickets, signed as a host's own site would sign them.
#pragma once

#include "proto/buffer.h"

// Appends an HS256 JWT that is good for a day.
void ticket_append(Buffer *out, const char *secret, const char *challenge, const char *player);
