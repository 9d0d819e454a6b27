#include "tests/support/live_server.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

#include "cli/config_file.h"
#include "contest/hall.h"
#include "games/catalog.h"
#include "tests/support/remove_tree.h"

enum { OPEN_FILES = 4096, RECEIVE_BUFFER_BYTES = 64 * 1024 };

LiveServer live;

static struct {
  char dir[32];
  const char *config_text;
  int port;
  ServerOptions options;
  pthread_t thread;
  pthread_barrier_t meeting;
  sem_t release;
  uv_loop_t pool_loop;
} rig;

static int64_t skipping_monotonic_ns(void) {
  return real_clock.monotonic_ns() + live.skipped_ns;
}

static int64_t skipping_calendar_ms(void) {
  return real_clock.calendar_ms() + live.skipped_ns / MILLISECOND_NS;
}

static const SystemClock skipping_clock = {skipping_monotonic_ns, skipping_calendar_ms};

void live_set_up(void) {
  server_hold_signals();
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  sem_init(&rig.release, 0, 0);
  pthread_barrier_init(&rig.meeting, NULL, 2);
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = OPEN_FILES;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static Config *read_config(const char *path, Failure *failure) {
  return config_parse(path, rig.config_text, strlen(rig.config_text), failure);
}

static void on_ready(void *context, const char *url) {
  (void)context, (void)url;
}

static void *serve(void *unused) {
  server_run(&rig.options, &(Failure){0});
  return unused;
}

bool is_readable(int fd, int wait_ms) {
  return poll(&(struct pollfd){fd, POLLIN}, 1, wait_ms) == 1;
}

void live_await_notice(const char *start) {
  char text[256];
  do {
    assert_true(is_readable(live.notify_fd, PATIENCE_MS));
    assert_true(recv(live.notify_fd, text, sizeof text, 0) > 0);
  } while (strncmp(text, start, strlen(start)) != 0);
}

static void listen_like_systemd(const char *watchdog_us) {
  struct sockaddr_un address = {AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s/notify", rig.dir);
  live.notify_fd = socket(AF_UNIX, SOCK_DGRAM, 0);
  assert_int_equal(bind(live.notify_fd, (struct sockaddr *)&address, sizeof address), 0);
  setenv("NOTIFY_SOCKET", address.sun_path, 1);
  if (watchdog_us)
    setenv("WATCHDOG_USEC", watchdog_us, 1);
  else
    unsetenv("WATCHDOG_USEC");
}

void live_start(const char *config_text, int workers, const char *watchdog_us) {
  Failure failure;
  rig.config_text = config_text;
  strcpy(rig.dir, "/tmp/tickd-test-XXXXXX");
  assert_non_null(mkdtemp(rig.dir));
  listen_like_systemd(watchdog_us);
  uv_loop_init(&rig.pool_loop);
  Config *config = read_config("tickd.ini", &failure);
  assert_non_null(config);
  Store *store =
      store_open(&(StoreOptions){rig.dir, .clock = &skipping_clock, .daemon = true}, &failure);
  live.contest = contest_new(store, config, game_catalog, &skipping_clock, workers, &failure);
  rig.options = (ServerOptions){live.contest, listener_open("127.0.0.1:0", &failure), NULL,
                                read_config, on_ready};
  config_release(config);
  rig.port = listener_port(rig.options.listener);
  pthread_create(&rig.thread, NULL, serve, NULL);
  live_await_notice("READY=1");
}

void live_stop(void) {
  kill(getpid(), SIGTERM);
  live_await_notice("STOPPING=1");
  close(live.notify_fd);
  pthread_join(rig.thread, NULL);
  uv_run(&rig.pool_loop, UV_RUN_DEFAULT);
  uv_loop_close(&rig.pool_loop);
  Store *store = live.contest->store;
  contest_free(live.contest);
  store_close(store);
  remove_tree(rig.dir);
}

static void meet(Task *task) {
  (void)task;
  pthread_barrier_wait(&rig.meeting);
}

static void hang(Task *task) {
  meet(task);
  sem_wait(&rig.release);
}

// Runs `run` on a worker's thread, and meets it there.
static void visit(int hall, void (*run)(Task *task)) {
  static Task task;
  task.run = run;
  mailbox_post(hall_mailbox(live.contest->halls[hall]), &task);
  meet(NULL);
}

void live_meet_worker(int hall) {
  visit(hall, meet);
}

void live_hang_worker(int hall) {
  visit(hall, hang);
}

static void hang_in_pool(uv_work_t *work) {
  (void)work;
  hang(NULL);
}

void live_occupy_pool(void) {
  static uv_work_t work;
  uv_queue_work(&rig.pool_loop, &work, hang_in_pool, NULL);
  meet(NULL);
}

void live_release(void) {
  sem_post(&rig.release);
}

int live_connect(void) {
  struct sockaddr_in address = {AF_INET, htons(rig.port), {htonl(INADDR_LOOPBACK)}};
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER_BYTES}, sizeof(int));
  assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
  return fd;
}

int live_ask(const char *path, const char *token) {
  int fd = live_connect();
  dprintf(fd, "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", path,
          token);
  return fd;
}

void expect_answer(int fd, const char *part) {
  char answer[2048] = "";
  assert_true(is_readable(fd, PATIENCE_MS));
  assert_true(recv(fd, answer, sizeof answer - 1, MSG_WAITALL) > 0);
  assert_contains(answer, part);
  close(fd);
}
