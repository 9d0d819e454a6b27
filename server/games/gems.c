// Gem Collector: move a basket to catch the good things that fall, and miss the bad.
#include <math.h>

#include "games/game.h"

enum { DIFFICULTY, LIVES, GOAL, SLOW_MOTION };
static const GameSetting settings[] = {
    [DIFFICULTY] = {"difficulty", SETTING_NUMBER, 1, 0, 10},
    [LIVES] = {"lives", SETTING_WHOLE, 3, 1, 1e9},
    [GOAL] = {"goal", SETTING_WHOLE, 40, 0, 1e9},
    [SLOW_MOTION] = {"slow_motion", SETTING_FLAG, 0, 0, 1},
};

static const double BASKET_SPEED = 500, BASKET_MIN = 45, BASKET_MAX = 755, REACH = 52;
static const double SPAWN_Y = -25, CATCH_FROM_Y = 422, CATCH_TO_Y = 475, GONE_Y = 530;
static const double FALL_ACCELERATION = 1.2;
// A new object falls this far before its edge is in the field.
static const double UNSEEN_FALL = 8;
static const double BURST_SECONDS = 0.6, SLOW_SECONDS = 0.9, SLOW_FACTOR = 0.3;

// No difficulty has more in the air.
enum { MAX_THINGS = 10 };

// A falling object, or the burst that a caught one leaves.
typedef struct {
  double since;
  uint32_t id;
  uint16_t x_tenths;
  bool bad;
} Thing;

static double x_of(const Thing *thing) {
  return thing->x_tenths / 10.0;
}

typedef struct {
  int count;
  Thing items[MAX_THINGS];
} Things;

typedef struct {
  Track basket;
  double spawn_counter;
  int lives;
  uint32_t last_id;
  TimerId slow_timer;
  double slow_since, slow_scale, usual_scale;
  Things objects, bursts;
} Gems;

static void add_thing(Things *things, Thing thing) {
  if (things->count < MAX_THINGS)
    things->items[things->count++] = thing;
}

static void remove_thing(Things *things, int index) {
  things->count--;
  memmove(&things->items[index], &things->items[index + 1],
          (size_t)(things->count - index) * sizeof(Thing));
}

static double speed_at(double seconds, double difficulty) {
  return 150 + 25 * difficulty + FALL_ACCELERATION * seconds;
}

static Track fall_of(const Thing *object, double difficulty) {
  Track fall =
      track_motion(CLOCK_SIMULATION, object->since, SPAWN_Y, speed_at(object->since, difficulty));
  fall.motion.acceleration = FALL_ACCELERATION;
  return fall;
}

static void steer(Game *game, double from_x, double direction) {
  Gems *gems = game_state(game);
  gems->basket = track_motion(CLOCK_SIMULATION, game_clock(game, CLOCK_SIMULATION), from_x,
                              direction * BASKET_SPEED);
  gems->basket.motion.min = BASKET_MIN;
  gems->basket.motion.max = BASKET_MAX;
}

static void start(Game *game) {
  Gems *gems = game_state(game);
  gems->lives = (int)game_setting(game, LIVES);
  steer(game, 400, 0);
}

static void input(Game *game, int seat, const cJSON *data) {
  (void)seat;
  Gems *gems = game_state(game);
  double direction = json_get_number(data, "direction");
  if (direction != -1 && direction != 0 && direction != 1)
    game_refuse(game, ERROR_BAD_INPUT, "\"direction\" must be -1, 0 or 1.");
  else if (direction * BASKET_SPEED != gems->basket.motion.rate)
    steer(game, game_track_value(game, &gems->basket), direction);
}

static void begin_slow_moment(Game *game) {
  Gems *gems = game_state(game);
  if (!game_cancel(game, gems->slow_timer) || game_time(game).scale != gems->slow_scale) {
    gems->usual_scale = game_time(game).scale;
    game_set_scale(game, gems->usual_scale * SLOW_FACTOR);
    gems->slow_scale = game_time(game).scale;
  }
  gems->slow_since = game_clock(game, CLOCK_ACTIVE);
  gems->slow_timer = game_after(game, CLOCK_ACTIVE, SLOW_SECONDS, 0);
}

static void end_slow_moment(Game *game, int tag, bool last) {
  (void)tag, (void)last;
  Gems *gems = game_state(game);
  gems->slow_timer = 0;
  // A speed that the player or the host chose meanwhile stands.
  if (game_time(game).scale == gems->slow_scale)
    game_set_scale(game, gems->usual_scale);
}

static void catch_object(Game *game, Thing object, double now) {
  Gems *gems = game_state(game);
  object.since = now;
  add_thing(&gems->bursts, object);
  if (!object.bad) {
    game_set_score(game, 0, game_score(game, 0) + 1);
    if ((double)game_score(game, 0) == game_setting(game, GOAL))
      game_end(game, OUTCOME_WON);
  } else if (--gems->lives == 0) {
    game_end(game, OUTCOME_LOST);
  } else if (game_setting(game, SLOW_MOTION)) {
    begin_slow_moment(game);
  }
}

