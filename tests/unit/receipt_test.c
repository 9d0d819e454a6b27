#include <glob.h>
#include <setjmp.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "contest/receipt_film.h"
#include "contest/receipt_verify.h"
#include "contest/reports.h"
#include "games/catalog.h"
#include "proto/memory.h"
#include "text/file.h"

// Earlier builds made these. If one fails, a game has changed without a new version.
static void golden_receipts_verify(void **state) {
  (void)state;
  glob_t found;
  assert_int_equal(glob(TICKD_SOURCE_DIR "/tests/golden/receipts/*.json", 0, NULL, &found), 0);
  Buffer all = {0};
  for (size_t i = 0; i < found.gl_pathc; i++) {
    size_t start = all.length;
    assert_true(file_read(found.gl_pathv[i], 1 << 20, &all, &(Failure){0}));
    Findings findings = {0};
    if (!receipt_verify(all.bytes + start, all.length - start, game_catalog, NULL, &findings))
      fail_msg("%s: %s", found.gl_pathv[i], buffer_text(&findings.differences));
    buffer_free(&findings.facts);
  }
  for (GameCatalog game = game_catalog; *game; game++) {
    Buffer wanted = {0};
    buffer_printf(&wanted, "\"game\":\"%s\",\"version\":%d,", (*game)->name, (*game)->version);
    if (!strstr(buffer_text(&all), buffer_text(&wanted)))
      fail_msg("no golden receipt has %s", buffer_text(&wanted));
    buffer_free(&wanted);
  }
  buffer_free(&all);
  globfree(&found);
}

static int64_t virtual_ns, ns_per_look;

static int64_t look_at_clock(void) {
  return virtual_ns += ns_per_look;
}

// A minute of Gem Collector, with a stall of 1 s and an outage of 20 s, and its film.
static cJSON *film_of_rough_round(RoundStatus *end) {
  const Event events[] = {
      {EVENT_STALL, 6 * SECOND_NS, .value = SECOND_NS},
      {EVENT_RECOVERY, 30 * SECOND_NS, .value = 20 * SECOND_NS},
      {EVENT_RETURN, 31 * SECOND_NS},
      {EVENT_TICK, 100 * SECOND_NS},
  };
  AttemptRow attempt = {.id = 1, .name = "Ada"};
  StoredRound stored = {{.seat_count = 1, .attempts = &attempt, .seed = {7}},
                        rules_new(catalog_find(game_catalog, "gems", 0), NULL, &(Failure){0})};
  stored.rules->duration_ns = 60 * SECOND_NS;
  stored.rules->settings[rules_find_setting(stored.rules, "lives")].number = 99;
  rules_seal(stored.rules);
  Round *round = round_new(stored.rules, stored.row.seed, 1);
  for (size_t i = 0; i < COUNT_OF(events); i++)
    round_apply(round, &events[i], &stored.journal, &(Failure){0});
  *end = round_status(round);
  attempt.result = attempt_result(round, 0);

  Buffer text = {0};
  film_write(&text, &stored, 0, NAMES_FOR_CLASS, &(SystemClock){look_at_clock});
  cJSON *film = json_parse(text.bytes, text.length, &(Failure){0});
  assert_non_null(film);
  buffer_free(&text);
  buffer_free(&stored.journal);
  round_free(round);
  rules_release(stored.rules);
  return film;
}

static const cJSON *clock_at(const cJSON *film, double seconds) {
  const cJSON *frame, *clock = NULL;
  cJSON_ArrayForEach(frame, cJSON_GetObjectItem(film, "frames")) {
    if (json_get_number(frame, "at") <= seconds && cJSON_GetObjectItem(frame, "clock"))
      clock = cJSON_GetObjectItem(frame, "clock");
  }
  return clock;
}

static void a_film_stops_its_clocks_in_gaps(void **state) {
  (void)state;
  ns_per_look = 0;
  RoundStatus end;
  cJSON *film = film_of_rough_round(&end);
  assert_true(cJSON_IsTrue(cJSON_GetObjectItem(film, "complete")));
  assert_true(json_get_number(clock_at(film, 5.5), "scale") == 0);
  assert_true(json_get_number(clock_at(film, 6), "simulationSeconds") == 5);
  assert_true(cJSON_IsTrue(cJSON_GetObjectItem(clock_at(film, 20), "paused")));
  assert_true(json_get_number(clock_at(film, 31), "activeSeconds") == 10);
  assert_true(json_get_number(film, "length") == seconds_from_ns(end.readings.ns[CLOCK_WALL]));
  assert_true(json_get_number(clock_at(film, 100), "simulationSeconds") == 59);
  cJSON_Delete(film);
}

static void a_film_that_takes_too_long_is_cut_short(void **state) {
  (void)state;
  ns_per_look = FILM_LIMIT_WORK_NS / 100;
  RoundStatus end;
  cJSON *film = film_of_rough_round(&end);
  assert_true(cJSON_IsFalse(cJSON_GetObjectItem(film, "complete")));
  assert_in_range((int)json_get_number(film, "length"), 1, 4);
  cJSON_Delete(film);
}

int main(void) {
  if (sodium_init() < 0)
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(golden_receipts_verify),
      cmocka_unit_test(a_film_stops_its_clocks_in_gaps),
      cmocka_unit_test(a_film_that_takes_too_long_is_cut_short),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
