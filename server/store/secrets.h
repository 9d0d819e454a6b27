// The daemon's secrets, generated on first start and kept in the database. Those that a host needs
// are also files of mode 0600 in the state folder.
#pragma once

#include "store/store.h"

typedef struct {
  char admin_token[128];    // STATE/admin-token
  char ticket_secret[128];  // STATE/ticket-secret; the HS256 key is this text
  char webhook_secret[128]; // STATE/webhook-secret; "whsec_" and base64
  uint8_t token_key[32];    // signs rejoin tokens
  uint8_t seed_key[32];     // derives shared seeds
  uint8_t signing_public_key[32], signing_secret_key[64];
} Secrets;

bool secrets_load(Store *store, Secrets *secrets, Failure *failure);
// Takes as long wherever a wrong token differs.
bool secrets_is_admin_token(const Secrets *secrets, const char *given);
