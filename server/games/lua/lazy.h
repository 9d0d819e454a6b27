// Libraries that are filled in as they are used. A script calls few of their functions, and the
// names of the rest would be a fifth of each round's memory.
#pragma once

#include <lauxlib.h>

// `functions` is static, and ends with a row of zeroes.
void lazy_push_library(lua_State *lua, const luaL_Reg *functions);
