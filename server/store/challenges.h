// What the host has switched for a whole challenge. Functions return false only if SQL failed.
#pragma once

#include "store/store.h"

typedef struct {
  bool paused; // new rounds start held (StartVerdict)
  bool frozen; // its public boards stand still, and results carry no rank
} ChallengeFlags;

bool challenges_load_flags(Sql *sql, const char *challenge, ChallengeFlags *flags);
bool challenges_set_paused(Sql *sql, const char *challenge, bool paused);
bool challenges_set_frozen(Sql *sql, const char *challenge, bool frozen);
