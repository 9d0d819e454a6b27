#include "games/game.h"
#include "tests/support/trial.h"

enum { PAIRS = 8, CARDS = 2 * PAIRS };

static bool pick(Trial *trial, int seat, int card) {
  return trial_input(trial, seat, "{\"card\":%d}", card);
}

// Returns how many cards show, and writes their faces.
static int read_cards(Trial *trial, int viewer, int faces[CARDS]) {
  cJSON *view = trial_view(trial, viewer);
  int shown = 0;
  for (int card = 0; card < CARDS; card++) {
    const cJSON *face = cJSON_GetArrayItem(cJSON_GetObjectItem(view, "cards"), card);
    shown += !cJSON_IsNull(face);
    if (!cJSON_IsNull(face))
      faces[card] = face->valueint;
  }
  cJSON_Delete(view);
  return shown;
}

static Trial start(int seats) {
  Rules *rules = trial_rules(&memory_game);
  rules->pause_budget_ns = NEVER_NS;
  trial_set(rules, "bank", 10);
  return trial_start(rules, 5, seats);
}

// Finds where each pair lies by playing the same seed once.
static void learn_pairs(int places[PAIRS][2]) {
  Trial trial = start(1);
  int faces[CARDS] = {0}, seen[PAIRS] = {0};
  for (int card = 0; card < CARDS; card++) {
    assert_true(pick(&trial, 0, card));
    read_cards(&trial, 0, faces);
    places[faces[card]][seen[faces[card]]++] = card;
    trial_wait(&trial, MS(1000));
  }
  trial_end(&trial);
}

static void a_mismatch_stays_up_for_850_simulation_milliseconds(void **state) {
  (void)state;
  int places[PAIRS][2] = {{0}}, faces[CARDS];
  learn_pairs(places);
  Trial trial = start(1);
  assert_int_equal(read_cards(&trial, 0, faces), 0);
  assert_true(pick(&trial, 0, places[0][0]));
  assert_false(pick(&trial, 0, places[0][0]));
  assert_true(pick(&trial, 0, places[1][0]));
  trial_event(&trial, EVENT_PAUSE, 0);
  trial_wait(&trial, MS(5000));
  trial_event(&trial, EVENT_RESUME, 0);
  trial_wait(&trial, MS(850) - 1);
  assert_false(pick(&trial, 0, places[2][0]));
  assert_int_equal(trial.refusal.code, ERROR_INPUT_REFUSED);
  assert_int_equal(read_cards(&trial, SPECTATOR, faces), 2);
  trial_wait(&trial, 1);
  assert_int_equal(read_cards(&trial, 0, faces), 0);
  assert_int_equal(trial_view_number(&trial, "moves"), 1);
  assert_false(pick(&trial, 0, CARDS));
  assert_false(trial_input(&trial, 0, "{\"card\":0.5}"));
  trial_end(&trial);
}

static void finding_every_pair_wins(void **state) {
  (void)state;
  int places[PAIRS][2] = {{0}};
  learn_pairs(places);
  Trial trial = start(1);
  for (int card = 0; card < CARDS; card++) {
    trial_wait(&trial, MS(100));
    assert_true(pick(&trial, 0, places[card / 2][card % 2]));
  }
  SeatResult result = round_result(trial.round, 0);
  assert_int_equal(result.outcome, OUTCOME_WON);
  assert_int_equal(result.score, PAIRS);
  assert_int_equal(result.ranking_ns, MS(1600));
  trial_end(&trial);
}

static double bank_of(Trial *trial, int seat) {
  cJSON *view = trial_view(trial, SPECTATOR);
  double bank =
      json_get_number(cJSON_GetArrayItem(cJSON_GetObjectItem(view, "players"), seat), "bank");
  cJSON_Delete(view);
  return bank;
}

static void a_bank_runs_only_on_its_seats_turn(void **state) {
  (void)state;
  int places[PAIRS][2] = {{0}};
  learn_pairs(places);
  Trial trial = start(2);
  int first = (int)trial_view_number(&trial, "turn"), second = 1 - first;
  assert_false(trial_event(&trial, EVENT_PAUSE, 0));
  assert_false(pick(&trial, second, 0));
  assert_int_equal(trial.refusal.code, ERROR_OUT_OF_TURN);
  trial_wait(&trial, MS(3000));
  const int cards[] = {places[0][0], places[0][1], places[1][0], places[2][0]};
  for (size_t i = 0; i < COUNT_OF(cards); i++)
    assert_true(pick(&trial, first, cards[i]));
  trial_wait(&trial, MS(850 + 1000));
  trial_event(&trial, EVENT_HOST_PAUSE, 0);
  trial_wait(&trial, MS(60000));
  trial_event(&trial, EVENT_HOST_RESUME, 0);
  assert_true(bank_of(&trial, first) == 7 && bank_of(&trial, second) == 9);
  trial_wait(&trial, MS(20000));
  assert_int_equal(round_result(trial.round, second).outcome, OUTCOME_TIMEOUT);
  assert_int_equal(round_result(trial.round, first).outcome, OUTCOME_WON);
  assert_int_equal(round_result(trial.round, first).score, 1);
  assert_int_equal(trial_clock(&trial, CLOCK_ACTIVE), MS(3850 + 10000));
  trial_end(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_mismatch_stays_up_for_850_simulation_milliseconds),
      cmocka_unit_test(finding_every_pair_wins),
      cmocka_unit_test(a_bank_runs_only_on_its_seats_turn),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
