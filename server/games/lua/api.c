#include "games/lua/api.h"

#include <lauxlib.h>
#include <math.h>

#include "core/round.h"
#include "games/lua/instance.h"
#include "games/lua/lazy.h"
#include "games/lua/values.h"

enum { WORK_PER_API_CALL = 10, WORK_PER_TIMER = 100 };

static Game *game_to_read(lua_State *lua) {
  budget_charge(lua, WORK_PER_API_CALL);
  Game *game = instance_of(lua)->game;
  if (!game)
    luaL_error(lua, "there is no round yet at the top of the script; do this in game.start");
  return game;
}

// Anyone can cause a view to be drawn, by watching or by rejoining.
static Game *game_to_change(lua_State *lua) {
  if (instance_of(lua)->read_only)
    luaL_error(lua, "game.view and game.details may not change the round or draw random numbers");
  return game_to_read(lua);
}

static int seat_at(lua_State *lua, int index) {
  lua_Integer seat = luaL_optinteger(lua, index, 1);
  luaL_argcheck(lua, seat >= 1 && seat <= game_seat_count(game_to_read(lua)), index,
                "no such seat");
  return (int)seat - 1;
}

static ClockKind clock_at(lua_State *lua, int index) {
  ClockKind clock =
      lua_isnoneornil(lua, index) ? CLOCK_SIMULATION : clock_named(luaL_checkstring(lua, index));
  if (clock == CLOCK_KIND_COUNT)
    luaL_error(lua, "a clock is \"simulation\", \"active\" or \"wall\"");
  return clock;
}

static int return_number(lua_State *lua, double number) {
  lua_pushnumber(lua, number);
  return 1;
}

static int return_integer(lua_State *lua, lua_Integer integer) {
  lua_pushinteger(lua, integer);
  return 1;
}

static int return_flag(lua_State *lua, bool flag) {
  lua_pushboolean(lua, flag);
  return 1;
}

static int index_time(lua_State *lua) {
  const char *name = luaL_checkstring(lua, 2);
  GameTime values = game_time(game_to_read(lua));
  const struct {
    const char *name;
    double number;
  } numbers[] = {{"now", values.now},
                 {"dt", values.dt},
                 {"scale", values.scale},
                 {"effective_scale", values.effective_scale},
                 {"unscaled_dt", values.unscaled_dt},
                 {"unscaled_now", values.unscaled_now},
                 {"fixed_dt", values.fixed_dt}};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    if (strcmp(name, numbers[i].name) == 0)
      return return_number(lua, numbers[i].number);
  }
  if (strcmp(name, "paused") == 0)
    return return_flag(lua, values.paused);
  if (strcmp(name, "frame") == 0)
    return return_integer(lua, values.frame);
  return luaL_error(lua, "tickd.time has no \"%s\"", name);
}

static int assign_time(lua_State *lua) {
  return luaL_error(lua, "tickd.time is read-only; to change the scale, call tickd.set_scale");
}

static int index_settings(lua_State *lua) {
  game_to_read(lua);
  return luaL_error(lua, "game.settings declares no \"%s\"", luaL_checkstring(lua, 2));
}

static int api_clock(lua_State *lua) {
  return return_number(lua, game_clock(game_to_read(lua), clock_at(lua, 1)));
}

static int api_deadline_remaining(lua_State *lua) {
  return return_number(lua, game_deadline_remaining(game_to_read(lua)));
}

static int api_set_scale(lua_State *lua) {
  game_set_scale(game_to_change(lua), luaL_checknumber(lua, 1));
  return 0;
}

int api_random(lua_State *lua) {
  Game *game = game_to_change(lua);
  budget_charge(lua, WORK_PER_API_CALL);
  if (lua_isnone(lua, 1))
    return return_number(lua, game_random(game));
  int last = lua_isnone(lua, 2) ? 1 : 2;
  lua_Integer low = last == 1 ? 1 : luaL_checkinteger(lua, 1), high = luaL_checkinteger(lua, last);
  luaL_argcheck(lua, low <= high, last, "the range is empty");
  uint64_t count = (uint64_t)high - (uint64_t)low + 1;
  luaL_argcheck(lua, count != 0, last, "the range is too large");
  uint64_t drawn = (uint64_t)low + game_random_below(game, count);
  return return_integer(lua, (lua_Integer)drawn);
}

static int api_shuffle(lua_State *lua) {
  Game *game = game_to_change(lua);
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_Integer count = (lua_Integer)lua_rawlen(lua, 1);
  budget_charge_each(lua, (double)count, 2 * WORK_PER_API_CALL);
  for (; count > 1; count--) {
    lua_Integer drawn = 1 + (lua_Integer)game_random_below(game, (uint64_t)count);
    lua_rawgeti(lua, 1, count);
    lua_rawgeti(lua, 1, drawn);
    lua_rawseti(lua, 1, count);
    lua_rawseti(lua, 1, drawn);
  }
  lua_settop(lua, 1);
  return 1;
}

// Pops a value into the table of timers' functions.
static void set_timer_function(lua_State *lua, int tag) {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_TIMERS);
  lua_insert(lua, -2);
  lua_rawseti(lua, -2, tag);
  lua_pop(lua, 1);
}

