// A daily challenge across midnight: the real contest and store, on a virtual clock.
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/config_file.h"
#include "contest/client.h"
#include "contest/ticket.h"
#include "games/catalog.h"
#include "proto/messages.h"
#include "tests/support/expect_text.h"
#include "tests/support/remove_tree.h"
#include "text/calendar.h"

static const char config_text[] = "[challenge daily]\ngame = memory\nduration = 75s\n"
                                  "entry = ticket\nattempts = 1\nseed = shared\n"
                                  "every = day\ntimezone = Europe/Berlin\n";

static Contest *contest;
static int64_t elapsed_ms, start_ms;

static int64_t read_monotonic_ns(void) {
  return SECOND_NS + elapsed_ms * MILLISECOND_NS;
}

static int64_t read_calendar_ms(void) {
  return start_ms + elapsed_ms;
}

static void pass_seconds(int seconds) {
  for (int turn = 0; turn < seconds * 20; turn++) {
    hall_tick(contest->halls[0]);
    store_work(contest->store);
    elapsed_ms += 50;
  }
}

typedef struct {
  Client *client;
  Buffer heard;
} Visit;

static void on_send(void *socket, const char *text, size_t length) {
  buffer_add(&((Visit *)socket)->heard, text, length);
}

static bool on_congested(void *socket) {
  return !socket;
}

static void on_ping(void *socket, uint64_t nonce) {
  (void)socket, (void)nonce;
}

static void on_close(void *socket, int code, const char *reason) {
  (void)socket, (void)code, (void)reason;
}

static void join(Visit *visit, const char *player) {
  static const Transport transport = {on_send, on_congested, on_ping, on_close};
  Ticket ticket = {.expires_ms = read_calendar_ms() + DAY_MS};
  snprintf(ticket.player, sizeof ticket.player, "%s", player);
  Buffer token = {0}, text = {0};
  ticket_sign(&token, &ticket, "daily", contest->secrets.ticket_secret);
  message_write(&text,
                &(Message){MESSAGE_JOIN, .challenge = "daily", .ticket = buffer_text(&token)});
  visit->client = client_open(contest->halls[0], &transport, visit, "192.0.2.1");
  client_receive(visit->client, text.bytes, text.length);
  buffer_free(&token);
  buffer_free(&text);
  pass_seconds(1);
}

// Whether both heard the same first value for a key.
static bool share(Visit *a, Visit *b, const char *key) {
  const char *first = strstr(buffer_text(&a->heard), key),
             *second = strstr(buffer_text(&b->heard), key);
  assert_true(first && second);
  return strncmp(first, second, strcspn(first, ",")) == 0;
}

enum { ADA_LATE, BO_LATE, ADA_BACK, ADA_NEXT_DAY, ADA_AGAIN, VISITS };

static void play_across_midnight(Visit visits[VISITS]) {
  join(&visits[ADA_LATE], "ada");
  join(&visits[BO_LATE], "bo");
  assert_true(share(&visits[ADA_LATE], &visits[BO_LATE], "seedHash"));

  // Midnight neither ends the attempt nor lets her run a second one beside it.
  pass_seconds(40);
  join(&visits[ADA_BACK], "ada");
  assert_true(share(&visits[ADA_LATE], &visits[ADA_BACK], "\"attempt\""));
  pass_seconds(40);
  assert_contains(buffer_text(&visits[ADA_BACK].heard), "\"rawSeconds\":75,");

  join(&visits[ADA_NEXT_DAY], "ada");
  assert_false(share(&visits[ADA_LATE], &visits[ADA_NEXT_DAY], "\"attempt\""));
  assert_false(share(&visits[ADA_LATE], &visits[ADA_NEXT_DAY], "seedHash"));
  pass_seconds(80);
  join(&visits[ADA_AGAIN], "ada");
  assert_contains(buffer_text(&visits[ADA_AGAIN].heard), "no_attempts_left");
}

static void an_attempt_belongs_to_the_day_on_which_it_started(void **state) {
  (void)state;
  static const SystemClock clock = {read_monotonic_ns, read_calendar_ms};
  Failure failure;
  Date start;
  assert_true(date_parse("2027-03-01 23:59:30", "Europe/Berlin", &start, &failure));
  start_ms = start.instant_ms;
  char folder[] = "/tmp/tickd-test-XXXXXX";
  Config *config = config_parse("t.ini", config_text, strlen(config_text), &failure);
  Store *store = store_open(
      &(StoreOptions){mkdtemp(folder), .clock = &clock, .daemon = true, .manual = true}, &failure);
  contest = contest_new(store, config, game_catalog, &clock, 1, &failure);
  assert_non_null(contest);

  Visit visits[VISITS] = {0};
  play_across_midnight(visits);

  hall_stop(contest->halls[0]);
  for (int i = 0; i < VISITS; i++) {
    client_closed(visits[i].client);
    buffer_free(&visits[i].heard);
  }
  while (!contest_idle(contest))
    pass_seconds(1);
  contest_free(contest);
  store_close(store);
  config_release(config);
  remove_tree(folder);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_attempt_belongs_to_the_day_on_which_it_started),
  };
  return sodium_init() < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
