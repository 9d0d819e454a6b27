// The whole server on real sockets, with a clock that the test can push ahead or make a worker
// hang on: what systemd is told, and what happens to quiet connections over minutes.
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

#include "cli/config_file.h"
#include "contest/hall.h"
#include "games/catalog.h"
#include "net/pace.h"
#include "net/server.h"
#include "proto/memory.h"
#include "tests/support/expect_text.h"
#include "tests/support/remove_tree.h"

enum { PATIENCE_MS = 30000, STEP_MS = 40, OPCODE_TEXT = 1, OPCODE_PING = 9, OPCODE_PONG = 10 };

static _Atomic int64_t skipped_ns;

static int64_t skipping_monotonic_ns(void) {
  return real_clock.monotonic_ns() + skipped_ns;
}

static int64_t skipping_calendar_ms(void) {
  return real_clock.calendar_ms() + skipped_ns / MILLISECOND_NS;
}

static const SystemClock skipping_clock = {skipping_monotonic_ns, skipping_calendar_ms};

static struct {
  char dir[32];
  int notify_fd, port;
  Store *store;
  ServerOptions options;
  pthread_t thread;
} rig;

static Config *read_config(const char *path, Failure *failure) {
  static const char text[] = "[challenge memory]\ngame = memory\npause_budget = unlimited\n";
  return config_parse(path, text, strlen(text), failure);
}

static void on_ready(void *context, const char *url) {
  (void)context, (void)url;
}

static void *serve(void *unused) {
  server_run(&rig.options, &(Failure){0});
  return unused;
}

static bool is_readable(int fd, int wait_ms) {
  return poll(&(struct pollfd){fd, POLLIN}, 1, wait_ms) == 1;
}

static void await_notice(const char *start) {
  char text[256];
  do {
    assert_true(is_readable(rig.notify_fd, PATIENCE_MS));
    assert_true(recv(rig.notify_fd, text, sizeof text, 0) > 0);
  } while (strncmp(text, start, strlen(start)) != 0);
}

