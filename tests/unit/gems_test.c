#include <math.h>

#include "core/round_state.h"
#include "games/game.h"
#include "tests/support/trial.h"

// The rules as docs/games.md gives them, one step at a time and with no tracks.
typedef struct {
  Random random;
  double difficulty, basket, direction, counter;
  struct {
    double x, y;
    bool bad;
  } objects[32];
  int count, score, lives, step;
  bool too_close_to_call; // an object was on the edge of a catch, to within rounding
} Model;

static void model_step(Model *model) {
  const double dt = 1.0 / 60, d = model->difficulty, t = ++model->step * dt;
  model->basket = fmin(755, fmax(45, model->basket + model->direction * 500 * dt));
  for (int i = 0; i < model->count; i++) {
    double y = model->objects[i].y += (150 + 25 * d + 1.2 * (t - dt / 2)) * dt;
    bool caught = y > 422 && y < 475 && fabs(model->objects[i].x - model->basket) < 52;
    model->too_close_to_call |=
        fabs(y - 422) < 1e-4 ||
        (y > 422 && fabs(fabs(model->objects[i].x - model->basket) - 52) < 1e-4);
    model->lives -= caught && model->objects[i].bad;
    model->score += caught && !model->objects[i].bad;
    if (caught || y >= 530)
      model->objects[i--] = model->objects[--model->count];
  }
  if ((model->counter += dt) >= 0.52 - 0.035 * d) {
    model->counter = 0;
    model->objects[model->count].x = 40 + (double)random_below(&model->random, 7201) / 10;
    model->objects[model->count].y = -25;
    model->objects[model->count++].bad = random_fraction(&model->random) < 0.23 + 0.015 * d;
  }
}

static void the_game_follows_its_written_rules(void **state) {
  (void)state;
  int outcomes[OUTCOME_VOID] = {0};
  for (uint8_t seed = 0; seed < 44; seed++) {
    Model model = {{{seed}}, .difficulty = seed % 11, .basket = 400, .lives = 8};
    Rules *rules = trial_rules(&gems_game);
    trial_set(rules, "difficulty", model.difficulty);
    trial_set(rules, "lives", model.lives);
    trial_set(rules, "goal", 22);
    Trial trial = trial_start(rules, seed, 1);
    Random player = {{seed, 1}};
    while (!round_ended(trial.round)) {
      assert_true(model.lives > 0 && model.score < 22);
      if (model.step % 15 == 0) {
        model.direction = (double)random_below(&player, 3) - 1;
        assert_true(trial_input(&trial, 0, "{\"direction\":%g}", model.direction));
        assert_int_equal(trial_view_number(&trial, "lives"), model.lives);
        assert_float_equal(trial_view_number(&trial, "basket"), model.basket, 0.01);
      }
      model_step(&model);
      if (model.too_close_to_call)
        break;
      trial_wait(&trial, step_reading_ns(model.step) - trial.now_ns);
      assert_int_equal(round_result(trial.round, 0).score, model.score);
    }
    Outcome outcome = round_result(trial.round, 0).outcome;
    if (!model.too_close_to_call)
      assert_int_equal(outcome, model.score == 22  ? OUTCOME_WON
                                : model.lives == 0 ? OUTCOME_LOST
                                                   : OUTCOME_TIMEOUT);
    outcomes[outcome]++;
    trial_end(&trial);
  }
  assert_true(outcomes[OUTCOME_WON] && outcomes[OUTCOME_LOST] && outcomes[OUTCOME_TIMEOUT]);
}

static void no_catch_waits_more_than_a_step_or_two_for_its_visit(void **state) {
  (void)state;
  Rules *rules = trial_rules(&gems_game);
  trial_set(rules, "lives", 1000);
  trial_set(rules, "goal", 0);
  Trial trial = trial_start(rules, 9, 1);
  Random player = {{9}};
  int visits = 0, catches = 0;
  for (int64_t visit_ns = 0, ms = 0; ms < 70000; ms++) {
    bool steers = ms % 700 == 0;
    if (steers)
      trial_input(&trial, 0, "{\"direction\":%d}", (int)random_below(&player, 3) - 1);
    if (steers || trial.now_ns >= visit_ns) {
      visit_ns = round_quiet_until_ns(trial.round);
      visits++;
    }
    round_take_changes(trial.round);
    trial_wait(&trial, MS(1));
    if (round_take_changes(trial.round) & CHANGED_SCORE) {
      assert_true(visit_ns - trial.now_ns < MS(20));
      catches++;
    }
  }
  assert_true(catches > 5 && visits < 70 * 10);
  trial_end(&trial);
}

static void only_three_directions_are_inputs(void **state) {
  (void)state;
  Trial trial = trial_start(trial_rules(&gems_game), 1, 1);
  const char *wrong[] = {"{\"direction\":2}", "{\"direction\":\"1\"}", "{}", "[1]", "null"};
  for (size_t i = 0; i < COUNT_OF(wrong); i++) {
    assert_false(trial_input(&trial, 0, "%s", wrong[i]));
    assert_int_equal(trial.refusal.code, ERROR_BAD_INPUT);
  }
  trial_end(&trial);
}

static void a_lost_life_slows_the_game_for_a_moment_only_if_asked(void **state) {
  (void)state;
  for (int slow = 0; slow <= 1; slow++) {
    Rules *rules = trial_rules(&gems_game);
    trial_set(rules, "slow_motion", slow);
    Trial trial = trial_start(rules, 3, 1);
    trial_event(&trial, EVENT_HOST_SCALE, 2 * SCALE_ONE);
    while (trial_view_number(&trial, "lives") == 3 && !round_ended(trial.round))
      trial_wait(&trial, MS(20));
    cJSON *view = trial_view(&trial, 0);
    assert_true(cJSON_GetArraySize(cJSON_GetObjectItem(view, "particles")) > 0);
    assert_int_equal(cJSON_HasObjectItem(view, "slow"), slow);
    cJSON_Delete(view);
    assert_true(round_status(trial.round).scale == (slow ? 0.6 : 2));
    trial_wait(&trial, MS(900));
    assert_true(round_status(trial.round).scale == 2);
    trial_end(&trial);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_game_follows_its_written_rules),
      cmocka_unit_test(no_catch_waits_more_than_a_step_or_two_for_its_visit),
      cmocka_unit_test(only_three_directions_are_inputs),
      cmocka_unit_test(a_lost_life_slows_the_game_for_a_moment_only_if_asked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
