#include "net/websocket.h"

#include <endian.h>
#include <sys/queue.h>
#include <unicode/ustring.h>

#include "contest/client.h"
#include "proto/memory.h"
#include "proto/messages.h"

enum { OPCODE_TEXT = 0x1, OPCODE_CLOSE = 0x8, OPCODE_PING = 0x9, FINAL_FRAME = 0x80 };
enum {
  CLOSE_REASON_BYTES = 123,
  HELD_BYTES = 16 * 1024,
  HELD_WRITES = 128,
  LWS_CONNECTION_BYTES = 1024, // roughly
  // A hall sends a congested client only errors and results, so one that gets here is flooding.
  BACKLOG_BYTES = 256 * 1024,
  // Browsers answer pings outside the page, so a hidden or frozen tab stays.
  SILENT_CHECKS_TO_PING = 1,
  SILENT_CHECKS_TO_DROP = 6,
  CHECKS_PER_TURN = 128,
};
#define CHECK_PERIOD_NS (15 * SECOND_NS)
#define CLOSE_WAIT_NS (5 * SECOND_NS)

struct Socket {
  TAILQ_ENTRY(Socket) link;
  Sockets *sockets;
  struct lws *wsi;
  Client *client;
  Buffer partial; // a message that has not all arrived
  Buffer backlog; // whole frames that wait for libwebsockets to get rid of an earlier write
  int64_t check_ns;
  uint8_t silent_checks;
  bool closing; // our close frame is sent or queued
  bool broken;
  bool owes_drained;
};

const size_t socket_size = sizeof(Socket);

// The timers of libwebsockets are one sorted list, so each costs a walk over all connections.
// These queues stay in order of check_ns by appending alone.
typedef TAILQ_HEAD(SocketQueue, Socket) SocketQueue;

