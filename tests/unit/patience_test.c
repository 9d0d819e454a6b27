// How long, and for how many, the server waits. Real time runs too, so "in time" is a few seconds
// short of each limit.
#include <netinet/tcp.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/outbox.h"
#include "store/sql.h"
#include "tests/support/live_server.h"
#include "tests/support/remove_tree.h"
#include "tests/support/store_fixture.h"

#define SECONDS(count) ((int64_t)(count)*SECOND_NS)

enum { PAGE_BYTES = 2 * 1024 * 1024 };

static const char config_text[] = "[challenge c]\ngame = memory\n";

// The worker takes connections in order, so by these answers it has seen to those before.
static void settle(void) {
  for (int i = 0; i < 3; i++)
    expect_answer(live_ask("/v1/key", live.contest->secrets.admin_token), "Ed25519");
}

static void skip_seconds(int seconds) {
  settle();
  live.skipped_ns += SECONDS(seconds);
  settle();
}

// Reads to the end, and closes. Returns the number of bytes.
static size_t drain(int fd) {
  char bytes[64 * 1024];
  size_t total = 0;
  for (ssize_t count = 1; count > 0; total += count > 0 ? (size_t)count : 0) {
    // Less than any of the limits, so that real time does not reach them.
    assert_true(is_readable(fd, 4000));
    count = recv(fd, bytes, sizeof bytes, 0);
  }
  close(fd);
  return total;
}

static void expect_patience(const char *beginning, const char *rest, int seconds) {
  live_start(config_text, 1, NULL);
  int in_time = live_connect(), late = live_connect();
  dprintf(in_time, "%s", beginning);
  dprintf(late, "%s", beginning);
  skip_seconds(seconds - 3);
  dprintf(in_time, "%s", rest);
  expect_answer(in_time, "200 OK");
  skip_seconds(3);
  assert_int_equal(drain(late), 0);
  live_stop();
}

static void a_request_has_30_seconds_to_begin(void **state) {
  (void)state;
  expect_patience("", "GET /v1/key HTTP/1.0\r\n\r\n", 30);
}

static void a_request_has_10_seconds_to_finish(void **state) {
  (void)state;
  expect_patience("GET /v1/key HTTP/1.0\r\n", "\r\n", 10);
  expect_patience("GET /v1/key HTTP/1.0\r\nContent-Length: 2\r\n\r\n{", "}", 10);
}

static void an_answer_waits_30_seconds_to_be_read(void **state) {
  (void)state;
  char folder[] = "/tmp/tickd-test-XXXXXX", text[128];
  snprintf(text, sizeof text, "%s/index.html", mkdtemp(folder));
  FILE *page = fopen(text, "we");
  assert_non_null(page);
  fprintf(page, "%*s", PAGE_BYTES, "");
  fclose(page);
  snprintf(text, sizeof text, "%spage = %s\n", config_text, folder);
  live_start(text, 1, NULL);
  int in_time = live_ask("/play/c/", ""), late = live_ask("/play/c/", "");
  assert_true(is_readable(in_time, PATIENCE_MS) && is_readable(late, PATIENCE_MS));
  // The kernel makes room a few more times, by its own timers, and each starts the wait again.
  usleep(500 * 1000);
  skip_seconds(26);
  assert_true(drain(in_time) > PAGE_BYTES);
  skip_seconds(5);
  assert_true(drain(late) < PAGE_BYTES);
  live_stop();
  remove_tree(folder);
}

static void a_worker_holds_1024_unanswered_requests_and_the_hosts(void **state) {
  (void)state;
  live_start(config_text, 1, NULL);
  live_occupy_pool();
  int waiting[1024];
  for (int i = 0; i < 1024; i++) {
    if (i == 1023) {
      settle();
      expect_answer(live_ask("/v1/key", ""), "Ed25519");
    }
    waiting[i] = live_ask("/v1/attempts/0123456789abcdef/receipt", "");
    // The newest goes in first, so a queue would upset the order.
    if (i % 64 == 0)
      settle();
  }
  settle();
  expect_answer(live_ask("/v1/key", ""), "too many requests are waiting");
  live_release();
  for (int i = 0; i < 1024; i++)
    expect_answer(waiting[i], "\"error\"");
  expect_answer(live_ask("/v1/key", ""), "Ed25519");
  live_stop();
}

