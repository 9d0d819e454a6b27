// A script as it is loaded once and shared by all its rounds, read-only.
#pragma once

#include "games/game.h"

typedef enum {
  HOOK_START,
  HOOK_INPUT,
  HOOK_VIEW,
  HOOK_FINISH,
  HOOK_UPDATE_BEFORE,
  HOOK_UPDATE_FIXED,
  HOOK_UPDATE,
  HOOK_SEAT_CLOCK_SPENT,
  HOOK_DETAILS,
  HOOK_COUNT
} Hook;

extern const char *const hook_names[HOOK_COUNT];

typedef enum {
  FIELD_INTEGER,
  FIELD_NUMBER,
  FIELD_BOOLEAN,
  FIELD_STRING, // up to LIMIT_SHORT_STRING_BYTES
  FIELD_TEXT,
  FIELD_TABLE,
  FIELD_CHOICE,
} FieldKind;

enum { LIMIT_SHORT_STRING_BYTES = 256, LIMIT_DECLARATIONS = 256 };

// A member of an input, as the script's `inputs` table declares it.
typedef struct {
  char *name;
  FieldKind kind;
  bool optional;
  cJSON *choices;
} InputField;

typedef struct {
  const char *name; // the source's
  Buffer bytecode;
  int hook_lines[HOOK_COUNT]; // where each is defined; 0 if it is not
  GameSetting settings[LIMIT_DECLARATIONS];
  size_t setting_count;
  InputField fields[LIMIT_DECLARATIONS];
  size_t field_count;
} Script;

// Its programs' `shared` is a Script.
extern const GameType lua_game;

// Gives the program the hooks that the script defines, and those that every script needs.
void script_set_hooks(GameProgram *program, const Script *script);
// Whether an input is an object with the members that the script declares.
bool script_accepts(const Script *script, const cJSON *data, Failure *failure);
