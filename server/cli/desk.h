// What `tickd ticket` and `tickd codes` share: both hand out ways into one challenge.
#pragma once

#include "cli/commands.h"
#include "contest/config.h"
#include "store/secrets.h"

// The challenge that the flags name, and the daemon's state.
typedef struct {
  const char *challenge, *state_dir;
  Config *config; // NULL without --config
  Store *store;
  Secrets secrets;
} Desk;

// Call desk_close whether or not it worked.
bool desk_open(Desk *desk, const Arguments *arguments, EntryKind entry, Failure *failure);
void desk_close(Desk *desk);
// A personal link up to its "#". Browsers send nothing after that, so it stays out of proxies'
// logs. The caller frees it.
char *desk_link(const Desk *desk, const Arguments *arguments);
// Fails unless all of it reached the standard output.
bool desk_print(Buffer *text, Failure *failure);
