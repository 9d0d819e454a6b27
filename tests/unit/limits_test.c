// The limits of a hall and of a round that take long to reach, on a virtual clock.
#include <sodium.h>
#include <stdio.h>

#include "contest/control.h"
#include "games/catalog.h"
#include "proto/memory.h"
#include "tests/support/sourced.h"
#include "tests/support/virtual_contest.h"
#include "text/calendar.h"

enum { MIB = 1024 * 1024, MINUTE_MS = 60 * 1000, CLOSE_POLICY = 1008 };

static const char config_text[] =
    "[challenge solo]\ngame = memory\n"
    "[challenge duel]\ngame = memory\nplayers = 2\n"
    "[challenge big]\ngame = " TICKD_SOURCE_DIR "/tests/fixtures/big-views.lua\n"
    "duration = 1h\nspectator_delay = 30s\n";

static Hall *open_hall(void) {
  return virtual_open(config_text, 20000 * DAY_MS)->halls[0];
}

// In turns so short that none is a stall.
static void pass_ms(int64_t duration_ms) {
  virtual_pass(duration_ms, 50);
}

// Not with strstr, for which the sanitizer measures the whole text each time.
static int times_heard(const Visit *visit, const char *part) {
  int count = 0;
  for (size_t at = 0, length = strlen(part); at + length <= visit->heard.length; at++)
    count += visit->heard.bytes[at] == *part && memcmp(visit->heard.bytes + at, part, length) == 0;
  return count;
}

// The text of the first member `key`, valid until the next call.
static const char *first_text(Buffer *json, const char *key) {
  static char text[256];
  snprintf(text, sizeof text, "\"%s\":\"", key);
  assert_contains(buffer_text(json), text);
  const char *value = strstr(json->bytes, text) + strlen(text);
  snprintf(text, sizeof text, "%.*s", (int)strcspn(value, "\""), value);
  return text;
}

static void ask_to_join(Visit *visit, const char *challenge, const char *lobby) {
  visit_say(visit, "{\"type\":\"join\",\"challenge\":\"%s\",\"name\":\"Ada\",\"lobby\":\"%s\"}",
            challenge, lobby);
}

static Visit *join(const char *challenge, const char *lobby) {
  Visit *visit = visit_open();
  ask_to_join(visit, challenge, lobby);
  pass_ms(200);
  return visit;
}

static void a_connection_has_30_seconds_to_join_however_often_it_is_refused(void **state) {
  (void)state;
  open_hall();
  Visit *late = visit_open(), *silent = visit_open(), *refused = visit_open();
  pass_ms(29900);
  ask_to_join(late, "solo", "");
  ask_to_join(refused, "nothing", "");
  assert_int_equal(silent->close_code, 0);
  pass_ms(200);
  assert_int_equal(silent->close_code, CLOSE_POLICY);
  assert_int_equal(refused->close_code, CLOSE_POLICY);
  assert_int_equal(late->close_code, 0);
  assert_int_equal(times_heard(late, "\"joined\""), 1);
  virtual_close();
}

static void ping(Visit *visit, int count, int length) {
  for (int i = 0; i < count; i++)
    visit_say(visit, "%-*s", length, "{\"type\":\"ping\",\"id\":1}");
}

static void messages_come_in_a_burst_of_1000_and_then_200_a_second(void **state) {
  (void)state;
  static const struct { int length, cost; } cases[] = {{255, 1}, {256, 2}, {1024, 5}};
  open_hall();
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Visit *visit = visit_open();
    ping(visit, 1000 / cases[i].cost, cases[i].length);
    for (int second = 0; second < 10; second++) {
      pass_ms(1000);
      ping(visit, 200 / cases[i].cost, cases[i].length);
    }
    assert_int_equal(visit->close_code, 0);
    ping(visit, 1, 0);
    assert_int_equal(visit->close_code, CLOSE_POLICY);
    assert_int_equal(times_heard(visit, "too_fast"), 1);
  }
  virtual_close();
}

