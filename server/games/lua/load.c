// Compiles a script, and runs its top level once to read what it declares.
#include <math.h>
#include <stdlib.h>

#include "games/lua/instance.h"
#include "games/lua/sandbox.h"
#include "text/words.h"

static int add_bytecode(lua_State *lua, const void *bytes, size_t length, void *bytecode) {
  (void)lua;
  buffer_add(bytecode, bytes, length);
  return 0;
}

static bool compile(Script *script, const GameSource *source, Failure *failure) {
  if (source->length > LIMIT_SCRIPT_BYTES)
    return FAIL(failure, ERROR_BAD_CONFIG, "%s is larger than 1 MiB", source->name);
  size_t mark = strncmp(source->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  Budget budget = {0};
  lua_State *lua = budget_new_state(&budget, 0);
  const char *chunk_name = lua_pushfstring(lua, "@%s", source->name);
  bool compiled =
      luaL_loadbufferx(lua, source->bytes + mark, source->length - mark, chunk_name, "t") == LUA_OK;
  if (compiled)
    lua_dump(lua, add_bytecode, &script->bytecode, false);
  else
    failure_set(failure, ERROR_BAD_CONFIG, "%s", lua_tostring(lua, -1));
  budget_close(&budget);
  // setmetatable cannot see a __mode that is added after it.
  static const char weak[] = "\x87__mode"; // as a constant is dumped, with its length
  if (compiled && memmem(script->bytecode.bytes, script->bytecode.length, weak, strlen(weak))) {
    const char *use = memmem(source->bytes, source->length, weak + 1, strlen(weak + 1));
    int line = 1;
    for (const char *at = source->bytes; use && at < use; at++)
      line += *at == '\n';
    return FAIL(failure, ERROR_BAD_CONFIG, "%s:%d: __mode is not available: a replay could differ",
                source->name, line);
  }
  return compiled;
}

// A misspelt hook would never be called, and nothing would say so.
static void refuse_misspelt(lua_State *lua, int game, const char *hook) {
  for (lua_pushnil(lua); lua_next(lua, game); lua_pop(lua, 1)) {
    if (lua_type(lua, -2) != LUA_TSTRING || !lua_isfunction(lua, -1))
      continue;
    const char *name = lua_tostring(lua, -2);
    Nearest nearest = {name};
    nearest_offer(&nearest, hook);
    if (same_word(name, hook) || (*nearest.hint && nearest.distance == 1))
      luaL_error(lua, "game.%s is not a hook; write game.%s, or make it a local function", name,
                 hook);
  }
}

static void read_hooks(lua_State *lua, int game, Script *script) {
  for (int hook = 0; hook < HOOK_COUNT; hook++) {
    const char *name = hook_names[hook];
    if (lua_getfield(lua, game, name) == LUA_TNIL && hook != HOOK_VIEW) {
      lua_pop(lua, 1);
      refuse_misspelt(lua, game, name);
      continue;
    }
    if (!lua_isfunction(lua, -1))
      luaL_error(lua, "game.%s must be a function", name);
    const char *first_parameter = lua_getlocal(lua, NULL, 1);
    lua_Debug definition;
    lua_getinfo(lua, ">S", &definition);
    script->hook_lines[hook] = definition.linedefined > 0 ? definition.linedefined : 1;
    if (first_parameter && strcmp(first_parameter, "self") == 0) {
      instance_of(lua)->line = script->hook_lines[hook];
      luaL_error(lua, "write game.%s with a dot: hooks get no self", name);
    }
  }
}

// The place in `names` of the first `length` bytes of `name`, or -1.
static int find_name(const char *const *names, const char *name, size_t length) {
  for (int i = 0; names[i]; i++) {
    if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0)
      return i;
  }
  return -1;
}

