#include "games/lua/sandbox.h"

#include <assert.h>
#include <lualib.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "games/lua/api.h"
#include "games/lua/instance.h"
#include "games/lua/lazy.h"
#include "proto/memory.h"

void (*sandbox_print)(const char *line);

// Lua's own functions behind the guards below.
static struct {
  lua_CFunction setmetatable, tonumber, byte, format, rep, concat, insert, move, remove, unpack,
      codepoint, len, offset;
} plain;

static void charge_text(lua_State *lua, int index) {
  if (lua_type(lua, index) == LUA_TSTRING)
    budget_charge(lua, (int64_t)lua_rawlen(lua, index) / 4);
}

static void charge_range(lua_State *lua, lua_Integer first, lua_Integer last) {
  budget_charge_each(lua, (double)last - (double)first + 1, WORK_PER_ELEMENT);
}

// Returns the results of the call, which lie above the first `kept` values.
static int protected_results(lua_State *lua, int status, int kept) {
  budget_charge(lua, status == LUA_OK ? 10 : 100); // a limit, once passed, cannot be caught
  lua_pushboolean(lua, status == LUA_OK);
  lua_insert(lua, kept + 1);
  return lua_gettop(lua) - kept;
}

// Errors that will end the round get their traceback where they are raised.
static int call_caught(lua_State *lua, int kept) {
  luaL_checkany(lua, kept + 1);
  lua_pushcfunction(lua, instance_trace_breach);
  lua_insert(lua, kept + 1);
  int status = lua_pcall(lua, lua_gettop(lua) - kept - 2, LUA_MULTRET, kept + 1);
  lua_remove(lua, kept + 1);
  luaL_checkstack(lua, 3, NULL);
  return status;
}

static int guarded_pcall(lua_State *lua) {
  return protected_results(lua, call_caught(lua, 0), 0);
}

// Lua may run a message handler with the count of work switched off, so here it runs afterwards.
static int guarded_xpcall(lua_State *lua) {
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_pushvalue(lua, 2);
  lua_insert(lua, 1);
  lua_remove(lua, 3);
  int status = call_caught(lua, 1);
  if (status != LUA_OK) {
    budget_charge(lua, 0);
    lua_pushvalue(lua, 1);
    lua_insert(lua, -2);
    lua_call(lua, 1, 1);
  }
  return protected_results(lua, status, 1);
}

static int guarded_setmetatable(lua_State *lua) {
  static const char *const forbidden[] = {"__gc", "__mode"};
  for (size_t i = 0; i < COUNT_OF(forbidden) && lua_istable(lua, 2); i++) {
    lua_pushstring(lua, forbidden[i]);
    if (lua_rawget(lua, 2) != LUA_TNIL)
      return luaL_error(lua, "%s is not available: a replay could differ", forbidden[i]);
    lua_pop(lua, 1);
  }
  return plain.setmetatable(lua);
}

static bool would_show_address(lua_State *lua, int index) {
  if (lua_type(lua, index) < LUA_TTABLE)
    return false;
  if (luaL_getmetafield(lua, index, "__tostring") == LUA_TNIL)
    return true;
  lua_pop(lua, 1);
  return false;
}

// Replaces a value whose text would differ between processes or processors.
static void make_printable(lua_State *lua, int index) {
  if (would_show_address(lua, index))
    lua_pushstring(lua, luaL_typename(lua, index));
  else if (lua_type(lua, index) == LUA_TNUMBER && isnan(lua_tonumber(lua, index)))
    lua_pushnumber(lua, NAN);
  else
    return;
  lua_replace(lua, index);
}

static int guarded_tostring(lua_State *lua) {
  luaL_checkany(lua, 1);
  budget_charge(lua, 30);
  make_printable(lua, 1);
  luaL_tolstring(lua, 1, NULL);
  return 1;
}

static int guarded_print(lua_State *lua) {
  int count = lua_gettop(lua);
  budget_charge(lua, 30 * count);
  luaL_Buffer line;
  luaL_buffinit(lua, &line);
  for (int i = 1; i <= count; i++) {
    if (i > 1)
      luaL_addchar(&line, '\t');
    make_printable(lua, i);
    luaL_tolstring(lua, i, NULL);
    luaL_addvalue(&line);
  }
  luaL_pushresult(&line);
  if (sandbox_print)
    sandbox_print(lua_tostring(lua, -1));
  return 0;
}

