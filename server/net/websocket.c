#include "net/websocket_state.h"
#include "proto/memory.h"

enum {
  // Browsers answer pings outside the page, so a hidden or frozen tab stays.
  SILENT_CHECKS_TO_PING = 1,
  SILENT_CHECKS_TO_DROP = 6,
  CHECKS_PER_TURN = 128,
};
#define CHECK_PERIOD_NS (15 * SECOND_NS)

const size_t socket_size = sizeof(Socket);

Sockets *sockets_new(Hall *hall) {
  Sockets *sockets = memory_zeroed(sizeof *sockets);
  sockets->hall = hall;
  sockets->sweep = sockets_new_sweep();
  sockets->clock = hall_contest(hall)->clock;
  TAILQ_INIT(&sockets->open);
  TAILQ_INIT(&sockets->closing);
  return sockets;
}

void sockets_free(Sockets *sockets) {
  sweep_free(&sockets->sweep);
  buffer_free(&sockets->held);
  free(sockets);
}

size_t sockets_count(const Sockets *sockets) {
  return sockets->count;
}

void socket_warm(const Socket *socket, int depth) {
  if (depth == 0) {
    memory_prefetch(socket, sizeof *socket);
  } else if (depth == 1) {
    memory_prefetch(socket->wsi, LWS_CONNECTION_BYTES);
    memory_prefetch(socket->trace, sizeof *socket->trace);
  } else {
    tls_trace_warm(socket->trace);
  }
}

void socket_start_closing(Socket *socket, int64_t wait_ns) {
  Sockets *sockets = socket->sockets;
  TAILQ_REMOVE(socket->closing ? &sockets->closing : &sockets->open, socket, link);
  socket->closing = true;
  socket->check_ns = sockets->clock->monotonic_ns() + wait_ns;
  if (wait_ns)
    TAILQ_INSERT_TAIL(&sockets->closing, socket, link);
  else
    TAILQ_INSERT_HEAD(&sockets->closing, socket, link);
}

static void close_for_stop(Socket *socket) {
  socket_close(socket, LWS_CLOSE_STATUS_GOINGAWAY, "the daemon is stopping");
}

void socket_opened(Socket *socket, Sockets *sockets, struct lws *wsi, const char *address) {
  *socket = (Socket){
      .sockets = sockets, .wsi = wsi, .check_ns = sockets->clock->monotonic_ns() + CHECK_PERIOD_NS};
  TAILQ_INSERT_TAIL(&sockets->open, socket, link);
  sockets->count++;
  socket->trace = tls_trace_of(lws_get_ssl(wsi));
  sweep_set(&sockets->sweep, socket->fd = lws_get_socket_fd(wsi), socket);
  if (sockets->stopped)
    close_for_stop(socket);
  else
    socket->client = client_open(sockets->hall, &socket_transport, socket, address);
}

bool socket_peer_closing(Socket *socket) {
  if (socket->closing)
    return false; // it is the answer to ours
  // libwebsockets answers it, and nothing may follow that.
  sockets_flush(socket->sockets);
  socket_start_closing(socket, CLOSE_WAIT_NS);
  return true;
}

void socket_closed(Socket *socket) {
  Sockets *sockets = socket->sockets;
  if (!sockets)
    return; // it was dropped, or its handshake failed
  for (int i = 0; i < sockets->write_count; i++) {
    if (sockets->writes[i].socket == socket)
      sockets->writes[i].socket = NULL;
  }
  TAILQ_REMOVE(socket->closing ? &sockets->closing : &sockets->open, socket, link);
  sockets->count--;
  socket->closing = true;
  socket->sockets = NULL;
  sweep_set(&sockets->sweep, socket->fd, NULL);
  if (socket->client)
    client_closed(socket->client);
  buffer_free(&socket->partial);
  buffer_free(&socket->backlog);
}

static void drop(Socket *socket) {
  struct lws *wsi = socket->wsi;
  socket_closed(socket);
  lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

// Silence is counted in checks and not in time, so that a stall of ours drops nobody.
static void check_pulse(Socket *socket, int64_t now_ns) {
  Sockets *sockets = socket->sockets;
  TAILQ_REMOVE(&sockets->open, socket, link);
  TAILQ_INSERT_TAIL(&sockets->open, socket, link);
  socket->check_ns = now_ns + CHECK_PERIOD_NS;
  if (socket->silent_checks == SILENT_CHECKS_TO_DROP)
    drop(socket);
  else if (socket->silent_checks++ == SILENT_CHECKS_TO_PING)
    socket_ping(socket, "?", 1); // libwebsockets does not report an empty pong
}

bool sockets_tend(Sockets *sockets, int64_t now_ns) {
  Socket *socket;
  for (int i = 0; i < CHECKS_PER_TURN; i++) {
    if ((socket = TAILQ_FIRST(&sockets->closing)) && socket->check_ns <= now_ns)
      drop(socket);
    else if ((socket = TAILQ_FIRST(&sockets->open)) && socket->check_ns <= now_ns)
      check_pulse(socket, now_ns);
    else
      return false;
  }
  return true;
}

void sockets_stop(Sockets *sockets) {
  sockets->stopped = true;
  while (!TAILQ_EMPTY(&sockets->open))
    close_for_stop(TAILQ_FIRST(&sockets->open));
}

void sockets_drop_all(Sockets *sockets) {
  sockets_stop(sockets);
  sockets_flush(sockets);
  while (!TAILQ_EMPTY(&sockets->closing))
    drop(TAILQ_FIRST(&sockets->closing));
}