// Reports for three seconds that the worker is busy for `percent` of the time.
static void work_at(Hall *hall, int percent) {
  static int64_t idle_ns;
  for (int turn = 0; turn < 30; turn++) {
    pass_ms(100);
    hall_note_idle(hall, idle_ns += MS(100 - percent));
  }
}

static void a_worker_with_500_rounds_turns_players_away_above_88_percent(void **state) {
  (void)state;
  enum { ROUNDS = 500 };
  Hall *hall = open_hall();
  for (int i = 0; i < ROUNDS - 1; i++)
    ask_to_join(visit_open(), "solo", "");
  static const struct {
    int percent;
    const char *answer;
  } newcomers[] = {{100, "\"joined\""}, {87, "\"joined\""}, {89, "\"busy\""}};
  for (size_t i = 0; i < COUNT_OF(newcomers); i++) {
    work_at(hall, newcomers[i].percent);
    Visit *visit = join("solo", "");
    assert_contains(buffer_text(&visit->heard), newcomers[i].answer);
  }
  virtual_close();
}

static void expect_lobby_to_wait_empty(const char *code, int64_t duration_ms) {
  virtual_pass(duration_ms - 1000, MINUTE_MS);
  Visit *in_time = join("duel", code);
  assert_contains(buffer_text(&in_time->heard), "\"players\":1");
  visit_leave(in_time);
  virtual_pass(duration_ms + 1000, MINUTE_MS);
  Visit *late = join("duel", code);
  assert_contains(buffer_text(&late->heard), "unknown_lobby");
}

static void a_private_lobby_waits_empty_for_ten_minutes(void **state) {
  (void)state;
  open_hall();
  Visit *owner = join("duel", "new");
  visit_leave(owner);
  expect_lobby_to_wait_empty(first_text(&owner->heard, "lobby"), 10 * (int64_t)MINUTE_MS);
  virtual_close();
}

static void keep_items(Control *control) {
  (void)control;
}

static void the_hosts_lobby_waits_empty_for_a_day(void **state) {
  (void)state;
  Hall *hall = open_hall();
  Control control = {CONTROL_OPEN_LOBBY, .challenge = "duel", .done = keep_items};
  control_submit(hall, &control);
  pass_ms(200);
  expect_lobby_to_wait_empty(first_text(&control.items, "lobby"), DAY_MS);
  buffer_free(&control.items);
  virtual_close();
}

static void spectators_miss_the_views_past_8_mib_but_get_the_last(void **state) {
  (void)state;
  enum { STEPS = 100, VIEWS_IN_8_MIB = 64 };
  open_hall();
  Visit *player = join("big", ""), *spectator = visit_open();
  visit_say(spectator, "{\"type\":\"watch\",\"session\":\"%s\"}",
            first_text(&player->heard, "session"));
  for (int step = 1; step <= STEPS; step++) {
    pass_ms(100);
    visit_say(player, "{\"type\":\"input\",\"seq\":%d,\"round\":1,\"data\":{\"step\":%d}}", step,
              step);
  }
  pass_ms(MINUTE_MS);
  assert_int_equal(times_heard(spectator, "step"), 1 + VIEWS_IN_8_MIB + 1);
  assert_int_equal(times_heard(spectator, "step64x"), 1);
  assert_int_equal(times_heard(spectator, "step100x"), 1);
  virtual_close();
}

static void a_round_is_abandoned_when_its_journal_passes_32_mib(void **state) {
  (void)state;
  enum { INPUT_BYTES = 16000, FITTING = 32 * MIB / INPUT_BYTES };
  open_hall();
  Visit *player = join("big", "");
  for (int seq = 1; seq <= FITTING + 2; seq++) {
    // The journal's own bytes come to less than ten inputs.
    if (seq == FITTING - 10)
      assert_int_equal(times_heard(player, "\"result\""), 0);
    visit_say(player, "{\"type\":\"input\",\"seq\":%d,\"round\":1,\"data\":{\"text\":\"%*s\"}}",
              seq, INPUT_BYTES, "");
    pass_ms(350);
  }
  assert_string_equal(first_text(&player->heard, "outcome"), "abandoned");
  virtual_close();
}

