// pairs, next and table.sort, in an order that depends on nothing but the values.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "games/lua/budget.h"
#include "games/lua/sandbox.h"

enum { WORK_PER_KEY = 12, WORK_PER_COMPARISON = 4, FEW_KEYS = 32 };

typedef struct {
  int type;
  bool whole;
  union {
    lua_Integer integer; // also a boolean
    lua_Number number;
    const char *text;
  };
  size_t length;
  lua_Integer place; // in the list of keys as they were found
} Key;

static Key read_key(lua_State *lua, int index) {
  Key key = {.type = lua_type(lua, index)};
  if (key.type == LUA_TSTRING) {
    key.text = lua_tolstring(lua, index, &key.length);
  } else if (key.type == LUA_TBOOLEAN || lua_isinteger(lua, index)) {
    key.whole = true;
    key.integer = key.type == LUA_TBOOLEAN ? lua_toboolean(lua, index) : lua_tointeger(lua, index);
  } else if (key.type == LUA_TNUMBER) {
    key.number = lua_tonumber(lua, index);
  } else {
    luaL_error(lua, "a table with a %s as a key has no order that a replay could repeat",
               lua_typename(lua, key.type));
  }
  budget_charge(lua, WORK_PER_KEY + (int64_t)key.length / BYTES_PER_WORK);
  return key;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_keys(const void *left, const void *right) {
  const Key *a = left, *b = right;
  if (a->type != b->type)
    return a->type - b->type;
  if (a->type == LUA_TSTRING) {
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : COMPARE(a->length, b->length);
  }
  if (a->whole && b->whole)
    return COMPARE(a->integer, b->integer);
  int order = COMPARE(a->whole ? (lua_Number)a->integer : a->number,
                      b->whole ? (lua_Number)b->integer : b->number);
  return order ? order : b->whole - a->whole;
}

static lua_Integer count_keys(lua_State *lua, int table) {
  lua_Integer count = 0;
  for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1))
    count++;
  return count;
}

lua_Integer push_ordered_keys(lua_State *lua, int table) {
  table = lua_absindex(lua, table);
  lua_Integer count = count_keys(lua, table), found = 0;
  budget_charge_each(lua, (double)count, ilogb((double)count + 1) * 2);
  lua_createtable(lua, (int)count, 0);
  int list = lua_gettop(lua);
  Key few[FEW_KEYS];
  Key *keys = count <= FEW_KEYS ? few : lua_newuserdatauv(lua, (size_t)count * sizeof(Key), 0);
  for (lua_pushnil(lua); lua_next(lua, table); found++) {
    keys[found] = read_key(lua, -2);
    keys[found].place = found + 1;
    lua_copy(lua, -2, -1);
    lua_rawseti(lua, list, found + 1);
  }
  qsort(keys, (size_t)found, sizeof(Key), compare_keys);
  // Moves each cycle of the permutation round by one, and marks its members as placed.
  for (lua_Integer first = 1; first <= found; first++) {
    lua_rawgeti(lua, list, first);
    lua_Integer to = first;
    for (lua_Integer from; (from = keys[to - 1].place) != first; to = from) {
      lua_rawgeti(lua, list, from);
      lua_rawseti(lua, list, to);
      keys[to - 1].place = to;
    }
    keys[to - 1].place = to;
    lua_rawseti(lua, list, to);
  }
  lua_settop(lua, list);
  return found;
}

// A walk is a C closure over these.
enum { WALK_TABLE = 1, WALK_KEYS, WALK_PLACE };

// Skips keys that were removed during the walk.
static int walk_on(lua_State *lua) {
  lua_Integer place = lua_tointeger(lua, lua_upvalueindex(WALK_PLACE));
  while (lua_rawgeti(lua, lua_upvalueindex(WALK_KEYS), ++place) != LUA_TNIL) {
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, lua_upvalueindex(WALK_TABLE)) != LUA_TNIL) {
      lua_pushinteger(lua, place);
      lua_replace(lua, lua_upvalueindex(WALK_PLACE));
      return 2;
    }
    lua_pop(lua, 2);
    budget_charge(lua, WORK_PER_ELEMENT);
  }
  return 1;
}

int ordered_pairs(lua_State *lua) {
  if (!lua_isnone(lua, 1) && luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 3);
    return 3;
  }
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_pushvalue(lua, 1);
  push_ordered_keys(lua, 1);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, walk_on, 3);
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

// The registry keeps the keys of the table that `next` last went through, so that a whole walk
// sorts once. The list's element 0 is the table.
static const char last_walk;

