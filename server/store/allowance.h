// How much of their allowance a player has used.
#pragma once

#include "store/store.h"

// Counts the player's attempts in the window, running ones too, but not those given back.
bool allowance_used(Sql *sql, const char *challenge, const char *window, const char *player,
                    int64_t *used);
