// The `tickd` table: games/game.h for scripts. bundled/starter/tickd.d.lua.in declares it.
#pragma once

#include <lua.h>
#include <stdbool.h>

void api_open(lua_State *lua);
// Fills in tickd.settings, once the instance has a game.
void api_load_settings(lua_State *lua);
// Pushes the function of a timer that is due, and forgets it if this is the last time.
void api_push_timer(lua_State *lua, int tag, bool last);
// math.random
int api_random(lua_State *lua);
