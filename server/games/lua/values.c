#include "games/lua/values.h"

#include <lauxlib.h>
#include <math.h>
#include <stdio.h>

#include "games/lua/instance.h"

enum { WORK_PER_VALUE = 10 };

void push_number(lua_State *lua, double number) {
  if (fabs(number) < 0x1p53 && number == floor(number))
    lua_pushinteger(lua, (lua_Integer)number);
  else
    lua_pushnumber(lua, number);
}

// lua_pushstring has a cache by address, which would make the charge differ in a replay.
static void push_text(lua_State *lua, const char *text) {
  lua_pushlstring(lua, text, strlen(text));
}

void push_json(lua_State *lua, const cJSON *json) {
  luaL_checkstack(lua, 3, NULL);
  budget_charge(lua, WORK_PER_VALUE);
  if (cJSON_IsObject(json) || cJSON_IsArray(json)) {
    lua_newtable(lua);
    lua_Integer index = 0;
    for (const cJSON *child = json->child; child; child = child->next) {
      if (cJSON_IsArray(json))
        lua_pushinteger(lua, ++index);
      else
        push_text(lua, child->string);
      push_json(lua, child);
      lua_rawset(lua, -3);
    }
  } else if (cJSON_IsNumber(json)) {
    push_number(lua, json->valuedouble);
  } else if (cJSON_IsBool(json)) {
    lua_pushboolean(lua, cJSON_IsTrue(json));
  } else if (cJSON_IsString(json)) {
    push_text(lua, json->valuestring);
  } else {
    lua_pushnil(lua);
  }
}

static bool has_metatable(lua_State *lua, int index, int slot) {
  if (!lua_getmetatable(lua, index))
    return false;
  lua_rawgeti(lua, LUA_REGISTRYINDEX, slot);
  bool same = lua_rawequal(lua, -1, -2);
  lua_pop(lua, 2);
  return same;
}

// Scripts can hold no other kind of userdata.
const Track *to_track(lua_State *lua, int index) {
  return lua_touserdata(lua, index);
}

void push_track(lua_State *lua, Track track) {
  *(Track *)lua_newuserdatauv(lua, sizeof track, 0) = track;
}

// The tables that are being written, innermost first.
typedef struct Path {
  const void *table;
  const char *key;
  const struct Path *outer;
} Path;

static void add_path(Buffer *out, const Path *path) {
  if (!path->outer) {
    buffer_add_text(out, "view");
    return;
  }
  add_path(out, path->outer);
  buffer_printf(out, "%s%.40s", path->key ? "." : "[]", path->key ? path->key : "");
}

static void fail_at(lua_State *lua, const Path *path, const char *problem) {
  Buffer where = {0};
  char message[256];
  add_path(&where, path);
  snprintf(message, sizeof message, "%.150s %s", buffer_text(&where), problem);
  buffer_free(&where);
  luaL_error(lua, "%s", message);
}

// The length of the table on top if its keys are exactly 1 to that length, or else -1.
static lua_Integer list_length(lua_State *lua) {
  lua_Integer length = (lua_Integer)lua_rawlen(lua, -1), count = 0;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1), count++) {
    lua_Integer index = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
    if (index < 1 || index > length) {
      lua_pop(lua, 2);
      return -1;
    }
  }
  return count == length && !has_metatable(lua, -1, SLOT_OBJECT) ? length : -1;
}

static void write_value(lua_State *lua, View *view, Path *path);

// With a table, a key and a value on the stack.
static const char *key_text(lua_State *lua, const Path *path, bool *numbered, bool *named,
                            char digits[24]) {
  size_t length;
  const char *key = digits;
  if (lua_isinteger(lua, -2)) {
    *numbered = true;
    snprintf(digits, 24, LUA_INTEGER_FMT, lua_tointeger(lua, -2));
  } else if (lua_type(lua, -2) == LUA_TSTRING) {
    key = lua_tolstring(lua, -2, &length);
    *named |= *key == '-' || (*key >= '0' && *key <= '9');
    if (strnlen(key, LIMIT_VIEW_KEY_BYTES + 1) != length)
      fail_at(lua, path, "has a key with a zero byte, or of more than 255 bytes");
  } else {
    fail_at(lua, path, "has a key that is neither a string nor an integer");
  }
  if (*numbered && *named)
    fail_at(lua, path, "has numbers as keys both as integers and as strings");
  return key;
}

static void write_object(lua_State *lua, View *view, const Path *path) {
  bool numbered = false, named = false;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
    char digits[24];
    write_value(lua, view, &(Path){NULL, key_text(lua, path, &numbered, &named, digits), path});
  }
}

static void write_table(lua_State *lua, View *view, Path *path) {
  luaL_checkstack(lua, 5, NULL);
  path->table = lua_topointer(lua, -1);
  for (const Path *outer = path->outer; outer; outer = outer->outer) {
    if (outer->table == path->table)
      fail_at(lua, path, "contains itself");
  }
  lua_Integer length = list_length(lua);
  (length < 0 ? view_open_object : view_open_array)(view, path->key);
  if (length < 0)
    write_object(lua, view, path);
  for (lua_Integer i = 1; i <= length; i++) {
    lua_rawgeti(lua, -1, i);
    write_value(lua, view, &(Path){.outer = path});
    lua_pop(lua, 1);
  }
  view_close(view);
}

static void write_value(lua_State *lua, View *view, Path *path) {
  if (view->fault)
    luaL_error(lua, "%s", view->fault);
  budget_charge(lua, WORK_PER_VALUE);
  switch (lua_type(lua, -1)) {
  case LUA_TBOOLEAN:
    view_bool(view, path->key, lua_toboolean(lua, -1));
    break;
  case LUA_TNUMBER:
    view_number(view, path->key, lua_tonumber(lua, -1));
    break;
  case LUA_TSTRING:
    budget_charge(lua, (int64_t)lua_rawlen(lua, -1) / BYTES_PER_WORK);
    view_text(view, path->key, lua_tostring(lua, -1));
    break;
  case LUA_TTABLE:
    write_table(lua, view, path);
    break;
  case LUA_TUSERDATA:
    view_track(view, path->key, to_track(lua, -1));
    break;
  default:
    fail_at(lua, path, "is a function");
  }
}

void write_members(lua_State *lua, View *view) {
  if (!lua_istable(lua, -1))
    luaL_error(lua, "the hook must return a table, not %s", luaL_typename(lua, -1));
  write_object(lua, view, &(Path){lua_topointer(lua, -1)});
  if (view->fault)
    luaL_error(lua, "%s", view->fault);
}
