// Personal entry codes. Only their hashes are stored, so pass each code in one canonical spelling.
// Functions return false only if SQL failed.
#pragma once

#include "proto/ids.h"
#include "proto/limits.h"
#include "store/store.h"

typedef struct {
  char player[LIMIT_PLAYER_ID_BYTES + 1]; // empty if there is no such code
  char name[LIMIT_NAME_BYTES + 1];        // may be empty
  int64_t extra_ns;
  bool cancelled; // it lets nobody in, but is still theirs if it is added again
} CodeHolder;

// A place among a challenge's codes. Zero is the start.
typedef struct {
  uint8_t last_hash[32];
  bool done;
} CodeSweep;
typedef bool (*CodeTest)(void *context, const CodeHolder *holder);

// Adds a code, or changes whose it is. A player may have several.
bool codes_add(Sql *sql, const char *challenge, const char *code, const CodeHolder *holder);
// Sets `name` to the one that the player's code has, or to "" if they have no code.
bool codes_find_name(Sql *sql, const char *challenge, const char *player,
                     char name[LIMIT_NAME_BYTES + 1]);
bool codes_find(Sql *sql, const char *challenge, const char *code, CodeHolder *holder);
// Unlike the others, returns whether the player has a code that works, and is older than the
// session.
bool codes_still_admit(Sql *sql, const char *challenge, const char *player, Id session);
// Goes through the next few hundred codes that work and have a name, and cancels those that
// `has_left` picks.
bool codes_cancel(Sql *sql, const char *challenge, CodeSweep *sweep, CodeTest has_left,
                  void *context);
