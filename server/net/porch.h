// A worker's connections that have not yet sent a whole request. libwebsockets gives each a header
// buffer and a place in lists that it searches, so it gets only those that have begun to
// speak, and only so many at a time.
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>
#include <uv.h>

#include "base/system_clock.h"

// How long a request may take from its first byte. libwebsockets must wait as long for a body.
enum { PORCH_REQUEST_SECONDS = 10 };

typedef struct Porch Porch;

Porch *porch_new(uv_loop_t *loop, const SystemClock *clock, bool tls);
void porch_free(Porch *porch);
size_t porch_count(const Porch *porch);
// Takes over a new connection.
void porch_add(Porch *porch, int fd);
// The connection has sent its request, or has gone. It need not be on the porch.
void porch_leave(struct lws *wsi);

// These two are only for between turns of the loop.
// Lets one in to `vhost`, or closes one that took too long. Returns false if nothing was to do.
bool porch_step(Porch *porch, struct lws_vhost *vhost);
void porch_drop_all(Porch *porch);
