// Personal entry codes. Only their hashes are stored, so pass each code in one canonical spelling.
// Functions return false only if SQL failed.
#pragma once

#include "proto/limits.h"
#include "store/store.h"

typedef struct {
  char player[LIMIT_PLAYER_ID_BYTES + 1]; // empty if there is no such code
  char name[LIMIT_NAME_BYTES + 1];        // may be empty
  int64_t extra_ns;
} CodeHolder;

// Adds a code, or changes whose it is. A player may have several.
bool codes_add(Sql *sql, const char *challenge, const char *code, const CodeHolder *holder);
// Sets `name` to the one that the player's code has, or to "" if they have no code.
bool codes_find_name(Sql *sql, const char *challenge, const char *player,
                     char name[LIMIT_NAME_BYTES + 1]);
bool codes_find(Sql *sql, const char *challenge, const char *code, CodeHolder *holder);
