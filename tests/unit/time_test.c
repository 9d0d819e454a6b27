// The time rules of docs/time.md, on a virtual clock.
#include <math.h>

#include "core/random.h"
#include "games/game.h"
#include "tests/support/trial.h"

static void view_nothing(Game *game, int viewer, View *view) {
  (void)game, (void)viewer, (void)view;
}

static void score_a_point(Game *game, int seat, const cJSON *data) {
  game_set_score(game, seat, game_score(game, seat) + 1);
  if (cJSON_IsTrue(data))
    game_end_seat(game, seat, OUTCOME_WON);
}

static const GameProgram idle_program = {.hooks = {.view = view_nothing, .input = score_a_point}};
static const GameType idle_game = {"idle", 1, .program = &idle_program};

static Rules *idle_rules(ClockKind deadline, int64_t pause_budget_ns) {
  Rules *rules = trial_rules(&idle_game);
  rules->deadline = deadline;
  rules->pause_budget_ns = pause_budget_ns;
  return rules;
}

static Trial start(ClockKind deadline, int64_t pause_budget_ns) {
  return trial_start(idle_rules(deadline, pause_budget_ns), 1, 1);
}

static void expect_clocks(const Trial *trial, int simulation_ms, int active_ms, int wall_ms) {
  assert_int_equal(trial_clock(trial, CLOCK_SIMULATION), MS(simulation_ms));
  assert_int_equal(trial_clock(trial, CLOCK_ACTIVE), MS(active_ms));
  assert_int_equal(trial_clock(trial, CLOCK_WALL), MS(wall_ms));
}

static void clocks_follow_the_table(void **state) {
  (void)state;
  Trial trial = start(CLOCK_ACTIVE, NEVER_NS);
  trial_gap(&trial, MS(1000));
  expect_clocks(&trial, 50, 1000, 1000);
  trial_event(&trial, EVENT_HOST_SCALE, 2 * SCALE_ONE);
  trial_wait(&trial, MS(100));
  expect_clocks(&trial, 250, 1100, 1100);
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(500));
  expect_clocks(&trial, 250, 1100, 1600);
  trial_event(&trial, EVENT_RESUME, 0);
  trial_gap(&trial, MS(3000));
  expect_clocks(&trial, 250, 1100, 4600);
  RoundStatus status = round_status(trial.round);
  assert_int_equal(status.readings.dropped_ns, MS(950));
  assert_int_equal(status.readings.outage_ns, MS(3000));
  assert_true(status.scale == 2);
  trial_end(&trial);
}

static void a_gap_cannot_take_back_time_that_was_played(void **state) {
  (void)state;
  Trial trial = start(CLOCK_ACTIVE, 0);
  trial_wait(&trial, MS(40));
  trial.now_ns = MS(3000);
  trial_event(&trial, EVENT_OUTAGE, MS(3000));
  expect_clocks(&trial, 40, 40, 3000);
  trial_end(&trial);
}

static void a_round_ends_at_its_deadline_however_late_that_is_noticed(void **state) {
  (void)state;
  const int wall_ms[CLOCK_KIND_COUNT] = {10000 + 25000, 10000 + 75000, 75000};
  for (ClockKind deadline = 0; deadline < CLOCK_KIND_COUNT; deadline++) {
    Trial trial = start(deadline, NEVER_NS);
    trial_event(&trial, EVENT_HOST_SCALE, 3 * SCALE_ONE);
    trial_event(&trial, EVENT_PAUSE, 0);
    trial_wait(&trial, MS(10000));
    trial_event(&trial, EVENT_RESUME, 0);
    trial_wait(&trial, MS(500000));
    SeatResult result = round_result(trial.round, 0);
    assert_int_equal(result.outcome, OUTCOME_TIMEOUT);
    assert_int_equal(result.ranking_ns, MS(75000));
    assert_int_equal(result.deadline_remaining_ns, 0);
    assert_int_equal(result.readings.ns[CLOCK_WALL], MS(wall_ms[deadline]));
    trial_end(&trial);
  }
}