static void a_finished_round_comes_back_with_its_view_up_to_a_journal_of_256_kib(void **state) {
  (void)state;
  open_hall();
  for (int inputs = 16; inputs <= 17; inputs++) {
    Visit *player = join("big", "");
    for (int seq = 1; seq <= inputs; seq++) {
      visit_say(player, "{\"type\":\"input\",\"seq\":%d,\"round\":1,\"data\":{\"%s\":\"%16000s\"}}",
                seq, seq == inputs ? "last" : "text", "");
      pass_ms(350);
    }
    visit_leave(player);
    pass_ms(1000);
    Visit *again = visit_open();
    visit_say(again, "{\"type\":\"rejoin\",\"token\":\"%s\"}", first_text(&player->heard, "token"));
    pass_ms(1000);
    assert_string_equal(first_text(&again->heard, "outcome"), "won");
    assert_int_equal(times_heard(again, "step0"), inputs == 16);
  }
  virtual_close();
}

static void a_round_lasts_30_days_at_most(void **state) {
  (void)state;
  for (int added_ms = 0; added_ms <= 1; added_ms++) {
    Rules *rules = trial_rules(catalog_find(game_catalog, "memory", 0));
    rules->duration_ns = MS(30 * DAY_MS);
    Trial trial = trial_start(rules, 1, 1);
    if (added_ms)
      assert_true(trial_event(&trial, EVENT_ADD_TIME, MS(added_ms)));
    trial_wait(&trial, MS(30 * DAY_MS - 1));
    assert_false(round_ended(trial.round));
    trial_wait(&trial, MS(1));
    assert_int_equal(round_result(trial.round, 0).outcome,
                     added_ms ? OUTCOME_ABANDONED : OUTCOME_TIMEOUT);
    trial_end(&trial);
  }
}

static void a_script_may_do_four_million_units_of_work_a_second(void **state) {
  (void)state;
  for (int units = 390000; units <= 410000; units += 20000) {
    char source[200];
    snprintf(source, sizeof source,
             "local function work() for _ = 1, %d do end end\n"
             "return {view = function() return {} end,\n"
             "  start = function() tickd.every(0.1, work) end}",
             units);
    Trial trial = trial_start(sourced_rules("lua", source), 1, 1);
    // The second gains 100,000 a second, and may be 2,000,000 ahead.
    trial_wait(&trial, MS(14000));
    assert_null(round_fault(trial.round));
    trial_wait(&trial, MS(7000));
    if (units > 400000)
      assert_contains(round_fault(trial.round), "work for each second");
    else
      assert_null(round_fault(trial.round));
    trial_end(&trial);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_connection_has_30_seconds_to_join_however_often_it_is_refused),
      cmocka_unit_test(messages_come_in_a_burst_of_1000_and_then_200_a_second),
      cmocka_unit_test(a_worker_with_500_rounds_turns_players_away_above_88_percent),
      cmocka_unit_test(a_private_lobby_waits_empty_for_ten_minutes),
      cmocka_unit_test(the_hosts_lobby_waits_empty_for_a_day),
      cmocka_unit_test(spectators_miss_the_views_past_8_mib_but_get_the_last),
      cmocka_unit_test(a_round_is_abandoned_when_its_journal_passes_32_mib),
      cmocka_unit_test(a_finished_round_comes_back_with_its_view_up_to_a_journal_of_256_kib),
      cmocka_unit_test(a_round_lasts_30_days_at_most),
      cmocka_unit_test(a_script_may_do_four_million_units_of_work_a_second),
  };
  return sodium_init() < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
