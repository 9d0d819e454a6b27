#include <endian.h>

#include "net/websocket_state.h"
#include "proto/memory.h"

enum { OPCODE_TEXT = 0x1, OPCODE_CLOSE = 0x8, OPCODE_PING = 0x9, FINAL_FRAME = 0x80 };
enum {
  CLOSE_REASON_BYTES = 123,
  HELD_BYTES = 16 * 1024,
  // A hall sends a congested client only errors and results, so one that gets here is flooding.
  BACKLOG_BYTES = 256 * 1024,
};

static void break_off(Socket *socket) {
  socket->broken = true;
  buffer_free(&socket->backlog);
  socket_start_closing(socket, 0);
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

static void warm_write(const Sockets *sockets, int index, int depth) {
  if (index < sockets->write_count && sockets->writes[index].socket)
    socket_warm(sockets->writes[index].socket, depth);
}

void sockets_flush(Sockets *sockets) {
  size_t start = 0;
  for (int i = 0; i < sockets->write_count; start = sockets->writes[i++].end) {
    warm_write(sockets, i + 2, 1);
    warm_write(sockets, i + 1, 2);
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

void socket_send_text(void *socket, const char *text, size_t length) {
  send_frame(socket, OPCODE_TEXT, text, length);
}

// Asking libwebsockets would say so one message sooner, for a cache miss in each.
static bool transport_congested(void *context) {
  Socket *socket = context;
  bool congested = socket->backlog.length > 0;
  socket->owes_drained |= congested;
  return congested;
}

void socket_ping(Socket *socket, const void *payload, size_t length) {
  send_frame(socket, OPCODE_PING, payload, length);
}

static void transport_ping(void *socket, uint64_t nonce) {
  socket_ping(socket, &nonce, sizeof nonce);
}

void socket_close(void *connection, int code, const char *reason) {
  Socket *socket = connection;
  char payload[2 + CLOSE_REASON_BYTES] = {(char)(code >> 8), (char)code};
  size_t length = strnlen(reason, CLOSE_REASON_BYTES);
  memcpy(payload + 2, reason, length);
  send_frame(socket, OPCODE_CLOSE, payload, 2 + length);
  if (!socket->closing)
    socket_start_closing(socket, CLOSE_WAIT_NS);
}

const Transport socket_transport = {socket_send_text, transport_congested, transport_ping,
                                    socket_close};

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