static void an_input_counts_only_before_the_deadline(void **state) {
  (void)state;
  Trial trial = start(CLOCK_ACTIVE, 0);
  trial.now_ns = MS(75000) - 1;
  assert_true(trial_input(&trial, 0, "0"));
  trial.now_ns++;
  assert_false(trial_input(&trial, 0, "0"));
  assert_int_equal(trial.refusal.code, ERROR_ROUND_OVER);
  assert_int_equal(round_result(trial.round, 0).score, 1);
  trial_end(&trial);
}

static void pausing_is_refused_by_default_and_ends_with_its_budget(void **state) {
  (void)state;
  Trial trial = start(CLOCK_ACTIVE, 0);
  assert_false(trial_event(&trial, EVENT_PAUSE, 0));
  assert_int_equal(trial.refusal.code, ERROR_PAUSE_REFUSED);
  assert_false(trial_event(&trial, EVENT_SCALE, SCALE_ONE / 2));
  trial_end(&trial);

  trial = start(CLOCK_ACTIVE, MS(2000));
  trial_event(&trial, EVENT_PAUSE, 0);
  assert_false(trial_input(&trial, 0, "0"));
  assert_int_equal(trial.refusal.code, ERROR_PAUSED);
  trial_wait(&trial, MS(5000));
  expect_clocks(&trial, 3000, 3000, 5000);
  assert_false(trial_event(&trial, EVENT_PAUSE, 0));
  trial_end(&trial);
}

static void a_host_pause_over_a_players_counts_once_and_costs_nothing(void **state) {
  (void)state;
  Trial trial = start(CLOCK_ACTIVE, MS(30000));
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(1000));
  trial_event(&trial, EVENT_HOST_PAUSE, 0);
  trial_wait(&trial, MS(60000));
  trial_event(&trial, EVENT_HOST_RESUME, 0);
  assert_int_equal(round_status(trial.round).holders, HOLDER_PLAYER);
  assert_int_equal(round_status(trial.round).pause_remaining_ns, MS(29000));
  expect_clocks(&trial, 0, 0, 61000);
  trial_end(&trial);
}

static void a_lost_connection_pauses_while_budget_remains_then_abandons(void **state) {
  (void)state;
  Rules *rules = idle_rules(CLOCK_ACTIVE, MS(5000));
  rules->abandon_after_ns = MS(20000);
  Trial trial = trial_start(rules, 1, 1);
  trial_event(&trial, EVENT_LEAVE, 0);
  trial_wait(&trial, MS(2000));
  trial_event(&trial, EVENT_RETURN, 0);
  assert_int_equal(round_status(trial.round).holders, 0);
  trial_event(&trial, EVENT_LEAVE, 0);
  trial_wait(&trial, MS(60000));
  assert_int_equal(round_result(trial.round, 0).outcome, OUTCOME_ABANDONED);
  expect_clocks(&trial, 17000, 17000, 22000);
  trial_end(&trial);
}

static void after_a_crash_a_round_is_held_for_its_player_30_seconds_at_most(void **state) {
  (void)state;
  const int remaining_ms[CLOCK_KIND_COUNT] = {35000, 35000, 15000};
  for (ClockKind deadline = 0; deadline < CLOCK_KIND_COUNT; deadline++) {
    Trial trial = start(deadline, 0);
    trial.now_ns = MS(60000);
    trial_event(&trial, EVENT_RECOVERY, MS(20000));
    assert_int_equal(round_status(trial.round).deadline_remaining_ns, MS(remaining_ms[deadline]));
    trial_wait(&trial, MS(31000));
    if (deadline == CLOCK_WALL)
      expect_clocks(&trial, 40000, 40000, 75000);
    else
      expect_clocks(&trial, 41000, 41000, 91000);
    trial_end(&trial);
  }
}

