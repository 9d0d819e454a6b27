#include <stdlib.h>

#include "proto/memory.h"
#include "tests/support/expect_text.h"
#include "text/calendar.h"
#include "text/file.h"
#include "text/quantity.h"
#include "text/unicode.h"
#include "text/words.h"

static Failure failure;

static void durations_have_many_spellings(void **state) {
  (void)state;
  const char *same[] = {"75s",     "75",      "75 S",          "75 seconds",
                        "1m15s",   "1.25m",   "1,25 min",      "0:01:15",
                        "PT1M15S", "75000ms", "1 min 15 secs", "1 minute and 15 seconds"};
  for (size_t i = 0; i < COUNT_OF(same); i++) {
    int64_t duration_ns = 0;
    assert_true(duration_parse(same[i], &duration_ns, &failure));
    assert_int_equal(duration_ns, 75 * SECOND_NS);
  }
  const char *bad[] = {"",       "s",       "-5s", "5 parsecs", "1m 15",
                       "15s 1m", "1,500ms", "1e3", "nan",       "0:75:00"};
  int64_t ignored;
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    assert_false(duration_parse(bad[i], &ignored, &failure));
  assert_false(duration_parse("1:15", &ignored, &failure));
  assert_contains(failure.message, "write 1m 15s or 1h 15m");
}

static void a_written_duration_reads_back(void **state) {
  (void)state;
  for (int64_t duration_ns = 0; duration_ns < 1000000 * SECOND_NS;
       duration_ns += duration_ns / 3 + 7) {
    int64_t read_ns = -1;
    assert_true(duration_parse(duration_format(duration_ns).text, &read_ns, &failure));
    assert_int_equal(read_ns, duration_ns);
  }
}

static void ambiguous_numbers_are_refused(void **state) {
  (void)state;
  double value;
  assert_true(number_parse("-0,5", &value, &failure) && value == -0.5);
  assert_true(whole_parse("2.0", &value, &failure) && value == 2);
  assert_false(number_parse("1,500", &value, &failure));
  assert_false(number_parse("inf", &value, &failure));
  assert_false(whole_parse("10.000", &value, &failure));
  assert_false(whole_parse("2.5", &value, &failure));
}

static void dates_have_many_spellings(void **state) {
  (void)state;
  const char *same[] = {
      "2027-03-21 09:00",        "2027-03-21T09:00:00", "2027/3/21 9:00",
      "21.03.2027 09:00",        "21/03/2027 09:00",    "3/21/2027 9:00 AM",
      "21 March 2027 at 9am",    "Mar 21, 2027, 9:00",  "2027-03-21T08:00:00.000Z",
      "2027-03-21 03:00 -05:00", "2027-03-21 08:00 UTC"};
  for (size_t i = 0; i < COUNT_OF(same); i++) {
    Date date;
    if (!date_parse(same[i], "Europe/Berlin", &date, &failure))
      fail_msg("%s", failure.message);
    assert_string_equal(date_format(date.instant_ms).text, "2027-03-21 08:00");
    assert_string_equal(date_format(date.local_ms).text, "2027-03-21 09:00");
  }
  const char *bad[] = {"2027-02-30 09:00", "21.03.27 09:00",       "2027-03-21 25:00",
                       "tomorrow",         "2027-03-21 09:00 PST", "2027-03-21 13:00 pm",
                       "2027-03-21 24:30"};
  Date date;
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    assert_false(date_parse(bad[i], "", &date, &failure));
  assert_false(date_parse("01/02/2027 09:00", "", &date, &failure));
  assert_contains(failure.message, "write 2027-02-01 09:00 or 2027-01-02 09:00");
}

static void zones_are_iana_names(void **state) {
  (void)state;
  char name[ZONE_NAME_BYTES];
  assert_true(zone_find("america/new york", name, &failure));
  assert_string_equal(name, "America/New_York");
  assert_true(zone_find("Etc/GMT-1", name, &failure));
  assert_string_equal(name, "Etc/GMT-1");
  assert_false(zone_find("BST", name, &failure));
  assert_false(zone_find("Berlin", name, &failure));
  assert_contains(failure.message, "did you mean \"Europe/Berlin\"?");
}

static void names_work_in_any_script(void **state) {
  (void)state;
  const char *cases[][2] = {
      {"  Ada \t\n Lovelace\u00a0", "Ada Lovelace"},
      {"Zoe\u0308", "Zo\u00eb"},
      {"李小龍", "李小龍"},
      {"علی\u200cرضا", "علی\u200cرضا"},
      {"👩\u200d🚀", "👩\u200d🚀"},
      {"<b>=1+1</b>", "<b>=1+1</b>"},
      {"a\xe2\x80\xae"
       "b\xe2\x80\xac\x1b\x7f\xff",
       "ab"},
  };
  char name[LIMIT_NAME_BYTES + 1];
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_true(unicode_clean_name(cases[i][0], name, &failure));
    assert_string_equal(name, cases[i][1]);
  }
  const char *blank[] = {"", " ", "\u200b", "\u3164", "\u2800", "\u200d\u0301"};
  for (size_t i = 0; i < COUNT_OF(blank); i++)
    assert_false(unicode_clean_name(blank[i], name, &failure));

  char text[100] = {0};
  assert_true(unicode_clean_name(memset(text, 'x', 80), name, &failure));
  assert_false(unicode_clean_name(memset(text, 'x', 81), name, &failure));
  assert_contains(failure.message, "too long");
}

static void folding_ignores_case_width_and_spacing(void **state) {
  (void)state;
  char *folded = unicode_fold(" STRAßE  Ｅ\u0301 l’a–b");
  assert_string_equal(folded, "strasse é l'a-b");
  free(folded);
}

static void only_a_near_word_is_suggested(void **state) {
  (void)state;
  Nearest near = {"duartion"}, far = {"colour"};
  const char *words[] = {"deadline", "duration", "description"};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    nearest_offer(&near, words[i]);
    nearest_offer(&far, words[i]);
  }
  assert_string_equal(near.hint, "; did you mean \"duration\"?");
  assert_string_equal(far.hint, "");
}

static void reading_a_file_has_a_limit(void **state) {
  (void)state;
  Buffer text = {0};
  assert_false(file_read("/dev/zero", 2048, &text, &failure));
  assert_contains(failure.message, "over the limit of 2 KiB");
  assert_false(file_read(TICKD_SOURCE_DIR, 2048, &text, &failure));
  assert_contains(failure.message, "Is a directory");
  buffer_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(durations_have_many_spellings),
      cmocka_unit_test(a_written_duration_reads_back),
      cmocka_unit_test(ambiguous_numbers_are_refused),
      cmocka_unit_test(dates_have_many_spellings),
      cmocka_unit_test(zones_are_iana_names),
      cmocka_unit_test(names_work_in_any_script),
      cmocka_unit_test(folding_ignores_case_width_and_spacing),
      cmocka_unit_test(only_a_near_word_is_suggested),
      cmocka_unit_test(reading_a_file_has_a_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
