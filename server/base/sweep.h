// Reads the connections that have input, ahead of the event loop that polls them. With thousands,
// much of a read is waiting for memory. The loop hands them over one by one; a sweep sees the whole
// list, and fetches each one's memory while it serves those before it.
#pragma once

#include "proto/buffer.h"

// Start from `(Sweep){warm, read}`.
typedef struct {
  // Called with a depth of 0, then 1, then 2. Each may follow the pointers that the last fetched.
  void (*warm)(const void *connection, int depth);
  void (*read)(void *connection);
  Buffer by_descriptor;
} Sweep;

// NULL takes the descriptor out, which `read` may do too.
void sweep_set(Sweep *sweep, int fd, void *connection);
void *sweep_get(const Sweep *sweep, int fd);
// `epoll_fd` is the loop's own, whose events are level-triggered: it reports again whatever is left
// for it. Returns how many connections were read.
int sweep_run(Sweep *sweep, int epoll_fd);
void sweep_free(Sweep *sweep);
