#include "games/lua/instance.h"

#include <stdlib.h>

#include "games/lua/api.h"
#include "games/lua/sandbox.h"

// Of what was live after the last collection. Lua's own 200 would double each session's memory.
enum { COLLECT_AT_PERCENT = 120 };

Instance *instance_of(lua_State *lua) {
  return CONTAINER_OF(budget_of(lua), Instance, budget);
}

static int running_line(lua_State *lua) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(lua, level, &frame); level++) {
    if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
      return frame.currentline;
  }
  return 0;
}

static bool has_position(const Script *script, const char *message) {
  // Lua cuts the front off a long name.
  return strncmp(message, script->name, strlen(script->name)) == 0 ||
         (strlen(script->name) >= LUA_IDSIZE && strncmp(message, "...", 3) == 0);
}

static void set_fault(Instance *instance, int line, const char *cause, const char *traceback) {
  if (instance->fault)
    return;
  Buffer text = {0};
  if (instance->budget.breach)
    cause = instance->budget.breach;
  if (!has_position(instance->script, cause))
    buffer_printf(&text, "%s:%d: ", instance->script->name, line ? line : instance->line);
  buffer_printf(&text, "%.1000s%s%.4000s", cause, *traceback ? "\n" : "", traceback);
  instance->fault = buffer_text(&text);
}

static const char *error_text(lua_State *lua, int index) {
  return lua_type(lua, index) == LUA_TSTRING ? lua_tostring(lua, index)
                                             : "error was called with something other than text";
}

static int trace_error(lua_State *lua) {
  int line = running_line(lua);
  luaL_traceback(lua, lua, NULL, 1);
  set_fault(instance_of(lua), line, error_text(lua, 1), line ? lua_tostring(lua, -1) : "");
  lua_settop(lua, 1);
  return 1;
}

int instance_trace_breach(lua_State *lua) {
  return budget_of(lua)->breach && !instance_of(lua)->fault ? trace_error(lua) : 1;
}

bool instance_run(Instance *instance, lua_CFunction body, void *context, int64_t wall_ns,
                  bool owed) {
  lua_State *lua = instance->budget.lua;
  lua_pushcfunction(lua, trace_error);
  lua_pushcfunction(lua, body);
  lua_pushlightuserdata(lua, context);
  budget_begin(&instance->budget, wall_ns, owed);
  int status = lua_pcall(lua, 1, 0, 1);
  budget_end(&instance->budget, owed);
  if (status != LUA_OK || instance->budget.breach)
    set_fault(instance, 0, error_text(lua, -1), "");
  lua_settop(lua, 0);
  return !instance->fault;
}

static int run_top_level(lua_State *lua) {
  Instance *instance = instance_of(lua);
  const Script *script = instance->script;
  sandbox_open(lua);
  api_open(lua);
  // The source's own strings may be as long as the source.
  instance->budget.metering = false;
  int status = luaL_loadbufferx(lua, script->bytecode.bytes, script->bytecode.length, "", "b");
  instance->budget.metering = true;
  if (status != LUA_OK)
    return lua_error(lua);
  lua_call(lua, 0, 1);
  if (!lua_istable(lua, -1))
    return luaL_error(lua, "the script must end with `return game`, its table of hooks");
  lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_GAME);
  return 0;
}

bool instance_open(Instance *instance, const Script *script, uint32_t salt) {
  instance->script = script;
  instance->line = 1;
  lua_State *lua = budget_new_state(&instance->budget, salt);
  lua_gc(lua, LUA_GCINC, COLLECT_AT_PERCENT, 0, 0);
  return instance_run(instance, run_top_level, NULL, 0, false);
}

void instance_close(Instance *instance) {
  budget_close(&instance->budget);
  free(instance->fault);
}
