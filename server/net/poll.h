// A libuv poll handle that frees itself, so that its owner need not wait for it to close.
#pragma once

#include <uv.h>

// Returns NULL if the descriptor cannot be polled.
uv_poll_t *poll_new(uv_loop_t *loop, int fd);
// Stops it at once. `poll` may be NULL.
void poll_free(uv_poll_t *poll);
