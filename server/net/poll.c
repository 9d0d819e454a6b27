#include "net/poll.h"

#include <stdlib.h>

#include "proto/memory.h"

uv_poll_t *poll_new(uv_loop_t *loop, int fd) {
  uv_poll_t *poll = memory_zeroed(sizeof *poll);
  if (uv_poll_init(loop, poll, fd) == 0)
    return poll;
  free(poll);
  return NULL;
}

static void free_handle(uv_handle_t *handle) {
  free(handle);
}

void poll_free(uv_poll_t *poll) {
  if (poll)
    uv_close((uv_handle_t *)poll, free_handle);
}