// With the setting's table on top, or nil for one that is only a default.
static double read_bound(lua_State *lua, const GameSetting *setting, const char *key,
                         double fallback) {
  if (!lua_istable(lua, -1))
    return fallback;
  int type = lua_getfield(lua, -1, key);
  if (type != LUA_TNIL && type != LUA_TNUMBER)
    luaL_error(lua, "game.settings.%s.%s must be a number", setting->name, key);
  double bound = type == LUA_TNIL ? fallback : lua_tonumber(lua, -1);
  lua_pop(lua, 1);
  return bound;
}

static SettingKind read_kind(lua_State *lua, const GameSetting *setting, int initial) {
  static const char *const names[] = {"number", "integer", "boolean", "seconds", "string", NULL};
  SettingKind implied = lua_isboolean(lua, initial)             ? SETTING_FLAG
                        : lua_type(lua, initial) == LUA_TSTRING ? SETTING_TEXT
                        : lua_isinteger(lua, initial)           ? SETTING_WHOLE
                                                                : SETTING_NUMBER;
  if (implied == SETTING_NUMBER &&
      (lua_type(lua, initial) != LUA_TNUMBER || !isfinite(lua_tonumber(lua, initial))))
    luaL_error(lua, "game.settings.%s needs a default: a number, a boolean or a string",
               setting->name);
  if (!lua_istable(lua, -1))
    return implied;
  const char *name =
      lua_getfield(lua, -1, "type") == LUA_TSTRING ? lua_tostring(lua, -1) : names[implied];
  int kind = find_name(names, name, strlen(name));
  bool is_number = implied == SETTING_NUMBER || implied == SETTING_WHOLE;
  if (kind != (int)implied && !(is_number && (kind == SETTING_NUMBER || kind == SETTING_SECONDS)))
    luaL_error(lua, "game.settings.%s has a default that is not of the type \"%s\"", setting->name,
               name);
  lua_pop(lua, 1);
  return (SettingKind)kind;
}

// With the declaration on top: a default, or a table that has one.
static void read_setting(lua_State *lua, Script *script, const char *name) {
  GameSetting *setting = &script->settings[script->setting_count++];
  setting->name = string_copy(name);
  if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
    luaL_error(lua, "the setting \"%s\" must be named with a to z, digits and _", name);
  if (lua_istable(lua, -1))
    lua_getfield(lua, -1, "default");
  else
    lua_pushvalue(lua, -1);
  lua_insert(lua, -2);
  int initial = lua_absindex(lua, -2);
  setting->kind = read_kind(lua, setting, initial);
  if (setting->kind == SETTING_TEXT) {
    setting->initial_text = string_copy(lua_tostring(lua, initial));
  } else if (setting->kind == SETTING_FLAG) {
    setting->initial = lua_toboolean(lua, initial);
    setting->max = 1;
  } else {
    setting->initial = lua_tonumber(lua, initial);
    setting->min = read_bound(lua, setting, "min", setting->kind == SETTING_SECONDS ? 0 : -1e15);
    setting->max = read_bound(lua, setting, "max", 1e15);
    if (!(setting->initial >= setting->min && setting->initial <= setting->max))
      luaL_error(lua, "game.settings.%s has a default outside its min and max", name);
  }
}

static void read_choices(lua_State *lua, InputField *field) {
  field->kind = FIELD_CHOICE;
  field->choices = cJSON_CreateArray();
  field->optional = lua_getfield(lua, -1, "optional") == LUA_TBOOLEAN && lua_toboolean(lua, -1);
  lua_pop(lua, 1);
  for (int i = 1, type; (type = lua_rawgeti(lua, -1, i)) != LUA_TNIL || i == 1; i++) {
    if (type != LUA_TNUMBER && type != LUA_TSTRING)
      luaL_error(lua, "game.inputs.%s must list numbers or strings", field->name);
    cJSON_AddItemToArray(field->choices, type == LUA_TNUMBER
                                             ? cJSON_CreateNumber(lua_tonumber(lua, -1))
                                             : cJSON_CreateString(lua_tostring(lua, -1)));
    lua_pop(lua, 1);
  }
}

