// Rejoin tokens. A token names a session and a seat and is signed, so it needs no storage, works
// after a restart and on any node, and a wrong one is refused without disturbing anybody.
#pragma once

#include "proto/ids.h"
#include "store/secrets.h"

typedef struct {
  char text[16 + 2 + 32 + 1];
} Token;

// What a token stands for.
typedef struct {
  Id session;
  int seat;
  bool plain; // so that a rejoin keeps the mode
} Claim;

Token token_make(const Secrets *secrets, Claim claim);
bool token_read(const Secrets *secrets, const char *text, Claim *claim);