struct Sockets {
  Hall *hall;
  const SystemClock *clock;
  SocketQueue open, closing;
  size_t count;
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

Sockets *sockets_new(Hall *hall) {
  Sockets *sockets = memory_zeroed(sizeof *sockets);
  sockets->hall = hall;
  sockets->clock = hall_contest(hall)->clock;
  TAILQ_INIT(&sockets->open);
  TAILQ_INIT(&sockets->closing);
  return sockets;
}

void sockets_free(Sockets *sockets) {
  buffer_free(&sockets->held);
  free(sockets);
}

size_t sockets_count(const Sockets *sockets) {
  return sockets->count;
}

static void start_closing(Socket *socket, int64_t wait_ns) {
  Sockets *sockets = socket->sockets;
  TAILQ_REMOVE(socket->closing ? &sockets->closing : &sockets->open, socket, link);
  socket->closing = true;
  socket->check_ns = sockets->clock->monotonic_ns() + wait_ns;
  if (wait_ns)
    TAILQ_INSERT_TAIL(&sockets->closing, socket, link);
  else
    TAILQ_INSERT_HEAD(&sockets->closing, socket, link);
}

static void break_off(Socket *socket) {
  socket->broken = true;
  buffer_free(&socket->backlog);
  start_closing(socket, 0);
}

static bool has_backlog(const Socket *socket) {
  return socket->backlog.length || lws_partial_buffered(socket->wsi);
}

// LWS_WRITE_HTTP passes bytes through as they are, and keeps what the kernel does not take.
static void write_frames(Socket *socket, char *frames, size_t length) {
  if (lws_write(socket->wsi, (unsigned char *)frames, length, LWS_WRITE_HTTP) < 0)
    break_off(socket);
}

static void write_or_queue(Socket *socket, char *frames, size_t length) {
  if (!has_backlog(socket))
    write_frames(socket, frames, length);
  else if (socket->backlog.length < BACKLOG_BYTES)
    buffer_add(&socket->backlog, frames, length);
  else
    break_off(socket);
}

void sockets_flush(Sockets *sockets) {
  size_t start = 0;
  for (int i = 0; i < sockets->write_count; start = sockets->writes[i++].end) {
    if (i + 1 < sockets->write_count && sockets->writes[i + 1].socket)
      memory_prefetch(sockets->writes[i + 1].socket->wsi, LWS_CONNECTION_BYTES);
    if (sockets->writes[i].socket)
      write_or_queue(sockets->writes[i].socket, sockets->held.bytes + start,
                     sockets->writes[i].end - start);
  }
  sockets->write_count = 0;
  sockets->held.length = 0;
}

static void send_frame(Socket *socket, int opcode, const void *payload, size_t length) {
  if (socket->closing)
    return;
  Sockets *sockets = socket->sockets;
  if (!sockets->write_count || sockets->writes[sockets->write_count - 1].socket != socket)
    sockets->writes[sockets->write_count++].socket = socket;
  size_t length_bytes = length < 126 ? 0 : length <= UINT16_MAX ? 2 : 8;
  uint64_t big_endian = htobe64(length);
  Buffer *held = &sockets->held;
  buffer_add_byte(held, (char)(FINAL_FRAME | opcode));
  buffer_add_byte(held, (char)(length_bytes == 0 ? length : length_bytes == 2 ? 126 : 127));
  buffer_add(held, (char *)&big_endian + sizeof big_endian - length_bytes, length_bytes);
  buffer_add(held, payload, length);
  sockets->writes[sockets->write_count - 1].end = held->length;
  if (held->length >= HELD_BYTES || sockets->write_count == HELD_WRITES)
    sockets_flush(sockets);
}

static void transport_send(void *socket, const char *text, size_t length) {
  send_frame(socket, OPCODE_TEXT, text, length);
}

// Asking libwebsockets would say so one message sooner, for a cache miss in each.
static bool transport_congested(void *context) {
  Socket *socket = context;
  bool congested = socket->backlog.length > 0;
  socket->owes_drained |= congested;
  return congested;
}

static void transport_ping(void *socket, uint64_t nonce) {
  send_frame(socket, OPCODE_PING, &nonce, sizeof nonce);
}

static void transport_close(void *context, int code, const char *reason) {
  Socket *socket = context;
  char payload[2 + CLOSE_REASON_BYTES] = {(char)(code >> 8), (char)code};
  size_t length = strnlen(reason, CLOSE_REASON_BYTES);
  memcpy(payload + 2, reason, length);
  send_frame(socket, OPCODE_CLOSE, payload, 2 + length);
  if (!socket->closing)
    start_closing(socket, CLOSE_WAIT_NS);
}

static const Transport transport = {transport_send, transport_congested, transport_ping,
                                    transport_close};

static void close_for_stop(Socket *socket) {
  transport_close(socket, LWS_CLOSE_STATUS_GOINGAWAY, "the daemon is stopping");
}

void socket_opened(Socket *socket, Sockets *sockets, struct lws *wsi, const char *address) {
  *socket = (Socket){
      .sockets = sockets, .wsi = wsi, .check_ns = sockets->clock->monotonic_ns() + CHECK_PERIOD_NS};
  TAILQ_INSERT_TAIL(&sockets->open, socket, link);
  sockets->count++;
  if (sockets->stopped)
    close_for_stop(socket);
  else
    socket->client = client_open(sockets->hall, &transport, socket, address);
}

static void refuse_too_large(Socket *socket) {
  Failure failure;
  failure_set(&failure, ERROR_TOO_LARGE, "a message may have at most %d bytes",
              LIMIT_MESSAGE_BYTES);
  Buffer text = {0};
  message_write(&text, &(Message){.type = MESSAGE_ERROR,
                                  .code = error_name(failure.code),
                                  .message = failure.message});
  transport_send(socket, text.bytes, text.length);
  buffer_free(&text);
  transport_close(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, failure.message);
}

// The check in libwebsockets misses a character that an empty last fragment cuts off.
static bool is_utf8(const char *text, size_t length) {
  UErrorCode error = U_ZERO_ERROR;
  u_strFromUTF8(NULL, 0, NULL, text, (int32_t)length, &error);
  return error != U_INVALID_CHAR_FOUND;
}

static void deliver(Socket *socket, const char *text, size_t length) {
  if (is_utf8(text, length))
    client_receive(socket->client, text, length);
  else
    transport_close(socket, LWS_CLOSE_STATUS_INVALID_PAYLOAD, "text must be UTF-8");
}

bool socket_received(Socket *socket, const char *bytes, size_t length) {
  socket->silent_checks = 0;
  if (socket->closing)
    return true;
  bool last = lws_is_final_fragment(socket->wsi);
  size_t announced = lws_remaining_packet_payload(socket->wsi);
  if (lws_get_reserved_bits(socket->wsi)) {
    transport_close(socket, LWS_CLOSE_STATUS_PROTOCOL_ERR, "no extension was agreed");
  } else if (lws_frame_is_binary(socket->wsi)) {
    transport_close(socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "messages must be text");
  } else if (announced > LIMIT_MESSAGE_BYTES ||
             socket->partial.length + length + announced > LIMIT_MESSAGE_BYTES) {
    refuse_too_large(socket);
  } else if (last && !socket->partial.length) {
    deliver(socket, length ? bytes : "", length);
  } else {
    buffer_add(&socket->partial, bytes, length);
    if (last) {
      deliver(socket, socket->partial.bytes, socket->partial.length);
      buffer_free(&socket->partial);
    }
  }
  return last;
}

void socket_ponged(Socket *socket, const void *payload, size_t length) {
  socket->silent_checks = 0;
  uint64_t nonce;
  if (length != sizeof nonce || socket->closing)
    return;
  memcpy(&nonce, payload, sizeof nonce);
  client_pong(socket->client, nonce);
}

// libwebsockets asks for this by itself once it has got rid of a write that it had to keep.
bool socket_writable(Socket *socket) {
  if (socket->backlog.length && !lws_partial_buffered(socket->wsi)) {
    write_frames(socket, socket->backlog.bytes, socket->backlog.length);
    buffer_free(&socket->backlog);
  }
  if (socket->owes_drained && !socket->closing && !has_backlog(socket)) {
    socket->owes_drained = false;
    client_drained(socket->client);
  }
  return !socket->broken;
}

bool socket_peer_closing(Socket *socket) {
  if (socket->closing)
    return false; // it is the answer to ours
  // libwebsockets answers it, and nothing may follow that.
  sockets_flush(socket->sockets);
  start_closing(socket, CLOSE_WAIT_NS);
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
    send_frame(socket, OPCODE_PING, "?", 1); // libwebsockets does not report an empty pong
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
