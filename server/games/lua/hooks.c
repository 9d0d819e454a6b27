// The engine's hooks, each passed on to the script's function of the same name.
#include <lauxlib.h>

#include "games/lua/api.h"
#include "games/lua/instance.h"
#include "games/lua/values.h"

const char *const hook_names[HOOK_COUNT] = {
    [HOOK_START] = "start",
    [HOOK_INPUT] = "input",
    [HOOK_VIEW] = "view",
    [HOOK_FINISH] = "finish",
    [HOOK_UPDATE_BEFORE] = "update_before",
    [HOOK_UPDATE_FIXED] = "update_fixed",
    [HOOK_UPDATE] = "update",
    [HOOK_SEAT_CLOCK_SPENT] = "seat_clock_spent",
    [HOOK_DETAILS] = "details",
};

// A void round gives the attempt back, so a player must not be able to exhaust the budget. Messages
// cause extra views and frames; the script owes only for those that come at the usual pace.
#define VIEW_PACE_NS (45 * MILLISECOND_NS)
#define FRAME_PACE_NS (15 * MILLISECOND_NS)

typedef struct {
  Instance instance;
  int64_t next_before_ns, next_update_ns, next_view_ns[LIMIT_SEATS + 1];
} LuaGame;

typedef struct {
  Hook hook;
  int seat; // also a timer's tag
  double dt;
  const cJSON *data;
  View *view;
  bool last, unchanged;
} Call;

static int64_t wall_ns(const Game *game) {
  return ns_from_seconds(game_clock(game, CLOCK_WALL));
}

// `next_ns` is NULL for a call that is always owed for.
static void run(Game *game, lua_CFunction body, Call *call, int64_t *next_ns) {
  Instance *instance = game_state(game);
  if (instance->fault)
    return;
  int64_t now_ns = wall_ns(game);
  bool owed = !next_ns || now_ns >= *next_ns;
  if (next_ns && owed)
    *next_ns = now_ns + (call->view ? VIEW_PACE_NS : FRAME_PACE_NS);
  instance->read_only = call->view != NULL;
  instance->line = call->hook < HOOK_COUNT ? instance->script->hook_lines[call->hook] : 1;
  if (!instance_run(instance, body, call, now_ns, owed))
    game_fail(game, instance->fault);
}

static int push_arguments(lua_State *lua, const Call *call) {
  switch (call->hook) {
  case HOOK_START:
  case HOOK_FINISH:
    return 0;
  case HOOK_UPDATE_BEFORE:
  case HOOK_UPDATE_FIXED:
  case HOOK_UPDATE:
    lua_pushnumber(lua, call->dt);
    return 1;
  default:
    if (call->data)
      push_json(lua, call->data);
    if (call->seat == SPECTATOR)
      lua_pushnil(lua);
    else
      lua_pushinteger(lua, call->seat + 1);
    return call->data ? 2 : 1;
  }
}

// The function is looked up each time, so that a script may swap it.
static int call_hook(lua_State *lua) {
  Call *call = lua_touserdata(lua, 1);
  if (call->hook == HOOK_START)
    api_load_settings(lua);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_GAME);
  if (lua_getfield(lua, -1, hook_names[call->hook]) == LUA_TNIL)
    return 0;
  lua_call(lua, push_arguments(lua, call), 1);
  call->unchanged = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
  if (call->view)
    write_members(lua, call->view);
  return 0;
}

static int call_timer(lua_State *lua) {
  const Call *call = lua_touserdata(lua, 1);
  api_push_timer(lua, call->seat, call->last);
  lua_Debug definition;
  lua_pushvalue(lua, -1);
  lua_getinfo(lua, ">S", &definition);
  instance_of(lua)->line = definition.linedefined;
  lua_call(lua, 0, 0);
  return 0;
}

static void start(Game *game) {
  Instance *instance = game_state(game);
  if (!instance_open(instance, game_shared(game), game_salt(game)))
    game_fail(game, instance->fault);
  instance->game = game;
  run(game, call_hook, &(Call){HOOK_START}, NULL);
}

static void input(Game *game, int seat, const cJSON *data) {
  Instance *instance = game_state(game);
  Failure failure;
  if (!script_accepts(instance->script, data, &failure))
    game_refuse(game, failure.code, failure.message);
  else if (budget_is_strained(&instance->budget, wall_ns(game)))
    game_refuse(game, ERROR_TOO_FAST, "The game cannot take inputs this fast.");
  else
    run(game, call_hook, &(Call){HOOK_INPUT, seat, .data = data}, NULL);
}

static void write_view(Game *game, int viewer, View *view) {
  LuaGame *own = game_state(game);
  run(game, call_hook, &(Call){HOOK_VIEW, viewer, .view = view}, &own->next_view_ns[viewer + 1]);
}

static void finish(Game *game) {
  run(game, call_hook, &(Call){HOOK_FINISH}, &(int64_t){NEVER_NS});
}

static bool run_update(Game *game, Hook hook, double dt, int64_t *next_ns) {
  Call call = {hook, .dt = dt};
  run(game, call_hook, &call, next_ns);
  return !call.unchanged;
}

static bool update_before(Game *game, double dt) {
  return run_update(game, HOOK_UPDATE_BEFORE, dt, &((LuaGame *)game_state(game))->next_before_ns);
}

static bool update_fixed(Game *game, double dt) {
  return run_update(game, HOOK_UPDATE_FIXED, dt, NULL);
}

static bool update(Game *game, double dt) {
  return run_update(game, HOOK_UPDATE, dt, &((LuaGame *)game_state(game))->next_update_ns);
}

static void timer(Game *game, int tag, bool last) {
  run(game, call_timer, &(Call){HOOK_COUNT, tag, .last = last}, NULL);
}

static void seat_clock_spent(Game *game, int seat) {
  run(game, call_hook, &(Call){HOOK_SEAT_CLOCK_SPENT, seat}, NULL);
}

static void details(Game *game, int seat, View *view) {
  run(game, call_hook, &(Call){HOOK_DETAILS, seat, .view = view}, &(int64_t){NEVER_NS});
}

static void destroy(Game *game) {
  instance_close(game_state(game));
}

void script_set_hooks(GameProgram *program, const Script *script) {
  const int *has = script->hook_lines;
  program->state_size = sizeof(LuaGame);
  program->journal_views = true;
  program->hooks = (GameHooks){
      .start = start,
      .input = has[HOOK_INPUT] ? input : NULL,
      .view = write_view,
      .finish = has[HOOK_FINISH] ? finish : NULL,
      .update_before = has[HOOK_UPDATE_BEFORE] ? update_before : NULL,
      .update_fixed = has[HOOK_UPDATE_FIXED] ? update_fixed : NULL,
      .update = has[HOOK_UPDATE] ? update : NULL,
      .timer = timer,
      .seat_clock_spent = has[HOOK_SEAT_CLOCK_SPENT] ? seat_clock_spent : NULL,
      .details = has[HOOK_DETAILS] ? details : NULL,
      .destroy = destroy,
  };
}
