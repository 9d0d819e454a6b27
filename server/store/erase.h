// Erasing what is stored. Functions return false only if SQL failed.
#pragma once

#include "store/store.h"

typedef struct {
  int64_t attempts, codes;
  bool playing; // the player has a running attempt, so nothing was erased
} ErasedPlayer;

// Removes a player's attempts, journals, codes and mentions in the audit log. In a round that they
// shared, their seat stays without a name. Follow it with store_compact (files.h).
bool erase_player(Sql *sql, const char *player, ErasedPlayer *erased);

typedef struct {
  int64_t last_round; // looked at; 0 to begin with, and again at the end
  int64_t erased;
} JournalSweep;

// Erases the journals of rounds that finished before an instant, among the next few hundred.
bool erase_journals(Sql *sql, int64_t before_ms, JournalSweep *sweep);
