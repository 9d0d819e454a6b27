// Everything that decides a round apart from its seed and its journal. A round holds the rules it
// began with, so no later config changes it. Sealed rules are immutable and shared across threads.
#pragma once

#include <stdatomic.h>

#include "core/game_type.h"

#define RULES_HASH_BYTES 32

typedef struct {
  double number; // a flag is 0 or 1
  char *text;
} SettingValue;

typedef struct {
  const GameType *type;
  GameProgram program;
  GameSource source;      // owned; empty for a built-in game
  SettingValue *settings; // one for each of program.settings; texts are owned

  ClockKind deadline;
  int64_t duration_ns;
  int64_t pause_budget_ns; // NEVER_NS for unlimited
  int64_t abandon_after_ns;
  int64_t lag_allowance_ns;
  bool ranked;

  Buffer json; // set by rules_seal: the rules' stored form, source included
  uint8_t hash[RULES_HASH_BYTES];
  atomic_int references;
} Rules;

// `version` 0 asks for the newest. Returns NULL if there is none.
const GameType *catalog_find(GameCatalog catalog, const char *name, int version);

// Loads the game, with every setting at its default. `source` is copied, and NULL for a built-in
// game. Change the fields, then seal.
Rules *rules_new(const GameType *type, const GameSource *source, Failure *failure);
// Returns the index into `settings`, or -1.
int rules_find_setting(const Rules *rules, const char *name);
void rules_seal(Rules *rules);
// Reads the stored form. The result is sealed.
Rules *rules_read(const cJSON *json, GameCatalog catalog, Failure *failure);

Rules *rules_retain(Rules *rules);
void rules_release(Rules *rules);
