// Values on their way between a script and the engine: inputs in, views out.
#pragma once

#include <lua.h>

#include "games/game.h"

// A number without a fraction becomes a Lua integer.
void push_number(lua_State *lua, double number);
void push_json(lua_State *lua, const cJSON *json);

// The track at `index`, or NULL for any other value.
const Track *to_track(lua_State *lua, int index);
void push_track(lua_State *lua, Track track);

// Writes the members of the table on top of the stack. What JSON cannot hold is a Lua error.
void write_members(lua_State *lua, View *view);
