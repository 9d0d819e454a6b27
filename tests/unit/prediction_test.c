// Inputs that name their instant: the real contest and store, on a virtual clock. Gem Collector's
// first object appears at 0.5 s, and nothing else changes by itself before that.
#include <sodium.h>

#include "proto/limits.h"
#include "tests/support/expect_text.h"
#include "tests/support/virtual_contest.h"

static Visit *player;
static int seq;

static void pass_ms(int64_t duration_ms) {
  virtual_pass(duration_ms, 1);
}

static void join_as(const char *challenge, const char *plain) {
  virtual_open("[challenge gems]\ngame = gems\npause_budget = 1m\n"
               "[challenge short]\ngame = gems\nduration = 110ms\n"
               "[challenge still]\ngame = memory\n",
               0);
  player = visit_open();
  seq = 0;
  visit_say(player, "{\"type\":\"join\",\"challenge\":\"%s\",\"name\":\"Ada\",\"plain\":%s}",
            challenge, plain);
  pass_ms(100);
  player->heard.length = 0;
}

static void join(const char *challenge) {
  join_as(challenge, "false");
}

static int leave(void **state) {
  (void)state;
  virtual_close();
  return 0;
}

static void predict(const char *key, int value, double at) {
  visit_say(player, "{\"type\":\"input\",\"seq\":%d,\"round\":1,\"data\":{\"%s\":%d},\"at\":%g}",
            ++seq, key, value, at);
}

static void steer(int direction, double at) {
  predict("direction", direction, at);
}

static const char *heard(void) {
  return buffer_text(&player->heard);
}

static void right_predictions_ride_on_the_next_change(void **state) {
  (void)state;
  join("gems");
  steer(1, 0.12);
  steer(-1, 0.125);
  pass_ms(200);
  steer(0, 0.3251);
  pass_ms(199);
  assert_string_equal(heard(), "");
  pass_ms(100);
  assert_contains(heard(), "\"basket\":{\"at\":0.3251,\"start\":302.45},\"objects\":{\"1\":");
  assert_contains(heard(), "\"seq\":3,\"stored\":3}\n");
  assert_int_equal(strchr(heard(), '\n')[1], '\0');
}

static void with_no_change_to_ride_on_the_answer_takes_a_second(void **state) {
  (void)state;
  join("still");
  predict("card", 3, 0.15);
  pass_ms(1049);
  assert_string_equal(heard(), "");
  pass_ms(1);
  assert_contains(heard(), "\"selected\":[3]");
  assert_contains(heard(), "\"seq\":1,\"stored\":1}");
}

static void a_late_input_is_never_backdated(void **state) {
  (void)state;
  join("gems");
  steer(1, 0.09);
  pass_ms(1);
  assert_string_equal(heard(),
                      "{\"type\":\"state\",\"view\":{\"basket\":{\"at\":0.1,\"rate\":500}},"
                      "\"seq\":1,\"stored\":0,\"missedBy\":0.01}\n");
}

static void an_input_waits_a_tenth_of_a_second_at_most(void **state) {
  (void)state;
  join("gems");
  steer(1, 0.2);
  pass_ms(100);
  assert_string_equal(heard(), "");
  steer(-1, 0.301);
  pass_ms(1);
  assert_contains(heard(), "{\"at\":0.2,\"rate\":-500}},\"seq\":2,");
  assert_contains(heard(), "\"missedBy\":-0.101}");
}

static void only_so_many_inputs_wait(void **state) {
  (void)state;
  join("gems");
  for (int i = 0; i < LIMIT_HELD_INPUTS; i++)
    steer(i % 2, 0.15);
  pass_ms(1);
  assert_string_equal(heard(), "");
  steer(-1, 0.15);
  pass_ms(1);
  assert_contains(heard(), "{\"at\":0.101,\"rate\":-500}},\"seq\":9,");
}

static void an_input_read_before_the_deadline_counts(void **state) {
  (void)state;
  join("short");
  steer(1, 0.12);
  pass_ms(50);
  assert_contains(heard(), "{\"at\":0.1,\"rate\":500}},\"seq\":1,");
  assert_null(strstr(heard(), "error"));
  assert_contains(heard(), "\"rawSeconds\":0.11,");
}

static void a_pause_does_not_overtake_an_input(void **state) {
  (void)state;
  join("gems");
  steer(1, 0.12);
  pass_ms(5);
  visit_say(player, "{\"type\":\"pause\"}");
  assert_contains(heard(), "{\"at\":0.105,\"rate\":500}},\"seq\":1,");
  assert_null(strstr(heard(), "error"));
}

static void a_stall_gives_a_waiting_input_no_more_time(void **state) {
  (void)state;
  join("gems");
  steer(1, 0.19);
  virtual_pass(1000, 1000);
  pass_ms(1);
  assert_contains(heard(), "\"droppedSeconds\":0.95,");
  assert_contains(heard(), "{\"at\":0.15,\"rate\":500}},\"seq\":1,");
}

static void a_refusal_is_told_at_once(void **state) {
  (void)state;
  join("gems");
  steer(7, 0.12);
  pass_ms(20);
  assert_contains(heard(), "bad_input");
  assert_contains(heard(), "\"view\":{},\"seq\":1,");
}

static void a_spectator_does_not_wait_for_the_players_answer(void **state) {
  (void)state;
  join("gems");
  visit_say(player, "{\"type\":\"restart\"}");
  pass_ms(100);
  Visit *spectator = visit_open();
  visit_say(spectator, "{\"type\":\"watch\",\"session\":%.18s}",
            strstr(heard(), "\"session\":") + strlen("\"session\":"));
  visit_say(player,
            "{\"type\":\"input\",\"seq\":1,\"round\":2,\"data\":{\"direction\":1},\"at\":0.12}");
  pass_ms(200);
  assert_contains(buffer_text(&spectator->heard), "\"rate\":500");
  assert_null(strstr(heard(), "\"rate\":500"));
}

static void a_plain_client_is_answered_as_if_it_had_not_predicted(void **state) {
  (void)state;
  join_as("still", "true");
  predict("card", 3, 0.15);
  assert_contains(heard(), "\"selected\":[3]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(right_predictions_ride_on_the_next_change, leave),
      cmocka_unit_test_teardown(with_no_change_to_ride_on_the_answer_takes_a_second, leave),
      cmocka_unit_test_teardown(a_late_input_is_never_backdated, leave),
      cmocka_unit_test_teardown(an_input_waits_a_tenth_of_a_second_at_most, leave),
      cmocka_unit_test_teardown(only_so_many_inputs_wait, leave),
      cmocka_unit_test_teardown(an_input_read_before_the_deadline_counts, leave),
      cmocka_unit_test_teardown(a_pause_does_not_overtake_an_input, leave),
      cmocka_unit_test_teardown(a_stall_gives_a_waiting_input_no_more_time, leave),
      cmocka_unit_test_teardown(a_refusal_is_told_at_once, leave),
      cmocka_unit_test_teardown(a_plain_client_is_answered_as_if_it_had_not_predicted, leave),
      cmocka_unit_test_teardown(a_spectator_does_not_wait_for_the_players_answer, leave),
  };
  return sodium_init() < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
