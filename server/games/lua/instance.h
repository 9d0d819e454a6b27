// One round's own Lua state, and the only way to run code in it.
#pragma once

#include "games/lua/budget.h"
#include "games/lua/script.h"

typedef struct {
  Budget budget;
  const Script *script;
  Game *game;     // NULL while the script's top level runs
  bool read_only; // in a hook that may not change the round
  uint32_t last_timer_tag;
  int timer_count;
  int line;    // to blame when no line of the script is running
  char *fault; // file, line, cause and traceback
} Instance;

// The registry's slots, after Lua's own.
enum { SLOT_GAME = LUA_RIDX_LAST + 1, SLOT_SETTINGS, SLOT_TIMERS, SLOT_OBJECT };

// Starts from a zeroed instance, runs the script's top level, and puts what it returns in
// SLOT_GAME. Close the instance whether or not this works.
bool instance_open(Instance *instance, const Script *script, uint32_t salt);
void instance_close(Instance *instance);
Instance *instance_of(lua_State *lua);

// Runs `body` within the budget; it finds `context` as a light userdata at index 1.
// On false, `fault` is set, and the instance is good only for closing.
bool instance_run(Instance *instance, lua_CFunction body, void *context, int64_t wall_ns,
                  bool owed);
// A message handler for pcall, which notes where a limit was passed.
int instance_trace_breach(lua_State *lua);