static void read_field(lua_State *lua, Script *script, const char *name) {
  static const char *const kinds[] = {"integer", "number", "boolean", "string",
                                      "text",    "table",  NULL};
  InputField *field = &script->fields[script->field_count++];
  field->name = string_copy(name);
  if (lua_istable(lua, -1)) {
    read_choices(lua, field);
    return;
  }
  const char *type = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
  size_t length = strcspn(type, "?");
  int kind = find_name(kinds, type, length);
  if (kind < 0)
    luaL_error(lua,
               "game.inputs.%s must be a list of values, or \"integer\", \"number\", \"boolean\", "
               "\"string\", \"text\" or \"table\"",
               name);
  field->kind = (FieldKind)kind;
  field->optional = type[length] == '?';
}

// Calls `read` with each value of the table game[member] on top, in the order of their names.
static void read_each(lua_State *lua, int game, const char *member, Script *script,
                      void (*read)(lua_State *, Script *, const char *name)) {
  if (lua_getfield(lua, game, member) == LUA_TNIL)
    return;
  int table = lua_gettop(lua);
  lua_Integer count = lua_istable(lua, table) ? push_ordered_keys(lua, table) : -1;
  if (count < 0 || count > LIMIT_DECLARATIONS)
    luaL_error(lua, "game.%s must be a table of at most %d names", member, LIMIT_DECLARATIONS);
  for (lua_Integer i = 1; i <= count; i++) {
    if (lua_rawgeti(lua, table + 1, i) != LUA_TSTRING)
      luaL_error(lua, "game.%s must have names as its keys", member);
    const char *name = lua_tostring(lua, -1);
    lua_getfield(lua, table, name);
    read(lua, script, name);
    lua_settop(lua, table + 1);
  }
}

static bool read_flag(lua_State *lua, int game, const char *name, bool fallback) {
  if (lua_getfield(lua, game, name) > LUA_TBOOLEAN)
    luaL_error(lua, "game.%s must be true or false", name);
  return lua_isnil(lua, -1) ? fallback : lua_toboolean(lua, -1);
}

static int read_declarations(lua_State *lua) {
  GameProgram *program = lua_touserdata(lua, 1);
  Script *script = program->shared;
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_GAME);
  int game = lua_gettop(lua);
  read_hooks(lua, game, script);
  program->update_while_paused = read_flag(lua, game, "update_while_paused", false);
  program->secret_source = read_flag(lua, game, "secret", true);
  lua_Integer seats = lua_getfield(lua, game, "max_seats") == LUA_TNIL ? 1 : lua_tointeger(lua, -1);
  if (seats < 1 || seats > LIMIT_SEATS)
    luaL_error(lua, "game.max_seats must be a whole number from 1 to %d", LIMIT_SEATS);
  program->max_seats = (int)seats;
  read_each(lua, game, "settings", script, read_setting);
  read_each(lua, game, "inputs", script, read_field);
  return 0;
}

static void free_script(void *shared) {
  Script *script = shared;
  for (size_t i = 0; i < script->setting_count; i++) {
    free((char *)script->settings[i].name);
    free((char *)script->settings[i].initial_text);
  }
  for (size_t i = 0; i < script->field_count; i++) {
    free(script->fields[i].name);
    cJSON_Delete(script->fields[i].choices);
  }
  buffer_free(&script->bytecode);
  free(script);
}

static bool load(GameProgram *program, const GameSource *source, Failure *failure) {
  Script *script = memory_zeroed(sizeof *script);
  script->name = source->name;
  *program = (GameProgram){.shared = script, .free_shared = free_script};
  Instance instance = {0};
  bool loaded = compile(script, source, failure) && instance_open(&instance, script, 0) &&
                instance_run(&instance, read_declarations, program, 0, false);
  if (instance.fault)
    failure_set(failure, ERROR_BAD_CONFIG, "%.*s", (int)strcspn(instance.fault, "\n"),
                instance.fault);
  instance_close(&instance);
  if (!loaded) {
    free_script(script);
    return false;
  }
  program->settings = script->settings;
  program->setting_count = script->setting_count;
  script_set_hooks(program, script);
  return true;
}

const GameType lua_game = {.name = "lua", .version = 1, .load = load};
