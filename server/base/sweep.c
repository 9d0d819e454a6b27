#include "base/sweep.h"

#include <sys/epoll.h>

enum {
  MOST_EVENTS = 1024,
  DEPTHS = 3,
  // More input comes during a pass. A few are left to the loop, and so is a flood.
  WORTH_ANOTHER_PASS = 16,
  MOST_PASSES = 4,
};

void sweep_set(Sweep *sweep, int fd, void *connection) {
  while (sweep->by_descriptor.length <= (size_t)fd * sizeof(void *))
    buffer_add(&sweep->by_descriptor, &(void *){NULL}, sizeof(void *));
  ((void **)sweep->by_descriptor.bytes)[fd] = connection;
}

void *sweep_get(const Sweep *sweep, int fd) {
  const Buffer *table = &sweep->by_descriptor;
  return (size_t)fd < table->length / sizeof(void *) ? ((void **)table->bytes)[fd] : NULL;
}

static void *find(const Sweep *sweep, const struct epoll_event *event) {
  return event->events == EPOLLIN ? sweep_get(sweep, event->data.fd) : NULL;
}

static int make_pass(Sweep *sweep, int epoll_fd) {
  struct epoll_event events[MOST_EVENTS];
  int count = epoll_wait(epoll_fd, events, MOST_EVENTS, 0), read = 0;
  for (int next = -DEPTHS; next < count; next++) {
    void *connection;
    for (int depth = 0; depth < DEPTHS; depth++) {
      int ahead = next + DEPTHS - depth;
      if (ahead >= 0 && ahead < count && (connection = find(sweep, &events[ahead])))
        sweep->warm(connection, depth);
    }
    if (next >= 0 && (connection = find(sweep, &events[next]))) {
      sweep->read(connection);
      read++;
    }
  }
  return read;
}

int sweep_run(Sweep *sweep, int epoll_fd) {
  int total = 0, read = WORTH_ANOTHER_PASS;
  for (int pass = 0; pass < MOST_PASSES && read >= WORTH_ANOTHER_PASS; pass++)
    total += read = make_pass(sweep, epoll_fd);
  return total;
}

void sweep_free(Sweep *sweep) {
  buffer_free(&sweep->by_descriptor);
}
