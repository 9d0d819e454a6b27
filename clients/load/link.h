// One WebSocket connection, plain or TLS, at one system call a message and no buffer at rest.
// Unlike a general client it can stop reading and vanish without a goodbye, as real ones do.
#pragma once

#include <uv.h>

#include "base/sweep.h"
#include "base/tls_trace.h"
#include "clients/load/target.h"
#include "proto/buffer.h"

typedef enum {
  FRAME_MORE,
  FRAME_TEXT,
  FRAME_BINARY,
  FRAME_CLOSE = 8,
  FRAME_PING,
  FRAME_PONG
} Frame;
typedef struct Link Link;

// Any of these may close the link. None may open it again before returning.
typedef struct {
  void (*posted)(Link *link, const char *body, size_t length);
  void (*opened)(Link *link);
  void (*received)(Link *link, const char *bytes, size_t length);
  // The link is closed already. `local` means that this machine ran out of something.
  void (*lost)(Link *link, const char *cause, bool local);
} LinkEvents;

struct Link {
  const LinkEvents *events; // set by the owner, like the next three
  const Target *target;
  int64_t *bytes_read;
  Sweep *sweep;
  uv_poll_t *poll; // NULL while closed
  SSL *tls;
  TlsTrace trace;
  int socket, polled;
  enum { LINK_POSTING, LINK_UPGRADING, LINK_OPEN } stage;
  bool deaf, blocked;
  Buffer unsent, unread, fragments;
};

// Follow a success with link_upgrade or link_post. After a failure, `lost` has been called.
bool link_connect(Link *link, uv_loop_t *loop, int receive_buffer_bytes);
// Posts an empty JSON object. The answer goes to `posted`, which may then upgrade.
void link_post(Link *link, const char *path);
void link_upgrade(Link *link, const char *path);
// For the sweep, whose connections are links.
void link_read(void *connection);
// Does nothing unless the link is open. A failure comes later, through `lost`.
void link_send(Link *link, Frame frame, const void *bytes, size_t length);
void link_set_deaf(Link *link, bool deaf);
// With a close frame, or with a reset as if the network had failed. `lost` is not called.
void link_close(Link *link, bool politely);