// A script's handle on a timer is its tag and the engine's id in one integer.
static int set_timer(lua_State *lua, TimerId (*set)(Game *, ClockKind, double, int)) {
  Game *game = game_to_change(lua);
  double seconds = luaL_checknumber(lua, 1);
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  ClockKind clock = clock_at(lua, 3);
  Instance *instance = instance_of(lua);
  if (instance->timer_count == LIMIT_TIMERS)
    return luaL_error(lua, "more than %d timers at once", LIMIT_TIMERS);
  budget_charge(lua, WORK_PER_TIMER + instance->timer_count++);
  int tag = (int)(++instance->last_timer_tag & INT32_MAX);
  lua_settop(lua, 2);
  set_timer_function(lua, tag);
  return return_integer(lua, (lua_Integer)tag << 32 | set(game, clock, seconds, tag));
}

static int api_after(lua_State *lua) {
  return set_timer(lua, game_after);
}

static int api_every(lua_State *lua) {
  return set_timer(lua, game_every);
}

static void forget_timer(lua_State *lua, int tag) {
  instance_of(lua)->timer_count--;
  lua_pushnil(lua);
  set_timer_function(lua, tag);
}

static int api_cancel(lua_State *lua) {
  Game *game = game_to_change(lua);
  lua_Integer handle = luaL_optinteger(lua, 1, 0);
  budget_charge(lua, instance_of(lua)->timer_count);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_TIMERS);
  bool was_set =
      lua_rawgeti(lua, -1, handle >> 32) != LUA_TNIL && game_cancel(game, (TimerId)handle);
  if (was_set)
    forget_timer(lua, (int)(handle >> 32));
  return return_flag(lua, was_set);
}

void api_push_timer(lua_State *lua, int tag, bool last) {
  // The engine looks through every timer to find the next.
  budget_charge(lua, WORK_PER_TIMER + 2 * instance_of(lua)->timer_count);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_TIMERS);
  lua_rawgeti(lua, -1, tag);
  if (last)
    forget_timer(lua, tag);
}

static int api_seats(lua_State *lua) {
  return return_integer(lua, game_seat_count(game_to_read(lua)));
}

static int api_score(lua_State *lua) {
  return return_integer(lua, game_score(game_to_read(lua), seat_at(lua, 1)));
}

static int api_set_score(lua_State *lua) {
  game_set_score(game_to_change(lua), seat_at(lua, 2), luaL_checkinteger(lua, 1));
  return 0;
}

static int api_add_score(lua_State *lua) {
  Game *game = game_to_change(lua);
  int seat = seat_at(lua, 2);
  int64_t points = max_i64(INT64_MIN / 2, min_i64(luaL_checkinteger(lua, 1), INT64_MAX / 2));
  game_set_score(game, seat, game_score(game, seat) + points);
  return return_integer(lua, game_score(game, seat));
}

static int api_outcome(lua_State *lua) {
  Outcome outcome = game_outcome(game_to_read(lua), seat_at(lua, 1));
  lua_pushstring(lua, outcome == OUTCOME_NONE ? NULL : outcome_name(outcome));
  return 1;
}

static int api_finish(lua_State *lua) {
  static const char *const names[] = {"won", "lost", "timeout", NULL};
  Game *game = game_to_change(lua);
  Outcome outcome = (Outcome)(OUTCOME_WON + luaL_checkoption(lua, 1, NULL, names));
  if (lua_isnoneornil(lua, 2))
    game_end(game, outcome);
  else
    game_end_seat(game, seat_at(lua, 2), outcome);
  return 0;
}

static int api_refuse(lua_State *lua) {
  static const char *const names[] = {"input_refused", "bad_input", "out_of_turn", NULL};
  static const ErrorCode codes[] = {ERROR_INPUT_REFUSED, ERROR_BAD_INPUT, ERROR_OUT_OF_TURN};
  const char *message = luaL_checkstring(lua, 1);
  budget_charge(lua, 50 + (int64_t)lua_rawlen(lua, 1) / BYTES_PER_WORK);
  game_refuse(game_to_change(lua), codes[luaL_checkoption(lua, 2, names[0], names)], message);
  return 0;
}

static int api_set_seat_clock(lua_State *lua) {
  game_set_seat_clock(game_to_change(lua), seat_at(lua, 2), luaL_checknumber(lua, 1));
  return 0;
}

static int api_run_seat_clock(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TBOOLEAN);
  game_run_seat_clock(game_to_change(lua), seat_at(lua, 2), lua_toboolean(lua, 1));
  return 0;
}

static int api_seat_clock(lua_State *lua) {
  push_track(lua, game_seat_clock(game_to_read(lua), seat_at(lua, 1)));
  return 1;
}

// Reads a member of a track's description. A `fallback` of NaN means that it is required.
static double track_number(lua_State *lua, const char *key, double fallback) {
  int type = lua_getfield(lua, 1, key);
  double number = type == LUA_TNIL ? fallback : type == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
  if (isnan(number) || (isinf(number) && !isinf(fallback)))
    luaL_error(lua, "the track's \"%s\" must be a finite number", key);
  lua_pop(lua, 1);
  return number;
}

