// The parts of tickd-load that its figures rest on, on a virtual clock.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "clients/load/bot.h"
#include "clients/load/outbox.h"
#include "contest/alarms.h"
#include "proto/memory.h"

static void percentiles_are_never_low_and_barely_high(void **state) {
  (void)state;
  for (int64_t unit_ns = 1000; unit_ns <= SECOND_NS; unit_ns *= 10) {
    Spread spread = {0};
    assert_true(isnan(spread_percentile_ms(&spread, 0.5)));
    for (int i = 1; i <= 1000; i++)
      spread_add(&spread, i * unit_ns);
    for (int rank = 125; rank <= 1000; rank += 125) {
      double exact_ms = (double)(rank * unit_ns) / 1e6;
      double found_ms = spread_percentile_ms(&spread, rank / 1000.0);
      assert_true(found_ms >= exact_ms && found_ms <= exact_ms * 1.016);
    }
  }
}

typedef struct {
  Alarm alarm;
  Alarms *alarms;
  int64_t period_ns, rings;
} Repeater;

static void repeat(Alarm *alarm) {
  Repeater *repeater = CONTAINER_OF(alarm, Repeater, alarm);
  assert_int_equal(alarm->at_ns, ++repeater->rings * repeater->period_ns);
  assert_true(alarm->at_ns <= repeater->alarms->usual.cursor_ms * MILLISECOND_NS);
  alarm_set(repeater->alarms, alarm, alarm->at_ns + repeater->period_ns, false);
}

// Returns whether it rang all that were due.
static bool ring_up_to(Alarms *alarms, int64_t now_ns, int most) {
  for (Alarm *alarm; most > 0 && (alarm = alarms_take(alarms, now_ns, false)); most--)
    alarm->ring(alarm);
  return most > 0;
}

static void a_stall_skips_no_alarm_and_moves_none(void **state) {
  (void)state;
  static Alarms alarms;
  Repeater repeaters[] = {{{.ring = repeat}, &alarms, 250 * MILLISECOND_NS},
                          {{.ring = repeat}, &alarms, MILLISECOND_NS * ALARM_SLOTS * 2},
                          {{.ring = repeat}, &alarms, 250 * MILLISECOND_NS}};
  for (size_t i = 0; i < COUNT_OF(repeaters); i++)
    alarm_set(&alarms, &repeaters[i].alarm, repeaters[i].period_ns, false);
  assert_true(ring_up_to(&alarms, 250 * MILLISECOND_NS - 1, 100));
  assert_int_equal(repeaters[0].rings, 0);
  alarm_clear(&repeaters[2].alarm);
  assert_false(ring_up_to(&alarms, 40 * SECOND_NS, 7));
  assert_true(ring_up_to(&alarms, 40 * SECOND_NS, 200));
  assert_int_equal(repeaters[0].rings, 160);
  assert_int_equal(repeaters[1].rings, 4);
  assert_int_equal(repeaters[2].rings, 0);
}

static void append(void *buffer, const char *message, size_t length) {
  buffer_add(buffer, message, length);
}

static void inputs_are_timed_once_and_kept_until_stored(void **state) {
  (void)state;
  Outbox outbox = {0};
  Spread latencies = {0};
  for (int i = 0; i < 4; i++)
    outbox_add(&outbox, i * SECOND_NS, &"abcd"[i], 1);
  outbox_answer(&outbox, 2, 5 * SECOND_NS, &latencies);
  outbox_answer(&outbox, 2, 9 * SECOND_NS, &latencies);
  assert_int_equal(latencies.count, 2);
  assert_int_equal(latencies.max_ns, 5 * SECOND_NS);
  outbox_store(&outbox, 1);
  Buffer kept = {0};
  outbox_each_after(&outbox, 0, append, &kept);
  outbox_each_after(&outbox, 3, append, &kept);
  assert_string_equal(buffer_text(&kept), "bcdd");
  buffer_free(&kept);
  outbox_clear(&outbox);
}

static void see(Mind *mind, const char *view, bool full) {
  cJSON *tree = cJSON_Parse(view);
  mind_see(mind, tree, full);
  cJSON_Delete(tree);
}

static void assert_moves(Mind *mind, const char *expected) {
  Buffer data = {0};
  assert_true(gems_bot.move(mind, &data, &(Failure){0}));
  assert_string_equal(buffer_text(&data), expected);
  buffer_free(&data);
}

static void the_gems_bot_follows_patched_tracks(void **state) {
  (void)state;
  Mind mind = {.seconds[CLOCK_SIMULATION] = 1};
  see(&mind,
      "{\"basket\":{\"$track\":\"motion\",\"at\":0,\"start\":400,\"rate\":0},\"objects\":"
      "{\"1\":{\"x\":600,\"y\":{\"$track\":\"motion\",\"at\":0,\"start\":0,\"rate\":200}}}}",
      true);
  assert_moves(&mind, "{\"direction\":1}");
  assert_moves(&mind, "");
  see(&mind, "{\"basket\":{\"rate\":200}}", false);
  assert_moves(&mind, "{\"direction\":0}");
  see(&mind, "{\"objects\":{\"1\":null,\"2\":{\"x\":600,\"y\":400,\"bad\":true}}}", false);
  assert_moves(&mind, "{\"direction\":-1}");
  mind_forget(&mind);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(percentiles_are_never_low_and_barely_high),
      cmocka_unit_test(a_stall_skips_no_alarm_and_moves_none),
      cmocka_unit_test(inputs_are_timed_once_and_kept_until_stored),
      cmocka_unit_test(the_gems_bot_follows_patched_tracks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