static void push_walk_keys(lua_State *lua) {
  if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &last_walk) == LUA_TTABLE) {
    lua_rawgeti(lua, -1, 0);
    bool same = lua_rawequal(lua, -1, 1);
    lua_pop(lua, 1);
    if (same)
      return;
  }
  push_ordered_keys(lua, 1);
  lua_pushvalue(lua, 1);
  lua_rawseti(lua, -2, 0);
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &last_walk);
}

static int push_first_entry(lua_State *lua) {
  lua_pushnil(lua);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &last_walk);
  Key least = {0};
  for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
    Key key = read_key(lua, -2);
    if (lua_isnil(lua, 2) || compare_keys(&key, &least) < 0) {
      least = key;
      lua_copy(lua, -2, 2);
    }
  }
  lua_pushvalue(lua, 2);
  return lua_rawget(lua, 1) == LUA_TNIL ? 1 : 2;
}

int ordered_next(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  if (lua_isnil(lua, 2))
    return push_first_entry(lua);
  Key after = read_key(lua, 2);
  push_walk_keys(lua);
  int keys = lua_gettop(lua);
  lua_Integer low = 1, high = (lua_Integer)lua_rawlen(lua, keys) + 1;
  while (low < high) {
    lua_Integer middle = (low + high) / 2;
    lua_rawgeti(lua, keys, middle);
    Key key = read_key(lua, -1);
    lua_pop(lua, 1);
    if (compare_keys(&key, &after) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  for (; lua_rawgeti(lua, keys, low) != LUA_TNIL; low++) {
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, 1) != LUA_TNIL)
      return 2;
    lua_pop(lua, 2);
    budget_charge(lua, WORK_PER_ELEMENT);
  }
  return 1;
}

enum { SORT_LIST = 1, SORT_LESS, SORT_FROM, SORT_TO };

// Whether the value on top of the stack belongs before the one under it.
static bool top_is_less(lua_State *lua) {
  bool text = lua_type(lua, -1) == LUA_TSTRING;
  budget_charge(lua, WORK_PER_COMPARISON + (text ? (int64_t)lua_rawlen(lua, -1) / 4 : 0));
  if (lua_isnil(lua, SORT_LESS))
    return lua_compare(lua, -1, -2, LUA_OPLT);
  lua_pushvalue(lua, SORT_LESS);
  lua_pushvalue(lua, -2);
  lua_pushvalue(lua, -4);
  budget_charge(lua, 2 * WORK_PER_COMPARISON);
  lua_call(lua, 2, 1);
  bool less = lua_toboolean(lua, -1);
  lua_pop(lua, 1);
  return less;
}

static void merge(lua_State *lua, lua_Integer first, lua_Integer middle, lua_Integer end) {
  lua_Integer left = first, right = middle;
  for (lua_Integer to = first; to < end; to++) {
    lua_rawgeti(lua, SORT_FROM, left);
    lua_rawgeti(lua, SORT_FROM, right);
    if (left == middle || (right < end && top_is_less(lua))) {
      lua_remove(lua, -2);
      right++;
    } else {
      lua_pop(lua, 1);
      left++;
    }
    lua_rawseti(lua, SORT_TO, to);
  }
}

int stable_sort(lua_State *lua) {
  luaL_checktype(lua, SORT_LIST, LUA_TTABLE);
  if (!lua_isnoneornil(lua, SORT_LESS))
    luaL_checktype(lua, SORT_LESS, LUA_TFUNCTION);
  lua_Integer count = max_i64(0, luaL_len(lua, SORT_LIST));
  budget_charge_each(lua, (double)count, 2 * WORK_PER_ELEMENT);
  lua_settop(lua, SORT_LESS);
  lua_createtable(lua, (int)count, 0);
  lua_createtable(lua, (int)count, 0);
  for (lua_Integer i = 1; i <= count; i++) {
    lua_geti(lua, SORT_LIST, i);
    lua_rawseti(lua, SORT_FROM, i);
  }
  for (lua_Integer width = 1; width < count; width *= 2) {
    for (lua_Integer first = 1; first <= count; first += 2 * width)
      merge(lua, first, min_i64(first + width, count + 1), min_i64(first + 2 * width, count + 1));
    lua_insert(lua, SORT_FROM);
  }
  for (lua_Integer i = 1; i <= count; i++) {
    lua_rawgeti(lua, SORT_FROM, i);
    lua_seti(lua, SORT_LIST, i);
  }
  return 0;
}
