// A daily challenge across midnight: the real contest and store, on a virtual clock.
#include <sodium.h>
#include <stdio.h>

#include "contest/ticket.h"
#include "tests/support/expect_text.h"
#include "tests/support/virtual_contest.h"
#include "text/calendar.h"

static const char config_text[] = "[challenge daily]\ngame = memory\nduration = 75s\n"
                                  "entry = ticket\nattempts = 1\nseed = shared\n"
                                  "every = day\ntimezone = Europe/Berlin\n";

static void pass_seconds(int64_t seconds) {
  virtual_pass(seconds * 1000, 50);
}

static Visit *join(const Contest *contest, const char *player) {
  Ticket ticket = {.expires_ms = contest->clock->calendar_ms() + DAY_MS};
  snprintf(ticket.player, sizeof ticket.player, "%s", player);
  Buffer token = {0};
  ticket_sign(&token, &ticket, "daily", contest->secrets.ticket_secret);
  Visit *visit = visit_open();
  visit_say(visit, "{\"type\":\"join\",\"challenge\":\"daily\",\"ticket\":\"%s\"}",
            buffer_text(&token));
  buffer_free(&token);
  pass_seconds(1);
  return visit;
}

// Whether both heard the same first value for a key.
static bool share(Visit *a, Visit *b, const char *key) {
  const char *first = strstr(buffer_text(&a->heard), key),
             *second = strstr(buffer_text(&b->heard), key);
  assert_true(first && second);
  return strncmp(first, second, strcspn(first, ",")) == 0;
}

static void an_attempt_belongs_to_the_day_on_which_it_started(void **state) {
  (void)state;
  Date start;
  assert_true(date_parse("2027-03-01 23:59:30", "Europe/Berlin", &start, &(Failure){0}));
  const Contest *contest = virtual_open(config_text, start.instant_ms);
  Visit *late = join(contest, "ada");
  assert_true(share(late, join(contest, "bo"), "seedHash"));

  // Midnight neither ends the attempt nor lets her run a second one beside it.
  pass_seconds(40);
  Visit *back = join(contest, "ada");
  assert_true(share(late, back, "\"attempt\""));
  pass_seconds(40);
  assert_contains(buffer_text(&back->heard), "\"rawSeconds\":75,");

  Visit *next_day = join(contest, "ada");
  assert_false(share(late, next_day, "\"attempt\""));
  assert_false(share(late, next_day, "seedHash"));
  pass_seconds(80);
  assert_contains(buffer_text(&join(contest, "ada")->heard), "no_attempts_left");
  virtual_close();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_attempt_belongs_to_the_day_on_which_it_started),
  };
  return sodium_init() < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