static int guarded_format(lua_State *lua) {
  size_t length;
  const char *format = luaL_checklstring(lua, 1, &length), *end = format + length;
  charge_text(lua, 1);
  for (const char *at = format; at < end && (at = memchr(at, '%', (size_t)(end - at))); at++) {
    at += 1 + strspn(at + 1, "-+ #.0123456789");
    if (*at == 'p')
      return luaL_error(lua, "%%p is not available: a replay would differ");
  }
  for (int i = 2; i <= lua_gettop(lua); i++) {
    budget_charge(lua, 60);
    make_printable(lua, i);
    charge_text(lua, i);
  }
  return plain.format(lua);
}

static int guarded_rep(lua_State *lua) {
  size_t length, separator_length;
  luaL_checklstring(lua, 1, &length);
  double count = (double)luaL_checkinteger(lua, 2);
  luaL_optlstring(lua, 3, "", &separator_length);
  budget_check_string(lua, count * (double)(length + separator_length) - (double)separator_length);
  budget_charge_each(lua, count, 1);
  return plain.rep(lua);
}

// For functions that are slow only if they return much.
static int charge_results(lua_State *lua, int count) {
  budget_charge(lua, count);
  return count;
}

static int guarded_byte(lua_State *lua) {
  return charge_results(lua, plain.byte(lua));
}

static int guarded_codepoint(lua_State *lua) {
  return charge_results(lua, plain.codepoint(lua));
}

static int guarded_tonumber(lua_State *lua) {
  charge_text(lua, 1);
  return plain.tonumber(lua);
}

static int guarded_len(lua_State *lua) {
  charge_text(lua, 1);
  return plain.len(lua);
}

static int guarded_offset(lua_State *lua) {
  charge_text(lua, 1);
  return plain.offset(lua);
}

// Fixes the range in the arguments from `first` on, as __len need not give one answer twice.
static void charge_list_range(lua_State *lua, int first) {
  lua_Integer from = luaL_optinteger(lua, first, 1);
  lua_Integer to =
      lua_isnoneornil(lua, first + 1) ? luaL_len(lua, 1) : luaL_checkinteger(lua, first + 1);
  charge_range(lua, from, to);
  lua_settop(lua, first);
  lua_pushinteger(lua, to);
}

static int guarded_concat(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  charge_list_range(lua, 3);
  // Numbers are slow to print.
  for (lua_Integer i = luaL_optinteger(lua, 3, 1), last = lua_tointeger(lua, 4); i < last; i++) {
    budget_charge(lua, lua_rawgeti(lua, 1, i) == LUA_TSTRING ? 0 : 30);
    lua_pop(lua, 1);
  }
  return plain.concat(lua);
}

static int guarded_unpack(lua_State *lua) {
  charge_list_range(lua, 2);
  return plain.unpack(lua);
}

