// What a game sees of time: hooks, time values and timers.
#include "games/game.h"
#include "tests/support/trial.h"

typedef struct {
  char calls[64]; // b, f and u for the first hooks since it was cleared
  double last_dt, sum_dt, sum_unscaled_dt;
  int steps, firings[CLOCK_KIND_COUNT], finishes;
  GameTime seen;
} Probe;

static Probe *probe_of(const Trial *trial) {
  return game_state(trial->round);
}

static bool note(Game *game, char call) {
  Probe *probe = game_state(game);
  size_t length = strlen(probe->calls);
  if (length + 1 < sizeof probe->calls)
    probe->calls[length] = call;
  probe->seen = game_time(game);
  return true;
}

static const char *calls_of(const Trial *trial) {
  static char calls[sizeof probe_of(trial)->calls];
  memcpy(calls, probe_of(trial)->calls, sizeof calls);
  memset(probe_of(trial)->calls, 0, sizeof calls);
  return calls;
}

static bool before(Game *game, double dt) {
  (void)dt;
  return note(game, 'b');
}

static bool fixed(Game *game, double dt) {
  assert_true(dt == 1.0 / 60);
  ((Probe *)game_state(game))->steps++;
  return note(game, 'f');
}

static bool update(Game *game, double dt) {
  Probe *probe = game_state(game);
  probe->last_dt = dt;
  probe->sum_dt += dt * dt; // depends on how time was cut into frames
  probe->sum_unscaled_dt += game_time(game).unscaled_dt;
  return note(game, 'u');
}

static void set_timer(Game *game, int seat, const cJSON *data) {
  (void)seat;
  ClockKind clock = clock_named(json_get_text(data, "clock"));
  double every = json_get_number(data, "every"), after = json_get_number(data, "after");
  TimerId id = every > 0 ? game_every(game, clock, every, (int)clock)
                         : game_after(game, clock, after, (int)clock);
  if (cJSON_HasObjectItem(data, "cancel"))
    assert_true(game_cancel(game, id) && !game_cancel(game, id));
}

static void count_firing(Game *game, int tag, bool last) {
  (void)last;
  ((Probe *)game_state(game))->firings[tag]++;
}

static void finish(Game *game) {
  ((Probe *)game_state(game))->finishes++;
}

static void write_view(Game *game, int viewer, View *view) {
  (void)viewer;
  const Probe *probe = game_state(game);
  view_number(view, "sum", probe->sum_dt);
  view_number(view, "steps", probe->steps);
  view_number(view, "frame", (double)game_time(game).frame);
}

#define COMMON_HOOKS .input = set_timer, .view = write_view, .timer = count_firing, .finish = finish
#define FRAME_HOOKS .update_before = before, .update_fixed = fixed, .update = update
static const GameProgram quiet = {{COMMON_HOOKS}, sizeof(Probe)};
static const GameProgram stepped = {{COMMON_HOOKS, .update_fixed = fixed}, sizeof(Probe)};
static const GameProgram framed = {{COMMON_HOOKS, FRAME_HOOKS}, sizeof(Probe)};
static const GameProgram restless = {
    {COMMON_HOOKS, FRAME_HOOKS}, sizeof(Probe), .update_while_paused = true};

static Trial start(const GameProgram *program) {
  static GameType type = {"probe", 1};
  type.program = program;
  Rules *rules = trial_rules(&type);
  rules->pause_budget_ns = NEVER_NS;
  rules->duration_ns = 3600 * SECOND_NS;
  return trial_start(rules, 1, 1);
}

static void gaps_feed_frames_up_to_the_cap_and_a_pause_feeds_nothing(void **state) {
  (void)state;
  Trial trial = start(&framed);
  trial_gap(&trial, MS(16));
  assert_true(probe_of(&trial)->last_dt == 0.016);
  assert_string_equal(calls_of(&trial), "bu");
  trial_gap(&trial, MS(1000));
  assert_true(probe_of(&trial)->last_dt == 0.05);
  assert_string_equal(calls_of(&trial), "bfffu");
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(1000));
  assert_string_equal(calls_of(&trial), "");
  trial_event(&trial, EVENT_RESUME, 0);
  assert_true(probe_of(&trial)->last_dt == 0);
  assert_string_equal(calls_of(&trial), "bu");
  assert_int_equal(probe_of(&trial)->seen.frame, 3 + 60);
  trial_end(&trial);
}

