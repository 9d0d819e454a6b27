// Two ways to play Gem Collector: to win, and as a fixed workload.
#include <math.h>

#include "clients/load/bot.h"

enum { BASKET_SPEED = 500, CATCH_BOTTOM = 475, REACH = 52, DANGER_FROM = 330 };

static void steer(Mind *mind, Buffer *data, int direction) {
  if (direction == mind->last_choice)
    return;
  mind->last_choice = direction;
  json_open_object(data, NULL);
  json_integer(data, "direction", direction);
  json_close_object(data);
}

static bool zigzag(Mind *mind, Buffer *data, Failure *failure) {
  (void)failure;
  steer(mind, data, (mind->last_choice + 2 + (int)mind_random(mind, 2)) % 3 - 1);
  return true;
}

// How good it is to be at `x` soon: near the lowest gem still in reach, and clear of low bombs.
static double merit(const Mind *mind, double basket, double x) {
  double lowest = -INFINITY, distance = fabs(x - 400), danger = 0;
  const cJSON *objects = member(mind->view, "objects"), *object;
  cJSON_ArrayForEach(object, objects) {
    double object_x = mind_value(mind, member(object, "x"));
    double y = mind_value(mind, member(object, "y"));
    if (!(y < CATCH_BOTTOM))
      continue;
    if (cJSON_IsTrue(member(object, "bad"))) {
      danger += y > DANGER_FROM && fabs(object_x - x) < REACH * 1.3 ? 1000 : 0;
    } else if (y > lowest && fabs(object_x - basket) - REACH < (CATCH_BOTTOM - y) * 2) {
      lowest = y;
      distance = fabs(object_x - x);
    }
  }
  return -distance - danger;
}

static bool collect(Mind *mind, Buffer *data, Failure *failure) {
  (void)failure;
  const double look_ahead_seconds = 0.2;
  double basket = mind_value(mind, member(mind->view, "basket"));
  int best = 0;
  double best_merit = merit(mind, basket, basket);
  for (int direction = -1; direction <= 1; direction += 2) {
    double x = basket + direction * BASKET_SPEED * look_ahead_seconds;
    double its_merit = merit(mind, basket, x);
    if (its_merit > best_merit) {
      best = direction;
      best_merit = its_merit;
    }
  }
  steer(mind, data, best);
  return true;
}

const Bot gems_bot = {"gems", true, collect};
const Bot zigzag_bot = {"zigzag", false, zigzag};