static double spawn_seconds(double difficulty) {
  return 0.52 - 0.035 * difficulty;
}

static bool update_fixed(Game *game, double dt) {
  Gems *gems = game_state(game);
  double now = game_clock(game, CLOCK_SIMULATION), difficulty = game_setting(game, DIFFICULTY);
  bool changed = false;

  gems->spawn_counter += dt;
  if (gems->spawn_counter >= spawn_seconds(difficulty)) {
    gems->spawn_counter = 0;
    uint16_t x_tenths = (uint16_t)(400 + game_random_below(game, 7201));
    bool bad = game_random(game) < 0.23 + 0.015 * difficulty;
    add_thing(&gems->objects, (Thing){now, ++gems->last_id, x_tenths, bad});
    changed = true;
  }

  // What has left the field or faded is not drawn, so its removal can wait for the next change.
  if (gems->bursts.count && now >= gems->bursts.items[0].since + BURST_SECONDS)
    remove_thing(&gems->bursts, 0);
  for (int i = 0; i < gems->objects.count; i++) {
    Thing object = gems->objects.items[i];
    Track fall = fall_of(&object, difficulty);
    double y = track_value(&fall, now);
    if (y <= CATCH_FROM_Y)
      break; // later objects are higher still
    bool caught = y < CATCH_TO_Y && fabs(x_of(&object) - track_value(&gems->basket, now)) < REACH;
    if (caught || y >= GONE_Y)
      remove_thing(&gems->objects, i--);
    if (caught)
      catch_object(game, object, now);
    changed |= caught;
  }
  return changed;
}

// Until a new object shows at the top of the field, or one could be caught.
static double quiet_for(Game *game) {
  const Gems *gems = game_state(game);
  double now = game_clock(game, CLOCK_SIMULATION), difficulty = game_setting(game, DIFFICULTY);
  double speed = speed_at(now + 1, difficulty), basket_x = track_value(&gems->basket, now);
  double quiet = spawn_seconds(difficulty) - gems->spawn_counter + UNSEEN_FALL / speed;
  for (int i = 0; i < gems->objects.count; i++) {
    const Thing *object = &gems->objects.items[i];
    Track fall = fall_of(object, difficulty);
    double y = track_value(&fall, now), until_level = (CATCH_FROM_Y - y) / speed;
    if (until_level >= quiet)
      break;
    double apart = fabs(x_of(object) - basket_x) - REACH;
    bool nearing = (x_of(object) - basket_x) * gems->basket.motion.rate > 0;
    if (y < CATCH_TO_Y && (apart < 0 || nearing))
      quiet = fmin(quiet, fmax(until_level, apart / BASKET_SPEED) + 1.0 / STEPS_PER_SECOND);
  }
  return quiet;
}

static void view_thing(View *view, const Thing *thing, const char *key, Track track) {
  view_open_object(view, VIEW_ID(thing->id));
  view_number(view, "x", x_of(thing));
  view_track(view, key, &track);
  if (thing->bad)
    view_bool(view, "bad", true);
  view_close(view);
}

static void write_view(Game *game, int viewer, View *view) {
  (void)viewer;
  const Gems *gems = game_state(game);
  view_number(view, "score", (double)game_score(game, 0));
  view_number(view, "lives", gems->lives);
  view_number(view, "goal", game_setting(game, GOAL));
  view_track(view, "basket", &gems->basket);

  view_open_object(view, "objects");
  for (int i = 0; i < gems->objects.count; i++) {
    const Thing *object = &gems->objects.items[i];
    view_thing(view, object, "y", fall_of(object, game_setting(game, DIFFICULTY)));
  }
  view_close(view);

  view_open_object(view, "particles");
  for (int i = 0; i < gems->bursts.count; i++) {
    const Thing *burst = &gems->bursts.items[i];
    view_thing(view, burst, "progress",
               track_tween(CLOCK_SIMULATION, burst->since, 0, 1, BURST_SECONDS, EASE_OUT));
  }
  view_close(view);

  if (gems->slow_timer) {
    Track slow = track_tween(CLOCK_ACTIVE, gems->slow_since, 1, 0, SLOW_SECONDS, EASE_IN);
    view_track(view, "slow", &slow);
  }
}

static const GameProgram program = {
    .hooks = {.start = start,
              .input = input,
              .view = write_view,
              .update_fixed = update_fixed,
              .quiet_for = quiet_for,
              .timer = end_slow_moment},
    .state_size = sizeof(Gems),
    .settings = settings,
    .setting_count = COUNT_OF(settings),
};

const GameType gems_game = {.name = "gems", .version = 1, .program = &program};
