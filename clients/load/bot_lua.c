// A host's own bot: a Lua file that returns `function(view, bot)`. docs/load-testing.md has the
// rest.
#include <lauxlib.h>
#include <lualib.h>

#include "clients/load/bot.h"
#include "proto/limits.h"

// The state's stack holds the script's function at index 1 between calls.
static lua_State *state_of(LuaBot *bot) {
  return (lua_State *)bot;
}

static void push_json(lua_State *lua, const Mind *mind, const cJSON *value) {
  luaL_checkstack(lua, 3, "the view is too deep");
  lua_Integer whole;
  if (cJSON_IsNumber(value) && lua_numbertointeger(value->valuedouble, &whole) &&
      (double)whole == value->valuedouble) {
    lua_pushinteger(lua, whole);
  } else if (cJSON_IsNumber(value) || member(value, "$track")) {
    lua_pushnumber(lua, mind_value(mind, value));
  } else if (cJSON_IsString(value)) {
    lua_pushstring(lua, value->valuestring);
  } else if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
    lua_newtable(lua);
    int index = 0;
    for (const cJSON *child = value->child; child; child = child->next) {
      push_json(lua, mind, child);
      if (cJSON_IsObject(value))
        lua_setfield(lua, -2, child->string);
      else
        lua_rawseti(lua, -2, ++index);
    }
  } else {
    lua_pushboolean(lua, cJSON_IsTrue(value)); // null is false, so that lists keep their length
  }
}

static void write_value(lua_State *lua, Buffer *out, const char *key, int depth);

static void write_table(lua_State *lua, Buffer *out, const char *key, int depth) {
  if (depth >= LIMIT_JSON_DEPTH - 1)
    luaL_error(lua, "the bot's input is nested too deep, or contains itself");
  luaL_checkstack(lua, 3, NULL);
  lua_Integer length = (lua_Integer)lua_rawlen(lua, -1);
  if (length) {
    json_open_array(out, key);
    for (lua_Integer i = 1; i <= length; i++) {
      lua_rawgeti(lua, -1, i);
      write_value(lua, out, NULL, depth + 1);
    }
    json_close_array(out);
    return;
  }
  json_open_object(out, key);
  for (lua_pushnil(lua); lua_next(lua, -2);) {
    if (lua_type(lua, -2) != LUA_TSTRING)
      luaL_error(lua, "a table in the bot's input is neither a list nor keyed by strings");
    write_value(lua, out, lua_tostring(lua, -2), depth + 1);
  }
  json_close_object(out);
}

// Writes the top of the stack and pops it.
static void write_value(lua_State *lua, Buffer *out, const char *key, int depth) {
  int type = lua_type(lua, -1);
  if (type == LUA_TTABLE)
    write_table(lua, out, key, depth);
  else if (type == LUA_TNUMBER)
    json_number(out, key, lua_tonumber(lua, -1));
  else if (type == LUA_TSTRING)
    json_text(out, key, lua_tostring(lua, -1));
  else if (type == LUA_TBOOLEAN)
    json_bool(out, key, lua_toboolean(lua, -1));
  else
    luaL_error(lua, "the bot's input cannot hold a %s", lua_typename(lua, type));
  lua_pop(lua, 1);
}

static void push_notes(lua_State *lua, Mind *mind) {
  if (!mind->lua_notes) {
    lua_newtable(lua);
    mind->lua_notes = luaL_ref(lua, LUA_REGISTRYINDEX);
  }
  lua_rawgeti(lua, LUA_REGISTRYINDEX, mind->lua_notes);
  lua_pushinteger(lua, mind->seat);
  lua_setfield(lua, -2, "seat");
  lua_pushboolean(lua, mind->waiting);
  lua_setfield(lua, -2, "waiting");
  lua_pushnumber(lua, mind->seconds[CLOCK_SIMULATION]);
  lua_setfield(lua, -2, "now");
  lua_pushnumber(lua, mind->deadline_remaining_seconds);
  lua_setfield(lua, -2, "deadline_remaining");
}

// Takes the mind, the buffer and the script's function.
static int protected_move(lua_State *lua) {
  Mind *mind = lua_touserdata(lua, 1);
  push_json(lua, mind, mind->view);
  push_notes(lua, mind);
  lua_call(lua, 2, 1);
  if (!lua_isnil(lua, -1))
    write_value(lua, lua_touserdata(lua, 2), NULL, 0);
  return 0;
}

static bool fail_with_error(lua_State *lua, Failure *failure) {
  failure_set(failure, ERROR_BAD_FIELD, "%s",
              lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "the bot raised an error");
  lua_pop(lua, 1);
  return false;
}

static bool move(Mind *mind, Buffer *data, Failure *failure) {
  lua_State *lua = state_of(mind->lua);
  lua_pushcfunction(lua, protected_move);
  lua_pushlightuserdata(lua, mind);
  lua_pushlightuserdata(lua, data);
  lua_pushvalue(lua, 1);
  return lua_pcall(lua, 3, 0, 0) == LUA_OK || fail_with_error(lua, failure);
}

const Bot lua_bot = {"lua", true, move};

LuaBot *lua_bot_open(const char *path, int seed, Failure *failure) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_getglobal(lua, "math");
  lua_getfield(lua, -1, "randomseed");
  lua_pushinteger(lua, seed);
  lua_call(lua, 1, 0);
  lua_settop(lua, 0);
  if (luaL_loadfilex(lua, path, "t") || lua_pcall(lua, 0, 1, 0))
    fail_with_error(lua, failure);
  else if (!lua_isfunction(lua, 1))
    failure_set(failure, ERROR_BAD_FIELD, "%s must return a function(view, bot)", path);
  else
    return (LuaBot *)lua;
  lua_close(lua);
  return NULL;
}

void lua_bot_forget(Mind *mind) {
  if (mind->lua_notes)
    luaL_unref(state_of(mind->lua), LUA_REGISTRYINDEX, mind->lua_notes);
}

void lua_bot_close(LuaBot *bot) {
  if (bot)
    lua_close(state_of(bot));
}
