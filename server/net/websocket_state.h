// The inside of a worker's WebSocket connections.
//
//   websocket.c          their life: opening, staying alive and closing
//   websocket_receive.c  what they send
//   websocket_send.c     what they are sent
#pragma once

#include <sys/queue.h>

#include "base/sweep.h"
#include "base/tls_trace.h"
#include "contest/client.h"
#include "net/websocket.h"

enum {
  HELD_WRITES = 128,
  LWS_CONNECTION_BYTES = 1024, // roughly
};
#define CLOSE_WAIT_NS (5 * SECOND_NS)

struct Socket {
  TAILQ_ENTRY(Socket) link;
  Sockets *sockets;
  struct lws *wsi;
  Client *client;
  const char *read_buffer; // libwebsockets' own, known only to be fetched early
  const TlsTrace *trace;
  Buffer partial; // a message that has not all arrived
  Buffer backlog; // whole frames that wait for libwebsockets to get rid of an earlier write
  int64_t check_ns;
  int fd;
  uint8_t silent_checks;
  bool closing; // our close frame is sent or queued
  bool broken;
  bool owes_drained;
};

// The timers of libwebsockets are one sorted list, so each costs a walk over all connections.
// These queues stay in order of check_ns by appending alone.
typedef TAILQ_HEAD(SocketQueue, Socket) SocketQueue;

struct Sockets {
  Hall *hall;
  const SystemClock *clock;
  SocketQueue open, closing;
  size_t count;
  Sweep sweep;
  // Writes wait for the end of the turn. Made in a row, they find the kernel's code and data
  // cached.
  Buffer held;
  struct {
    Socket *socket; // NULL once it has closed
    size_t end;
  } writes[HELD_WRITES];
  int write_count;
  bool stopped;
};

// websocket.c
// Fetches what a read or a write needs, as a sweep's `warm` does.
void socket_warm(const Socket *socket, int depth);
// The connection is dropped after `wait_ns`, unless it has closed by then.
void socket_start_closing(Socket *socket, int64_t wait_ns);

// websocket_receive.c
Sweep sockets_new_sweep(void);

// websocket_send.c
extern const Transport socket_transport;
void socket_send_text(void *socket, const char *text, size_t length);
void socket_ping(Socket *socket, const void *payload, size_t length);
void socket_close(void *connection, int code, const char *reason);