static int guarded_move(lua_State *lua) {
  charge_range(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
  return plain.move(lua);
}

static void charge_shift(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_argcheck(lua, luaL_getmetafield(lua, 1, "__len") == LUA_TNIL, 1,
                "a list with __len cannot be shifted");
  lua_Integer length = (lua_Integer)lua_rawlen(lua, 1), position = luaL_checkinteger(lua, 2);
  if (position > 0)
    charge_range(lua, position, length);
}

static int guarded_insert(lua_State *lua) {
  if (lua_gettop(lua) > 2)
    charge_shift(lua);
  return plain.insert(lua);
}

static int guarded_remove(lua_State *lua) {
  if (!lua_isnoneornil(lua, 2))
    charge_shift(lua);
  return plain.remove(lua);
}

#define GUARDED(name)                                                                              \
  { #name, guarded_##name }

// A row without a function gets Lua's own.
// clang-format off
static luaL_Reg base_functions[] = {
    {"assert"}, {"error"}, {"getmetatable"}, {"ipairs"}, {"rawequal"}, {"rawget"}, {"rawlen"},
    {"rawset"}, {"select"}, {"type"}, GUARDED(pcall), GUARDED(print), GUARDED(setmetatable),
    GUARDED(tonumber), GUARDED(tostring), GUARDED(xpcall), {"next", ordered_next},
    {"pairs", ordered_pairs}, {0}};
static luaL_Reg string_functions[] = {
    {"char"}, {"len"}, {"lower"}, {"reverse"}, {"sub"}, {"upper"}, GUARDED(byte), GUARDED(format),
    GUARDED(rep), {"find", pattern_find}, {"gmatch", pattern_gmatch}, {"gsub", pattern_gsub},
    {"match", pattern_match}, {0}};
static luaL_Reg table_functions[] = {
    {"pack"}, GUARDED(concat), GUARDED(insert), GUARDED(move), GUARDED(remove), GUARDED(unpack),
    {"sort", stable_sort}, {0}};
static luaL_Reg math_functions[] = {
    {"abs"}, {"acos"}, {"asin"}, {"atan"}, {"ceil"}, {"cos"}, {"deg"}, {"exp"}, {"floor"}, {"fmod"},
    {"log"}, {"max"}, {"min"}, {"modf"}, {"rad"}, {"sin"}, {"sqrt"}, {"tan"}, {"tointeger"},
    {"type"}, {"ult"}, {"random", api_random}, {0}};
static luaL_Reg utf8_functions[] = {
    {"char"}, {"codes"}, GUARDED(codepoint), GUARDED(len), GUARDED(offset), {0}};
// Arithmetic on strings that hold numbers.
static luaL_Reg string_metamethods[] = {
    {"__add"}, {"__sub"}, {"__mul"}, {"__div"}, {"__idiv"}, {"__mod"}, {"__unm"}, {0}};
// clang-format on

static const struct {
  const char *name;
  luaL_Reg *functions;
} libraries[] = {
    {LUA_STRLIBNAME, string_functions},
    {LUA_TABLIBNAME, table_functions},
    {LUA_MATHLIBNAME, math_functions},
    {LUA_UTF8LIBNAME, utf8_functions},
};

// Of the table on top.
static lua_CFunction function_named(lua_State *lua, const char *name) {
  lua_getfield(lua, -1, name);
  lua_CFunction function = lua_tocfunction(lua, -1);
  lua_pop(lua, 1);
  return function;
}

static void complete_rows(lua_State *lua, luaL_Reg *row) {
  for (; row->name; row++)
    row->func = row->func ? row->func : function_named(lua, row->name);
}

#define KEEP_PLAIN(library, name)                                                                  \
  (lua_getglobal(lua, library), plain.name = function_named(lua, #name), lua_pop(lua, 1))

static void collect_originals(void) {
  lua_State *lua = luaL_newstate();
  assert(lua);
  luaL_openlibs(lua);
  KEEP_PLAIN("_G", setmetatable), KEEP_PLAIN("_G", tonumber);
  KEEP_PLAIN("string", byte), KEEP_PLAIN("string", format), KEEP_PLAIN("string", rep);
  KEEP_PLAIN("table", concat), KEEP_PLAIN("table", insert), KEEP_PLAIN("table", move);
  KEEP_PLAIN("table", remove), KEEP_PLAIN("table", unpack);
  KEEP_PLAIN("utf8", codepoint), KEEP_PLAIN("utf8", len), KEEP_PLAIN("utf8", offset);
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    lua_getglobal(lua, libraries[i].name);
    complete_rows(lua, libraries[i].functions);
  }
  lua_pushglobaltable(lua);
  complete_rows(lua, base_functions);
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  complete_rows(lua, string_metamethods);
  lua_close(lua);
}

static void give_strings_methods(lua_State *lua) {
  lua_pushliteral(lua, "");
  luaL_newlibtable(lua, string_metamethods);
  luaL_setfuncs(lua, string_metamethods, 0);
  lua_getglobal(lua, LUA_STRLIBNAME);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  lua_pop(lua, 1);
}

static void add_constants(lua_State *lua) {
  static const char character_pattern[] = "[\0-\x7F\xC2-\xFD][\x80-\xBF]*";
  lua_getglobal(lua, LUA_MATHLIBNAME);
  lua_pushnumber(lua, M_PI);
  lua_setfield(lua, -2, "pi");
  lua_pushnumber(lua, INFINITY);
  lua_setfield(lua, -2, "huge");
  lua_pushinteger(lua, LUA_MAXINTEGER);
  lua_setfield(lua, -2, "maxinteger");
  lua_pushinteger(lua, LUA_MININTEGER);
  lua_setfield(lua, -2, "mininteger");
  lua_getglobal(lua, LUA_UTF8LIBNAME);
  lua_pushlstring(lua, character_pattern, sizeof character_pattern - 1);
  lua_setfield(lua, -2, "charpattern");
  lua_pop(lua, 2);
}

void sandbox_open(lua_State *lua) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, collect_originals);
  lua_pushglobaltable(lua);
  luaL_setfuncs(lua, base_functions, 0);
  lua_setglobal(lua, LUA_GNAME);
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    lazy_push_library(lua, libraries[i].functions);
    lua_setglobal(lua, libraries[i].name);
  }
  give_strings_methods(lua);
  add_constants(lua);
}
