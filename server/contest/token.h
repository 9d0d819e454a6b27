// Rejoin tokens. A token names a session and a seat and is signed, so it needs no storage, works
// after a restart and on any node, and a wrong one is refused without disturbing anybody.
#pragma once

#include "proto/ids.h"
#include "store/secrets.h"

typedef struct {
  char text[16 + 1 + 32 + 1];
} Token;

Token token_make(const Secrets *secrets, Id session, int seat);
bool token_read(const Secrets *secrets, const char *text, Id *session, int *seat);
