// Bots: what a simulated player sees, and how it chooses an input. A new bot is one row in bot.c.
#pragma once

#include "core/clock.h"
#include "proto/json.h"

typedef struct LuaBot LuaBot;

// What one player knows of its round. Everything but `random` and `lua` starts anew each round.
typedef struct {
  cJSON *view; // kept only for a bot that reads it
  double seconds[CLOCK_KIND_COUNT], deadline_remaining_seconds;
  int seat;
  bool waiting; // an earlier input has no answer yet
  uint64_t random;
  int last_choice;
  Buffer notes; // the bot's own
  LuaBot *lua;  // the thread's
  int lua_notes;
} Mind;

typedef struct {
  const char *name;
  bool reads_view;
  // Writes an input's `data`, or nothing to let the turn pass. Returns false if the bot is broken.
  bool (*move)(Mind *mind, Buffer *data, Failure *failure);
  void (*notice)(Mind *mind); // after each change of the view; may be NULL
} Bot;

extern const Bot gems_bot, zigzag_bot, memory_bot, quiz_bot, typing_bot, lua_bot;

// By its own name, which is that of its game, or by a path that ends in .lua. NULL if none.
const Bot *bot_named(const char *name);
// Applies a `state`, copying what it keeps.
void mind_see(Mind *mind, const cJSON *view, bool full);
// A number, or a track's value now. NaN for anything else.
double mind_value(const Mind *mind, const cJSON *value);
// From 0 to `bound` - 1. The same --seed gives the same choices.
int64_t mind_random(Mind *mind, int64_t bound);
void mind_forget(Mind *mind);

// One Lua state, for one thread. Returns NULL after a failure.
LuaBot *lua_bot_open(const char *path, int seed, Failure *failure);
void lua_bot_forget(Mind *mind);
void lua_bot_close(LuaBot *bot);

static inline const cJSON *member(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}
