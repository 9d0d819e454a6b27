#include "tests/support/virtual_contest.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/config_file.h"
#include "games/catalog.h"
#include "tests/support/expect_text.h"
#include "tests/support/remove_tree.h"

enum { MOST_VISITS = 512 };

static struct {
  char folder[32];
  Contest *contest;
  int64_t elapsed_ms, start_ms;
  Visit visits[MOST_VISITS];
  int visit_count;
} world;

static int64_t read_monotonic_ns(void) {
  return SECOND_NS + world.elapsed_ms * MILLISECOND_NS;
}

static int64_t read_calendar_ms(void) {
  return world.start_ms + world.elapsed_ms;
}

Contest *virtual_open(const char *config_text, int64_t calendar_ms) {
  static const SystemClock clock = {read_monotonic_ns, read_calendar_ms};
  memset(&world, 0, sizeof world);
  world.start_ms = calendar_ms;
  strcpy(world.folder, "/tmp/tickd-test-XXXXXX");
  Failure failure;
  Config *config = config_parse("t.ini", config_text, strlen(config_text), &failure);
  assert_non_null(config);
  Store *store = store_open(
      &(StoreOptions){mkdtemp(world.folder), .clock = &clock, .daemon = true, .manual = true},
      &failure);
  world.contest = contest_new(store, config, game_catalog, &clock, 1, &failure);
  assert_non_null(world.contest);
  config_release(config);
  return world.contest;
}

void virtual_close(void) {
  hall_stop(world.contest->halls[0]);
  for (int i = 0; i < world.visit_count; i++) {
    visit_leave(&world.visits[i]);
    buffer_free(&world.visits[i].heard);
  }
  while (!contest_idle(world.contest))
    virtual_pass(50, 50);
  Store *store = world.contest->store;
  contest_free(world.contest);
  store_close(store);
  remove_tree(world.folder);
}

static void turn(void) {
  Hall *hall = world.contest->halls[0];
  do
    hall_tick(hall);
  while (store_work(world.contest->store));
  hall_tick(hall);
}

void virtual_pass(int64_t duration_ms, int64_t turn_ms) {
  turn();
  for (int64_t end_ms = world.elapsed_ms + duration_ms; world.elapsed_ms < end_ms; turn())
    world.elapsed_ms = min_i64(world.elapsed_ms + turn_ms, end_ms);
}

static void on_send(void *socket, const char *text, size_t length) {
  buffer_printf(&((Visit *)socket)->heard, "%.*s\n", (int)length, text);
}

static bool on_congested(void *socket) {
  return !socket;
}

static void on_ping(void *socket, uint64_t nonce) {
  (void)socket, (void)nonce;
}

static void on_close(void *socket, int code, const char *reason) {
  (void)reason;
  ((Visit *)socket)->close_code = code;
}

Visit *visit_open(void) {
  static const Transport transport = {on_send, on_congested, on_ping, on_close};
  assert_true(world.visit_count < MOST_VISITS);
  Visit *visit = &world.visits[world.visit_count++];
  visit->client = client_open(world.contest->halls[0], &transport, visit, "192.0.2.1");
  return visit;
}

void visit_say(Visit *visit, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  assert_true(length >= 0);
  client_receive(visit->client, text, (size_t)length);
  free(text);
}

void visit_leave(Visit *visit) {
  if (visit->client)
    client_closed(visit->client);
  visit->client = NULL;
}