static void a_window_closes_on_the_wall_clock_even_in_a_pause(void **state) {
  (void)state;
  Trial trial = start(CLOCK_ACTIVE, NEVER_NS);
  trial_event(&trial, EVENT_CLOSES, MS(10000));
  assert_int_equal(round_status(trial.round).deadline_remaining_ns, MS(10000));
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(11000));
  assert_int_equal(round_result(trial.round, 0).outcome, OUTCOME_TIMEOUT);
  expect_clocks(&trial, 0, 0, 10000);
  trial_end(&trial);
}

static void impossible_scales_mean_zero(void **state) {
  (void)state;
  const double impossible[] = {0, -1, NAN, INFINITY, -INFINITY};
  for (size_t i = 0; i < COUNT_OF(impossible); i++)
    assert_int_equal(scale_to_millionths(impossible[i]), 0);
  assert_int_equal(scale_to_millionths(100), 16 * SCALE_ONE);
}

static Trial start_lagging(int round_trip_ms) {
  Rules *rules = idle_rules(CLOCK_ACTIVE, 0);
  rules->lag_allowance_ns = MS(250);
  Trial trial = trial_start(rules, 1, 1);
  trial_event(&trial, EVENT_LAG, MS(round_trip_ms));
  return trial;
}

static SeatResult win_at(int round_trip_ms, int read_at_ms) {
  Trial trial = start_lagging(round_trip_ms);
  trial_event(&trial, EVENT_LAG, MS(5000));
  trial.now_ns = MS(read_at_ms);
  trial_input(&trial, 0, "true");
  SeatResult result = round_result(trial.round, 0);
  trial_end(&trial);
  return result;
}

static void lag_is_credited_once_and_within_the_allowance(void **state) {
  (void)state;
  assert_int_equal(win_at(20, 320).ranking_ns, MS(300));
  assert_int_equal(win_at(200, 450).ranking_ns, MS(250));
  assert_int_equal(win_at(200, 450).raw_ns, MS(450));
  assert_int_equal(win_at(3000, 1000).lag_credit_ns, MS(250));
  assert_int_equal(win_at(200, 75150).ranking_ns, MS(74950));
  assert_int_equal(win_at(200, 75200).outcome, OUTCOME_TIMEOUT);

  Trial trial = start_lagging(200);
  trial.now_ns = MS(75010);
  assert_true(trial_input(&trial, 0, "0"));
  assert_false(trial_input(&trial, 0, "0"));
  assert_int_equal(round_result(trial.round, 0).score, 1);
  assert_int_equal(round_result(trial.round, 0).ranking_ns, MS(75000));
  trial_end(&trial);
}

// The table again, a millisecond at a time.
typedef struct {
  int64_t simulation_millionths, active_ms, wall_ms, dropped_ms, outage_ms, budget_ms, scale;
  bool player, host;
  ClockKind deadline;
} Model;

static bool model_is_over(const Model *model) {
  const int64_t readings_ms[] = {model->simulation_millionths / SCALE_ONE, model->active_ms,
                                 model->wall_ms};
  return readings_ms[model->deadline] >= 75000;
}

static void model_gap(Model *model, int64_t gap_ms) {
  for (int64_t ms = 0; ms < gap_ms; ms++) {
    model->wall_ms++;
    if (gap_ms > 2000) {
      model->outage_ms++;
    } else if (!model->player && !model->host) {
      model->active_ms++;
      model->simulation_millionths += ms < 50 ? model->scale : 0;
      model->dropped_ms += ms >= 50;
    } else if (!model->host && --model->budget_ms == 0) {
      model->player = false;
    }
  }
}

