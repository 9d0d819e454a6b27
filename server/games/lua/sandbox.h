// The standard library as scripts see it: nothing that reaches outside the state, nothing that
// differs between processes, and no call whose work goes uncharged.
#pragma once

#include <lauxlib.h>
#include <stdbool.h>

void sandbox_open(lua_State *lua);

// Where `print` writes. While it is NULL, as in the daemon, `print` does nothing.
extern void (*sandbox_print)(const char *line);

// The parts of it that have files of their own.
int ordered_pairs(lua_State *lua);
int ordered_next(lua_State *lua);
int stable_sort(lua_State *lua);
int pattern_find(lua_State *lua);
int pattern_match(lua_State *lua);
int pattern_gmatch(lua_State *lua);
int pattern_gsub(lua_State *lua);

// Pushes a list of a table's keys: booleans, then numbers, then strings, each ascending.
// Returns its length. Any other key is an error.
lua_Integer push_ordered_keys(lua_State *lua, int table);
