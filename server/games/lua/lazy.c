#include "games/lua/lazy.h"

#include <string.h>

#include "games/lua/budget.h"
#include "games/lua/sandbox.h"

enum { WORK_PER_SEARCH = 20 };

// Adds the function of this name, or for NULL every one, unless the script has put its own there.
static void fill(lua_State *lua, const char *name) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  budget_charge(lua, name ? WORK_PER_SEARCH : 10 * WORK_PER_SEARCH);
  for (const luaL_Reg *row = lua_touserdata(lua, lua_upvalueindex(1)); row->name; row++) {
    if (name && strcmp(name, row->name) != 0)
      continue;
    lua_pushstring(lua, row->name);
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, 1) == LUA_TNIL) {
      lua_pop(lua, 1);
      lua_pushcfunction(lua, row->func);
    }
    lua_rawset(lua, 1);
  }
}

static int index_library(lua_State *lua) {
  lua_settop(lua, 2);
  fill(lua, lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : "");
  lua_rawget(lua, 1);
  return 1;
}

static int walk_library(lua_State *lua) {
  fill(lua, NULL);
  lua_pushcfunction(lua, ordered_next);
  lua_pushvalue(lua, 1);
  return 2;
}

void lazy_push_library(lua_State *lua, const luaL_Reg *functions) {
  lua_newtable(lua);
  lua_createtable(lua, 0, 2);
  lua_pushlightuserdata(lua, (void *)functions);
  luaL_setfuncs(lua, (luaL_Reg[]){{"__index", index_library}, {"__pairs", walk_library}, {0}}, 1);
  lua_setmetatable(lua, -2);
}
