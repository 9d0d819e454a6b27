#include "clients/load/bot.h"

#include <math.h>

#include "core/track.h"
#include "proto/memory.h"

static const Bot idle_bot = {"idle"};
static const Bot *const bots[] = {&gems_bot,   &memory_bot, &quiz_bot,
                                  &typing_bot, &zigzag_bot, &idle_bot};

const Bot *bot_named(const char *name) {
  const char *extension = strrchr(name, '.');
  if (extension && strcasecmp(extension, ".lua") == 0)
    return &lua_bot;
  for (size_t i = 0; i < COUNT_OF(bots); i++) {
    if (strcmp(bots[i]->name, name) == 0)
      return bots[i];
  }
  return NULL;
}

void mind_see(Mind *mind, const cJSON *view, bool full) {
  if (full)
    cJSON_Delete(mind->view);
  mind->view = full ? cJSON_Duplicate(view, true) : json_merge_patch(mind->view, view);
}

static double number_or(const cJSON *object, const char *key, double fallback) {
  double number = json_get_number(object, key);
  return isnan(number) ? fallback : number;
}

double mind_value(const Mind *mind, const cJSON *value) {
  const char *kind = json_get_text(value, "$track");
  if (!kind)
    return cJSON_GetNumberValue(value);
  const char *clock_name = json_get_text(value, "clock"), *easing = json_get_text(value, "easing");
  ClockKind clock = clock_name ? clock_named(clock_name) : CLOCK_SIMULATION;
  Easing ease = easing ? easing_named(easing) : EASE_LINEAR;
  if (clock == CLOCK_KIND_COUNT || ease == EASING_COUNT)
    return NAN;
  double at = number_or(value, "at", 0);
  Track track;
  if (strcmp(kind, "tween") == 0) {
    track = track_tween(clock, at, number_or(value, "from", 0), number_or(value, "to", 0),
                        number_or(value, "duration", 0), ease);
  } else {
    track = track_motion(clock, at, number_or(value, "start", 0), number_or(value, "rate", 0));
    track.motion.acceleration = number_or(value, "acceleration", 0);
    track.motion.min = number_or(value, "min", -INFINITY);
    track.motion.max = number_or(value, "max", INFINITY);
  }
  return track_value(&track, mind->seconds[clock]);
}

// SplitMix64.
int64_t mind_random(Mind *mind, int64_t bound) {
  uint64_t bits = mind->random += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bound > 0 ? (int64_t)((bits ^ bits >> 31) % (uint64_t)bound) : 0;
}

void mind_forget(Mind *mind) {
  cJSON_Delete(mind->view);
  buffer_free(&mind->notes);
  lua_bot_forget(mind);
  *mind = (Mind){.random = mind->random, .lua = mind->lua};
}