static void listen_like_systemd(const char *watchdog_us) {
  struct sockaddr_un address = {AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s/notify", rig.dir);
  rig.notify_fd = socket(AF_UNIX, SOCK_DGRAM, 0);
  assert_int_equal(bind(rig.notify_fd, (struct sockaddr *)&address, sizeof address), 0);
  setenv("NOTIFY_SOCKET", address.sun_path, 1);
  setenv("WATCHDOG_USEC", watchdog_us, 1);
}

static void start(const char *watchdog_us) {
  Failure failure;
  strcpy(rig.dir, "/tmp/tickd-test-XXXXXX");
  assert_non_null(mkdtemp(rig.dir));
  listen_like_systemd(watchdog_us);
  Config *config = read_config("tickd.ini", &failure);
  rig.store =
      store_open(&(StoreOptions){rig.dir, .clock = &skipping_clock, .daemon = true}, &failure);
  rig.options =
      (ServerOptions){contest_new(rig.store, config, game_catalog, &skipping_clock, 2, &failure),
                      listener_open("127.0.0.1:0", &failure), NULL, read_config, on_ready};
  config_release(config);
  rig.port = listener_port(rig.options.listener);
  pthread_create(&rig.thread, NULL, serve, NULL);
  await_notice("READY=1");
}

static void stop(void) {
  kill(getpid(), SIGTERM);
  await_notice("STOPPING=1");
  close(rig.notify_fd);
  pthread_join(rig.thread, NULL);
  contest_free(rig.options.contest);
  store_close(rig.store);
  remove_tree(rig.dir);
}

static pthread_barrier_t meeting;
static sem_t release;

static void meet(Task *task) {
  (void)task;
  pthread_barrier_wait(&meeting);
}

static void hang(Task *task) {
  meet(task);
  sem_wait(&release);
}

// Runs `run` on a worker's thread, and meets it there.
static void visit(int hall, void (*run)(Task *task)) {
  static Task task;
  task.run = run;
  mailbox_post(hall_mailbox(rig.options.contest->halls[hall]), &task);
  meet(NULL);
}

static void the_watchdog_starves_while_one_worker_hangs(void **state) {
  (void)state;
  start("20000");
  await_notice("WATCHDOG=1");
  visit(1, hang);
  skipped_ns += 4 * SECOND_NS;
  visit(0, meet);
  // The reload shows that the main thread lives, and that every earlier notice has been read.
  kill(getpid(), SIGHUP);
  await_notice("RELOADING=1");
  await_notice("READY=1");
  assert_false(is_readable(rig.notify_fd, 100));
  sem_post(&release);
  await_notice("WATCHDOG=1");
  stop();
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

static int open_connection(void) {
  struct sockaddr_in address = {AF_INET, htons(rig.port), {htonl(INADDR_LOOPBACK)}};
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
  return fd;
}

static int join_and_pause(void) {
  static const char handshake[] =
      "GET /v1/play HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n";
  int fd = open_connection();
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
  start("1000000000");
  Peer hidden = {join_and_pause(), .answers_pings = true}, dead = {join_and_pause()};
  // Longer steps would be stalls, which bring clocks of their own.
  for (int64_t now_ms = STEP_MS; now_ms <= 600000; now_ms += STEP_MS) {
    skipped_ns += STEP_MS * MILLISECOND_NS;
    catch_up(&hidden, now_ms);
    catch_up(&dead, now_ms);
  }
  assert_int_equal(hidden.ended_ms, 0);
  assert_in_range(hidden.longest_quiet_ms, 5000, 11000);
  assert_in_range(dead.ended_ms, 60000, 120000);
  close(hidden.fd);
  close(dead.fd);
  stop();
}

static void a_silent_connection_is_closed(void **state) {
  (void)state;
  start("1000000000");
  int fd = open_connection(), waited_s = 0;
  for (; waited_s < 3000 && !is_readable(fd, 10); waited_s++)
    skipped_ns += SECOND_NS;
  assert_in_range(waited_s, 29, 2999);
  assert_int_equal(read_frame(fd).opcode, 0);
  close(fd);
  stop();
}

static int ask(const char *path, const char *token) {
  int fd = open_connection();
  dprintf(fd, "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", path,
          token);
  return fd;
}

static void expect_answer(int fd, const char *part) {
  char answer[2048] = "";
  assert_true(is_readable(fd, PATIENCE_MS));
  assert_true(recv(fd, answer, sizeof answer - 1, MSG_WAITALL) > 0);
  assert_contains(answer, part);
  close(fd);
}

static void occupy_pool(uv_work_t *work) {
  (void)work;
  hang(NULL);
}

static void receipts_that_wait_too_long_are_refused_but_for_the_host(void **state) {
  (void)state;
  static const char path[] = "/v1/attempts/0123456789abcdef/receipt";
  start("1000000000");
  uv_loop_t loop;
  uv_work_t work;
  uv_loop_init(&loop);
  uv_queue_work(&loop, &work, occupy_pool, NULL);
  meet(NULL);
  int guest = ask(path, "none"), host = ask(path, rig.options.contest->secrets.admin_token);
  // Workers take connections in turn, so each has read the above by its second answer.
  for (int i = 0; i < 4; i++)
    expect_answer(ask("/v1/key", "none"), "Ed25519");
  skipped_ns += 6 * SECOND_NS;
  sem_post(&release);
  expect_answer(guest, "\"code\":\"busy\"");
  expect_answer(host, "no such attempt");
  expect_answer(ask(path, "none"), "no such attempt");
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_loop_close(&loop);
  stop();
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

int main(void) {
  server_hold_signals();
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  sem_init(&release, 0, 0);
  pthread_barrier_init(&meeting, NULL, 2);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_watchdog_starves_while_one_worker_hangs),
      cmocka_unit_test(a_hidden_tab_stays_for_ten_minutes_and_a_dead_peer_goes),
      cmocka_unit_test(a_silent_connection_is_closed),
      cmocka_unit_test(receipts_that_wait_too_long_are_refused_but_for_the_host),
      cmocka_unit_test(only_a_busy_worker_rests),
  };
  return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
