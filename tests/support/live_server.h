// The whole server on real sockets, inside the test's process, with a clock that the test can push
// ahead. There is one at a time.
#pragma once

#include "net/server.h"
#include "tests/support/expect_text.h"

// Only a failing test waits this long.
enum { PATIENCE_MS = 30000 };

typedef struct {
  _Atomic int64_t skipped_ns; // how far its clock is ahead
  Contest *contest;
  int notify_fd; // what it tells systemd
} LiveServer;

extern LiveServer live;

// Once, before any thread starts.
void live_set_up(void);
// `config_text` must last until live_stop. Without `watchdog_us` there is no watchdog.
void live_start(const char *config_text, int workers, const char *watchdog_us);
void live_stop(void);
void live_await_notice(const char *start);

// Returns once that worker has come to its mailbox.
void live_meet_worker(int hall);
// These keep that worker, or the only thread of libuv's pool, until live_release.
void live_hang_worker(int hall);
void live_occupy_pool(void);
void live_release(void);

// Its receive buffer is small, so that what is not read stays with the server.
int live_connect(void);
int live_ask(const char *path, const char *token);
// Reads the answer's beginning, and closes.
void expect_answer(int fd, const char *part);
bool is_readable(int fd, int wait_ms);