static void do_something(Trial *trial, Model *model, Random *random) {
  switch (random_below(random, 10)) {
  case 0:
    model->player |= model->budget_ms > 0;
    trial_event(trial, EVENT_PAUSE, 0);
    break;
  case 1:
  case 2:
    model->player = false;
    trial_event(trial, EVENT_RESUME, 0);
    break;
  case 3:
    model->host = random_below(random, 3) == 0;
    trial_event(trial, model->host ? EVENT_HOST_PAUSE : EVENT_HOST_RESUME, 0);
    break;
  case 4:
    model->scale = (int64_t)random_below(random, 16 * SCALE_ONE);
    trial_event(trial, EVENT_HOST_SCALE, model->scale);
    break;
  default: {
    int64_t gap_ms = (int64_t)random_below(random, random_below(random, 8) ? 60 : 3000);
    model_gap(model, gap_ms);
    trial_gap(trial, MS(gap_ms));
  }
  }
}

static void any_mix_of_events_keeps_the_table_true(void **state) {
  (void)state;
  for (uint8_t seed = 0; seed < 200; seed++) {
    Random random = {{seed}};
    Model model = {.budget_ms = 4000, .scale = SCALE_ONE, .deadline = seed % CLOCK_KIND_COUNT};
    Trial trial = start(model.deadline, MS(model.budget_ms));
    // Each seed is a restart: a new round, whatever state the last was left in.
    for (uint64_t left = random_below(&random, 2000); left > 0; left--) {
      do_something(&trial, &model, &random);
      assert_int_equal(round_ended(trial.round), model_is_over(&model));
      if (round_ended(trial.round)) {
        assert_int_equal(trial_clock(&trial, model.deadline), MS(75000));
        break;
      }
      RoundStatus status = round_status(trial.round);
      assert_int_equal(status.readings.ns[CLOCK_SIMULATION], model.simulation_millionths);
      assert_int_equal(status.readings.ns[CLOCK_ACTIVE], MS(model.active_ms));
      assert_int_equal(status.readings.ns[CLOCK_WALL], MS(model.wall_ms));
      assert_int_equal(status.readings.dropped_ns, MS(model.dropped_ms));
      assert_int_equal(status.readings.outage_ns, MS(model.outage_ms));
      assert_int_equal(status.pause_remaining_ns, MS(model.budget_ms));
    }
    trial_end(&trial);
  }
}

static void the_instant_of_a_reading_is_the_first_that_reaches_it(void **state) {
  (void)state;
  Random random = {{7}};
  Clock clock = clock_start();
  for (int i = 0; i < 20000; i++) {
    int64_t now_ns = clock.anchor.ns[CLOCK_WALL] + (int64_t)random_below(&random, SECOND_NS);
    clock_set_scale(&clock, now_ns, 1 + (int32_t)random_below(&random, 16 * SCALE_ONE));
    int64_t reading_ns =
        clock.anchor.ns[CLOCK_SIMULATION] + 1 + (int64_t)random_below(&random, MS(90));
    int64_t at_ns = clock_instant_of(&clock, CLOCK_SIMULATION, reading_ns);
    assert_true(clock_read(&clock, at_ns).ns[CLOCK_SIMULATION] >= reading_ns);
    assert_true(clock_read(&clock, at_ns - 1).ns[CLOCK_SIMULATION] < reading_ns);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(clocks_follow_the_table),
      cmocka_unit_test(a_gap_cannot_take_back_time_that_was_played),
      cmocka_unit_test(a_round_ends_at_its_deadline_however_late_that_is_noticed),
      cmocka_unit_test(an_input_counts_only_before_the_deadline),
      cmocka_unit_test(pausing_is_refused_by_default_and_ends_with_its_budget),
      cmocka_unit_test(a_host_pause_over_a_players_counts_once_and_costs_nothing),
      cmocka_unit_test(a_lost_connection_pauses_while_budget_remains_then_abandons),
      cmocka_unit_test(after_a_crash_a_round_is_held_for_its_player_30_seconds_at_most),
      cmocka_unit_test(a_window_closes_on_the_wall_clock_even_in_a_pause),
      cmocka_unit_test(impossible_scales_mean_zero),
      cmocka_unit_test(lag_is_credited_once_and_within_the_allowance),
      cmocka_unit_test(any_mix_of_events_keeps_the_table_true),
      cmocka_unit_test(the_instant_of_a_reading_is_the_first_that_reaches_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