// The server's end of a connection is a descriptor of this process too.
static int far_end(int fd) {
  struct sockaddr_in near = {0}, peer = {0};
  getsockname(fd, (struct sockaddr *)&near, &(socklen_t){sizeof near});
  for (int other = 0; other < getdtablesize(); other++) {
    if (getpeername(other, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
        memcmp(&peer, &near, sizeof peer) == 0)
      return other;
  }
  return -1;
}

static int tcp_option(int fd, int option) {
  int value = -1;
  getsockopt(fd, IPPROTO_TCP, option, &value, &(socklen_t){sizeof value});
  return value;
}

// Loopback loses nothing, and the kernel's clock cannot be pushed.
static void the_kernel_is_told_to_send_at_once_and_to_give_up_after_45_seconds(void **state) {
  (void)state;
  live_start(config_text, 1, NULL);
  int fd = live_connect();
  dprintf(fd, "GET ");
  settle();
  assert_int_equal(tcp_option(far_end(fd), TCP_USER_TIMEOUT), 45000);
  assert_int_equal(tcp_option(far_end(fd), TCP_NODELAY), 1);
  close(fd);
  live_stop();
}

static bool queue_webhook(StoreJob *job, Sql *sql) {
  (void)job;
  return outbox_queue(sql, fixture_play(sql, "ada", 1, 1).attempt, OUTBOX_FINISHED);
}

static int64_t queued, under_way;

static bool count_webhooks(StoreJob *job, Sql *sql) {
  (void)job;
  queued = SQL_INTEGER(sql, "SELECT count(*) FROM outbox");
  // One under way is held for longer than the first retries wait.
  under_way = SQL_INTEGER(sql, "SELECT count(*) FROM outbox WHERE due_ms > now_ms() + 10000");
  return sql_ok(sql);
}

// Hangs up on the next try. Returns whether there will be another.
static bool fail_a_try(int receiver) {
  assert_true(is_readable(receiver, PATIENCE_MS));
  close(accept(receiver, NULL, NULL));
  do {
    usleep(10 * 1000);
    assert_true(
        store_run(live.contest->store, &(StoreJob){.mode = STORE_READ, .run = count_webhooks}));
  } while (under_way);
  return queued > 0;
}

static void a_webhook_is_tried_for_three_days(void **state) {
  (void)state;
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  int receiver = socket(AF_INET, SOCK_STREAM, 0);
  assert_int_equal(bind(receiver, (struct sockaddr *)&address, sizeof address), 0);
  listen(receiver, 1);
  getsockname(receiver, (struct sockaddr *)&address, &(socklen_t){sizeof address});
  char text[128];
  snprintf(text, sizeof text, "%swebhook = http://127.0.0.1:%d/\n", config_text,
           ntohs(address.sin_port));
  live_start(text, 1, NULL);
  assert_true(
      store_run(live.contest->store, &(StoreJob){.mode = STORE_WRITE, .run = queue_webhook}));
  assert_true(fail_a_try(receiver));
  live.skipped_ns += SECONDS(72 * 3600 - 60);
  assert_true(fail_a_try(receiver));
  live.skipped_ns += SECONDS(60);
  assert_false(fail_a_try(receiver));
  live_stop();
  close(receiver);
}

int main(void) {
  live_set_up();
  setenv("no_proxy", "127.0.0.1", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_request_has_30_seconds_to_begin),
      cmocka_unit_test(a_request_has_10_seconds_to_finish),
      cmocka_unit_test(an_answer_waits_30_seconds_to_be_read),
      cmocka_unit_test(a_worker_holds_1024_unanswered_requests_and_the_hosts),
      cmocka_unit_test(the_kernel_is_told_to_send_at_once_and_to_give_up_after_45_seconds),
      cmocka_unit_test(a_webhook_is_tried_for_three_days),
  };
  return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