// A misspelt member would leave the track standing still without a word. The error does not name
// it: which one comes first may differ in a replay.
static void check_members(lua_State *lua, const char *const *names, const char *sentence) {
  for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
    const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
    const char *const *name = names;
    while (*name && strcmp(*name, key) != 0)
      name++;
    if (!*name)
      luaL_error(lua, "%s", sentence);
  }
}

static Track begin_track(lua_State *lua, TrackKind kind) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  budget_charge(lua, 4 * WORK_PER_API_CALL);
  lua_getfield(lua, 1, "clock");
  ClockKind clock = clock_at(lua, -1);
  return (Track){kind, clock, track_number(lua, "at", game_clock(game_to_read(lua), clock))};
}

static int api_motion(lua_State *lua) {
  Track track = begin_track(lua, TRACK_MOTION);
  static const char *const members[] = {"start", "rate",  "acceleration", "min",
                                        "max",   "clock", "at",           NULL};
  check_members(lua, members,
                "a motion takes only start, rate, acceleration, min, max, clock and at");
  track.motion.start = track_number(lua, "start", NAN);
  track.motion.rate = track_number(lua, "rate", 0);
  track.motion.acceleration = track_number(lua, "acceleration", 0);
  track.motion.min = track_number(lua, "min", -INFINITY);
  track.motion.max = track_number(lua, "max", INFINITY);
  push_track(lua, track);
  return 1;
}

static int api_tween(lua_State *lua) {
  Track track = begin_track(lua, TRACK_TWEEN);
  static const char *const members[] = {"from", "to", "duration", "easing", "clock", "at", NULL};
  check_members(lua, members, "a tween takes only from, to, duration, easing, clock and at");
  track.tween.from = track_number(lua, "from", NAN);
  track.tween.to = track_number(lua, "to", NAN);
  track.tween.duration = fmax(0, track_number(lua, "duration", NAN));
  lua_getfield(lua, 1, "easing");
  track.tween.easing = easing_named(luaL_optstring(lua, -1, easing_name(EASE_LINEAR)));
  if (track.tween.easing == EASING_COUNT)
    return luaL_error(lua, "an easing is \"linear\", \"in\", \"out\" or \"in-out\"");
  push_track(lua, track);
  return 1;
}

static int api_value(lua_State *lua) {
  const Track *track = to_track(lua, 1);
  luaL_argexpected(lua, track, 1, "track");
  return return_number(lua, game_track_value(game_to_read(lua), track));
}

static int api_object(lua_State *lua) {
  if (lua_isnone(lua, 1))
    lua_newtable(lua);
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_argcheck(lua, !lua_getmetatable(lua, 1), 1, "it has a metatable already");
  lua_settop(lua, 1);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_OBJECT);
  lua_setmetatable(lua, 1);
  return 1;
}

#define ROW(name)                                                                                  \
  { #name, api_##name }
// clang-format off
static const luaL_Reg functions[] = {
    ROW(clock), ROW(deadline_remaining), ROW(set_scale), ROW(after), ROW(every), ROW(cancel),
    ROW(motion), ROW(tween), ROW(value), ROW(object), ROW(shuffle),
    ROW(seats), ROW(score), ROW(set_score), ROW(add_score), ROW(outcome), ROW(finish), ROW(refuse),
    ROW(set_seat_clock), ROW(run_seat_clock), ROW(seat_clock), {0}};
// clang-format on

static void push_with_metamethods(lua_State *lua, const luaL_Reg *metamethods) {
  lua_newtable(lua);
  lua_newtable(lua);
  luaL_setfuncs(lua, metamethods, 0);
  lua_setmetatable(lua, -2);
}

void api_open(lua_State *lua) {
  lua_newtable(lua);
  lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_TIMERS);
  lua_newtable(lua);
  lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_OBJECT);

  lazy_push_library(lua, functions);
  push_with_metamethods(lua,
                        (luaL_Reg[]){{"__index", index_time}, {"__newindex", assign_time}, {0}});
  lua_setfield(lua, -2, "time");
  push_with_metamethods(lua, (luaL_Reg[]){{"__index", index_settings}, {0}});
  lua_pushvalue(lua, -1);
  lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_SETTINGS);
  lua_setfield(lua, -2, "settings");
  lua_setglobal(lua, "tickd");
}

void api_load_settings(lua_State *lua) {
  const Instance *instance = instance_of(lua);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_SETTINGS);
  for (int i = 0; i < (int)instance->script->setting_count; i++) {
    const GameSetting *setting = &instance->script->settings[i];
    double number = game_setting(instance->game, i);
    if (setting->kind == SETTING_TEXT)
      lua_pushstring(lua, game_setting_text(instance->game, i));
    else if (setting->kind == SETTING_FLAG)
      lua_pushboolean(lua, number != 0);
    else
      push_number(lua, number);
    lua_setfield(lua, -2, setting->name);
  }
  lua_pop(lua, 1);
}
