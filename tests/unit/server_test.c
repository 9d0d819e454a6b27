// What systemd is told, and what happens to quiet connections over minutes.
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "net/pace.h"
#include "tests/support/live_server.h"

enum { STEP_MS = 40, OPCODE_TEXT = 1, OPCODE_PING = 9, OPCODE_PONG = 10 };

static const char config_text[] = "[challenge memory]\ngame = memory\npause_budget = unlimited\n";

static void the_watchdog_starves_while_one_worker_hangs(void **state) {
  (void)state;
  live_start(config_text, 2, "20000");
  live_await_notice("WATCHDOG=1");
  live_hang_worker(1);
  live.skipped_ns += 4 * SECOND_NS;
  live_meet_worker(0);
  // The reload shows that the main thread lives, and that every earlier notice has been read.
  kill(getpid(), SIGHUP);
  live_await_notice("RELOADING=1");
  live_await_notice("READY=1");
  assert_false(is_readable(live.notify_fd, 100));
  live_release();
  live_await_notice("WATCHDOG=1");
  live_stop();
}

static void send_frame(int fd, int opcode, const void *payload, size_t length) {
  uint8_t frame[6 + 125] = {0x80 | opcode, 0x80 | length}; // the mask is 0
  memcpy(frame + 6, payload, length);
  send(fd, frame, 6 + length, 0);
}

static void send_text(int fd, const char *text) {
  send_frame(fd, OPCODE_TEXT, text, strlen(text));
}

typedef struct {
  int opcode; // 0 once the connection has ended
  size_t length;
  char payload[4096];
} Frame;

static Frame read_frame(int fd) {
  Frame frame = {0};
  uint8_t head[4];
  assert_true(is_readable(fd, PATIENCE_MS));
  if (recv(fd, head, 2, MSG_WAITALL) != 2)
    return frame;
  frame.opcode = head[0] & 15;
  frame.length = head[1];
  if (frame.length == 126 && recv(fd, head + 2, 2, MSG_WAITALL) == 2)
    frame.length = head[2] << 8 | head[3];
  assert_true(frame.length < sizeof frame.payload);
  if (frame.length)
    assert_int_equal(recv(fd, frame.payload, frame.length, MSG_WAITALL), frame.length);
  return frame;
}

static int join_and_pause(void) {
  static const char handshake[] =
      "GET /v1/play HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n";
  int fd = live_connect();
  send(fd, handshake, strlen(handshake), 0);
  char answer[512] = "";
  assert_true(recv(fd, answer, sizeof answer - 1, 0) > 0);
  assert_contains(answer, "HTTP/1.1 101");
  send_text(fd, "{\"type\":\"join\",\"challenge\":\"memory\",\"name\":\"Ada\"}");
  for (Frame frame = {0}; !strstr(frame.payload, "\"paused\":true");) {
    frame = read_frame(fd);
    assert_int_not_equal(frame.opcode, 0);
    if (strstr(frame.payload, "\"full\":true"))
      send_text(fd, "{\"type\":\"pause\"}");
  }
  return fd;
}

typedef struct {
  int fd;
  bool answers_pings;
  int64_t ended_ms, data_ms, longest_quiet_ms;
} Peer;

// A ping wakes the worker without counting as a sign of life, and its pong comes after all that was
// sent before.
static void catch_up(Peer *peer, int64_t now_ms) {
  if (peer->ended_ms)
    return;
  send_frame(peer->fd, OPCODE_PING, "", 0);
  for (Frame frame = {0}; frame.opcode != OPCODE_PONG && !peer->ended_ms;) {
    frame = read_frame(peer->fd);
    if (frame.opcode == 0)
      peer->ended_ms = now_ms;
    if (frame.opcode == OPCODE_TEXT)
      peer->data_ms = now_ms;
    if (frame.opcode == OPCODE_PING && peer->answers_pings)
      send_frame(peer->fd, OPCODE_PONG, frame.payload, frame.length);
  }
  peer->longest_quiet_ms = max_i64(peer->longest_quiet_ms, now_ms - peer->data_ms);
}

