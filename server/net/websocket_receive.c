#include <unicode/ustring.h>

#include "net/websocket_state.h"
#include "proto/memory.h"
#include "proto/messages.h"

// More than fit in OpenSSL's buffer.
enum { RECORDS_READ_AHEAD = 1024 };

static void refuse_too_large(Socket *socket) {
  Failure failure;
  failure_set(&failure, ERROR_TOO_LARGE, "a message may have at most %d bytes",
              LIMIT_MESSAGE_BYTES);
  Buffer text = {0};
  message_write(&text, &(Message){.type = MESSAGE_ERROR,
                                  .code = error_name(failure.code),
                                  .message = failure.message});
  socket_send_text(socket, text.bytes, text.length);
  buffer_free(&text);
  socket_close(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, failure.message);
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
    socket_close(socket, LWS_CLOSE_STATUS_INVALID_PAYLOAD, "text must be UTF-8");
}

bool socket_received(Socket *socket, const char *bytes, size_t length) {
  socket->silent_checks = 0;
  if (socket->closing)
    return true;
  socket->read_buffer = bytes;
  bool last = lws_is_final_fragment(socket->wsi);
  size_t announced = lws_remaining_packet_payload(socket->wsi);
  if (lws_get_reserved_bits(socket->wsi)) {
    socket_close(socket, LWS_CLOSE_STATUS_PROTOCOL_ERR, "no extension was agreed");
  } else if (lws_frame_is_binary(socket->wsi)) {
    socket_close(socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "messages must be text");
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

static void warm(const void *connection, int depth) {
  const Socket *socket = connection;
  socket_warm(socket, depth);
  if (depth == 1) {
    memory_prefetch(socket->read_buffer, 128);
    memory_prefetch(socket->client, 192);
  } else if (depth == 2 && socket->client) {
    client_warm(socket->client);
  }
}

// Reading ahead takes a TLS record in one system call, not two. libwebsockets would not come back
// for the records behind it, so it is on for one read only, and those are handed over here.
static void read_ready(void *connection) {
  Socket *socket = connection;
  const Sweep *sweep = &socket->sockets->sweep;
  SSL *tls = lws_get_ssl(socket->wsi);
  int fd = socket->fd;
  if (tls)
    SSL_set_read_ahead(tls, true);
  for (int records = 0; records < RECORDS_READ_AHEAD; records++) {
    lws_service_fd(lws_get_context(socket->wsi), &(struct lws_pollfd){fd, POLLIN, POLLIN});
    if (!tls || !sweep_get(sweep, fd))
      return;
    SSL_set_read_ahead(tls, false);
    if (!SSL_has_pending(tls) || SSL_want_read(tls))
      return;
  }
}

Sweep sockets_new_sweep(void) {
  return (Sweep){warm, read_ready};
}

bool sockets_sweep(Sockets *sockets, int epoll_fd) {
  return sweep_run(&sockets->sweep, epoll_fd) > 0;
}
