#include "contest/schedule.h"

#include <stdio.h>

#include "proto/memory.h"
#include "tests/support/expect_text.h"
#include "text/calendar.h"

#define HOUR_MS INT64_C(3600000)

static Date date_in(const char *zone, const char *text) {
  Date date;
  Failure failure;
  assert_true(date_parse(text, zone, &date, &failure));
  return date;
}

static Schedule repeating(Recurrence every, const char *zone, const char *opens) {
  Date date = date_in(zone, opens);
  Schedule schedule = {
      .opens_ms = date.instant_ms, .every = every, .opens_local_ms = date.local_ms};
  snprintf(schedule.timezone, sizeof schedule.timezone, "%s", zone);
  return schedule;
}

static Window window_at(const Schedule *schedule, const char *local) {
  return schedule_window(schedule, date_in(schedule->timezone, local).instant_ms);
}

// Walks through a year. Returns how many windows were not 24 hours long.
static int walk_year(const Schedule *schedule) {
  int uneven = 0;
  int64_t instant_ms = schedule->opens_ms;
  for (int day = 0; day < 365; day++) {
    Window window = schedule_window(schedule, instant_ms);
    assert_int_equal(window.state, WINDOW_OPEN);
    assert_int_equal(window.opens_ms, instant_ms);
    assert_memory_equal(window.id, date_format(schedule->opens_local_ms + day * DAY_MS).text, 10);
    assert_string_equal(schedule_window(schedule, window.ends_ms - 1).id, window.id);
    if (window.ends_ms - window.opens_ms != DAY_MS)
      uneven++;
    int64_t step_ms = window.ends_ms - window.opens_ms == DAY_MS ? DAY_MS : HOUR_MS / 4;
    for (; instant_ms < window.ends_ms; instant_ms += step_ms)
      assert_string_equal(schedule_window(schedule, instant_ms).id, window.id);
    instant_ms = window.ends_ms;
  }
  return uneven;
}

static void each_local_date_has_one_window_across_daylight_saving(void **state) {
  (void)state;
  // Between them these skip and repeat 00:00, 01:30 and 02:30; Lord Howe moves by half an hour.
  const char *zones[] = {"Europe/Berlin", "Europe/London", "America/New_York", "America/Havana",
                         "Australia/Lord_Howe"};
  const char *openings[] = {"2027-01-01 00:00", "2027-01-01 01:30", "2027-01-01 02:30"};
  for (size_t i = 0; i < COUNT_OF(zones); i++) {
    for (size_t j = 0; j < COUNT_OF(openings); j++) {
      Schedule schedule = repeating(EVERY_DAY, zones[i], openings[j]);
      assert_in_range(walk_year(&schedule), 2, 3);
    }
  }
}

static void a_skipped_opening_is_late_only_on_that_day(void **state) {
  (void)state;
  Schedule schedule = repeating(EVERY_DAY, "Europe/Berlin", "2027-03-28 02:30");
  Window first = window_at(&schedule, "2027-03-28 12:00");
  assert_string_equal(date_format(first.opens_ms).text, "2027-03-28 01:00");
  assert_string_equal(date_format(first.ends_ms).text, "2027-03-29 00:30");
}

static void the_last_seconds_of_a_day_belong_to_it(void **state) {
  (void)state;
  Schedule schedule = {.every = EVERY_DAY, .timezone = "Asia/Tokyo"};
  assert_string_equal(window_at(&schedule, "2027-03-01 23:59:30").id, "2027-03-01");
  assert_string_equal(window_at(&schedule, "2027-03-02 00:00").id, "2027-03-02");
}

static void weeks_start_on_the_opening_day_or_monday(void **state) {
  (void)state;
  Schedule schedule = repeating(EVERY_WEEK, "Europe/Berlin", "2027-03-24 09:00");
  assert_string_equal(window_at(&schedule, "2027-03-31 08:59").id, "2027-03-24");
  assert_string_equal(window_at(&schedule, "2027-03-31 09:00").id, "2027-03-31");
  assert_string_equal(window_at(&(Schedule){.every = EVERY_WEEK}, "2027-03-28 23:59").id,
                      "2027-03-22");
}

static void outside_it_the_nearest_window_is_given(void **state) {
  (void)state;
  Schedule schedule = repeating(EVERY_DAY, "UTC", "2027-03-01 09:00");
  schedule.closes_ms = date_in("", "2027-04-01 09:00").instant_ms;
  Window before = schedule_window(&schedule, schedule.opens_ms - 1);
  assert_int_equal(before.state, WINDOW_NOT_YET);
  assert_string_equal(before.id, "2027-03-01");
  Window after = schedule_window(&schedule, schedule.closes_ms);
  assert_int_equal(after.state, WINDOW_CLOSED);
  assert_string_equal(after.id, "2027-03-31");

  schedule.closes_ms += HOUR_MS;
  assert_int_equal(window_at(&schedule, "2027-04-01 09:30").ends_ms, schedule.closes_ms);
  assert_int_equal(schedule_window(&(Schedule){0}, 1).state, WINDOW_OPEN);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_local_date_has_one_window_across_daylight_saving),
      cmocka_unit_test(a_skipped_opening_is_late_only_on_that_day),
      cmocka_unit_test(the_last_seconds_of_a_day_belong_to_it),
      cmocka_unit_test(weeks_start_on_the_opening_day_or_monday),
      cmocka_unit_test(outside_it_the_nearest_window_is_given),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