// A hidden tab sends nothing but pongs, and a proxy may close after 60 s without data frames.
static void a_hidden_tab_stays_for_ten_minutes_and_a_dead_peer_goes(void **state) {
  (void)state;
  live_start(config_text, 2, NULL);
  Peer hidden = {join_and_pause(), .answers_pings = true}, dead = {join_and_pause()};
  // Longer steps would be stalls, which bring clocks of their own.
  for (int64_t now_ms = STEP_MS; now_ms <= 600000; now_ms += STEP_MS) {
    live.skipped_ns += STEP_MS * MILLISECOND_NS;
    catch_up(&hidden, now_ms);
    catch_up(&dead, now_ms);
  }
  assert_int_equal(hidden.ended_ms, 0);
  assert_in_range(hidden.longest_quiet_ms, 5000, 11000);
  assert_in_range(dead.ended_ms, 60000, 120000);
  close(hidden.fd);
  close(dead.fd);
  live_stop();
}

static void receipts_that_wait_too_long_are_refused_but_for_the_host(void **state) {
  (void)state;
  static const char path[] = "/v1/attempts/0123456789abcdef/receipt";
  live_start(config_text, 2, NULL);
  live_occupy_pool();
  int guest = live_ask(path, "none"), host = live_ask(path, live.contest->secrets.admin_token);
  // Workers take connections in turn, so each has read the above by its second answer.
  for (int i = 0; i < 4; i++)
    expect_answer(live_ask("/v1/key", "none"), "Ed25519");
  live.skipped_ns += 6 * SECOND_NS;
  live_release();
  expect_answer(guest, "\"code\":\"busy\"");
  expect_answer(host, "no such attempt");
  expect_answer(live_ask(path, "none"), "no such attempt");
  live_stop();
}

// Polls `period_ns` apart, or as the pace says, for a second. Returns how often.
static int count_polls(Pace *pace, int64_t *now_ns, int64_t period_ns, size_t connections) {
  int polls = 0;
  for (int64_t end_ns = *now_ns + SECOND_NS; *now_ns < end_ns; polls++) {
    *now_ns += period_ns;
    *now_ns += pace_rest_ns(pace, *now_ns, connections);
    pace_polled(pace, *now_ns);
  }
  return polls;
}

static void only_a_busy_worker_rests(void **state) {
  (void)state;
  Pace pace = {0};
  int64_t now_ns = 0;
  assert_int_equal(count_polls(&pace, &now_ns, MILLISECOND_NS, 10), 1000);
  assert_int_equal(count_polls(&pace, &now_ns, MILLISECOND_NS, 1000), SECOND_NS / PACE_NS);
  pace.hurried = true;
  assert_int_equal(pace_rest_ns(&pace, now_ns, 1000), 0);
  count_polls(&pace, &now_ns, 20 * MILLISECOND_NS, 1000);
  assert_int_equal(pace_rest_ns(&pace, now_ns, 1000), 0);
}

// A worker at `load` that is never short of handshakes. Returns how many it did in a second.
static int count_handshakes(double load, int64_t *longest_turn_ns) {
  Pace pace = {0};
  int handshakes = 0;
  int64_t turn_ns = MILLISECOND_NS;
  for (int64_t now_ns = *longest_turn_ns = 0; now_ns < SECOND_NS;) {
    pace_polled(&pace, now_ns);
    now_ns += (int64_t)(load * (double)turn_ns) + 50000;
    bool spare = pace_take_spare_time(&pace, now_ns);
    handshakes += spare;
    now_ns += 2 * MILLISECOND_NS * spare;
    turn_ns = now_ns - pace.polled_ns;
    *longest_turn_ns = max_i64(*longest_turn_ns, turn_ns);
  }
  return handshakes;
}

static void handshakes_get_what_players_leave_over_but_never_nothing(void **state) {
  (void)state;
  int64_t longest_turn_ns;
  assert_in_range(count_handshakes(0.2, &longest_turn_ns), 380, 400);
  assert_in_range(count_handshakes(0.85, &longest_turn_ns), 50, 75);
  assert_true(longest_turn_ns <= PACE_NS + 2 * MILLISECOND_NS);
  assert_in_range(count_handshakes(1, &longest_turn_ns), 10, 30);
}

int main(void) {
  live_set_up();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_watchdog_starves_while_one_worker_hangs),
      cmocka_unit_test(a_hidden_tab_stays_for_ten_minutes_and_a_dead_peer_goes),
      cmocka_unit_test(receipts_that_wait_too_long_are_refused_but_for_the_host),
      cmocka_unit_test(only_a_busy_worker_rests),
      cmocka_unit_test(handshakes_get_what_players_leave_over_but_never_nothing),
  };
  return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