static void a_game_may_ask_for_frames_while_paused(void **state) {
  (void)state;
  Trial trial = start(&restless);
  trial_event(&trial, EVENT_HOST_SCALE, 2 * SCALE_ONE);
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(20));
  trial_wait(&trial, MS(20));
  assert_string_equal(calls_of(&trial), "bubu");
  GameTime seen = probe_of(&trial)->seen;
  assert_true(seen.paused && seen.scale == 2 && seen.effective_scale == 0 && seen.dt == 0);
  assert_true(seen.unscaled_dt == 0.02 && seen.unscaled_now == 0.04 && seen.now == 0);
  assert_int_equal(seen.frame, 2);
  trial_end(&trial);
}

static void scale_changes_how_many_steps_run_never_their_length(void **state) {
  (void)state;
  const GameProgram *programs[] = {&stepped, &framed};
  for (size_t i = 0; i < COUNT_OF(programs); i++) {
    Trial trial = start(programs[i]);
    trial_wait(&trial, MS(1000));
    assert_int_equal(probe_of(&trial)->steps, 60);
    trial_event(&trial, EVENT_HOST_SCALE, SCALE_ONE / 4);
    for (int visit = 0; visit < 143; visit++)
      trial_wait(&trial, MS(7));
    assert_int_equal(probe_of(&trial)->steps, 75);
    trial_end(&trial);
  }
}

static void time_values_run_for_a_game_without_update_hooks(void **state) {
  (void)state;
  Trial trial = start(&quiet);
  trial_event(&trial, EVENT_HOST_SCALE, SCALE_ONE / 2);
  trial_wait(&trial, MS(2000));
  GameTime values = game_time(trial.round);
  assert_true(values.now == 1 && values.unscaled_now == 2 && values.dt == 0.5 / 60);
  assert_int_equal(values.frame, 120);
  assert_int_equal(round_next_due_ns(trial.round), 3600 * SECOND_NS);
  trial_end(&trial);
}

static void a_repeating_timer_does_not_drift_when_its_handler_is_slow(void **state) {
  (void)state;
  Trial trial = start(&quiet);
  trial_input(&trial, 0, "{\"clock\":\"active\",\"every\":0.05}");
  while (!round_ended(trial.round))
    trial_wait(&trial, round_next_due_ns(trial.round) - trial.now_ns + MS(7));
  assert_int_equal(probe_of(&trial)->firings[CLOCK_ACTIVE], 72000);
  trial_wait(&trial, MS(1000));
  assert_int_equal(probe_of(&trial)->finishes, 1);
  trial_end(&trial);
}

static void timers_follow_the_clock_that_they_name(void **state) {
  (void)state;
  Trial trial = start(&quiet);
  for (ClockKind clock = 0; clock < CLOCK_KIND_COUNT; clock++) {
    trial_input(&trial, 0, "{\"clock\":\"%s\",\"every\":1}", clock_name(clock));
    trial_input(&trial, 0, "{\"clock\":\"%s\",\"after\":1,\"cancel\":1}", clock_name(clock));
  }
  trial_event(&trial, EVENT_HOST_SCALE, 2 * SCALE_ONE);
  trial_wait(&trial, MS(3000));
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(4000));
  assert_memory_equal(probe_of(&trial)->firings, ((int[]){6, 3, 7}), sizeof(int[3]));
  trial_gap(&trial, MS(86400 * 1000 + 500));
  assert_int_equal(probe_of(&trial)->firings[CLOCK_WALL], 8);
  assert_int_equal(round_next_due_ns(trial.round), trial.now_ns + MS(500));
  trial_end(&trial);
}

static void too_many_timers_void_the_round(void **state) {
  (void)state;
  Trial trial = start(&quiet);
  for (int i = 0; i <= LIMIT_TIMERS; i++) {
    assert_false(round_ended(trial.round));
    trial_input(&trial, 0, "{\"clock\":\"wall\",\"after\":9}");
  }
  assert_int_equal(round_result(trial.round, 0).outcome, OUTCOME_VOID);
  assert_int_equal(probe_of(&trial)->finishes, 0);
  trial_end(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gaps_feed_frames_up_to_the_cap_and_a_pause_feeds_nothing),
      cmocka_unit_test(a_game_may_ask_for_frames_while_paused),
      cmocka_unit_test(scale_changes_how_many_steps_run_never_their_length),
      cmocka_unit_test(time_values_run_for_a_game_without_update_hooks),
      cmocka_unit_test(a_repeating_timer_does_not_drift_when_its_handler_is_slow),
      cmocka_unit_test(timers_follow_the_clock_that_they_name),
      cmocka_unit_test(too_many_timers_void_the_round),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
