#include "clients/load/link.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sodium.h>
#include <unistd.h>

#include "proto/memory.h"

enum { READ_BYTES = 64 * 1024, MOST_MESSAGE_BYTES = 16 * 1024 * 1024, FINAL = 0x80, MASKED = 0x80 };

#ifndef IP_LOCAL_PORT_RANGE
#define IP_LOCAL_PORT_RANGE 51 // since Linux 6.3
#endif

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(Link *link) {
  int wanted = (link->deaf ? 0 : UV_READABLE) | (link->blocked ? UV_WRITABLE : 0);
  if (link->poll && wanted != link->polled)
    uv_poll_start(link->poll, link->polled = wanted, on_poll);
}

static void free_handle(uv_handle_t *handle) {
  free(handle);
}

void link_close(Link *link, bool politely) {
  if (!link->poll)
    return;
  if (politely)
    link_send(link, FRAME_CLOSE, "\x03\xe8", 2);
  else
    setsockopt(link->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
  uv_close((uv_handle_t *)link->poll, free_handle);
  sweep_set(link->sweep, link->socket, NULL);
  SSL_free(link->tls);
  close(link->socket);
  buffer_free(&link->unsent);
  buffer_free(&link->unread);
  buffer_free(&link->fragments);
  *link = (Link){link->events, link->target, link->bytes_read, link->sweep};
}

static void lose(Link *link, const char *cause) {
  link_close(link, false);
  link->events->lost(link, cause, false);
}

// Turns the result of an SSL call into that of the system call it stands for.
static ssize_t tls_outcome(Link *link, int result) {
  if (result > 0)
    return result;
  int error = SSL_get_error(link->tls, result);
  link->blocked |= error == SSL_ERROR_WANT_WRITE;
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE)
    errno = EAGAIN;
  else if (error == SSL_ERROR_SSL)
    errno = EPROTO;
  ERR_clear_error();
  return error == SSL_ERROR_ZERO_RETURN ? 0 : -1;
}

static const char *describe_errno(const Link *link) {
  long verdict = link->tls ? SSL_get_verify_result(link->tls) : X509_V_OK;
  if (verdict != X509_V_OK)
    return X509_verify_cert_error_string(verdict);
  return errno == EPROTO ? "TLS failed" : uv_strerror(-errno);
}

// Returns false if the connection is broken.
static bool flush(Link *link, Buffer *bytes) {
  link->blocked = false;
  ssize_t sent = link->tls
                     ? tls_outcome(link, SSL_write(link->tls, bytes->bytes, (int)bytes->length))
                     : send(link->socket, bytes->bytes, bytes->length, MSG_NOSIGNAL);
  bool broken = sent < 0 && errno != EAGAIN;
  if (sent > 0)
    memmove(bytes->bytes, bytes->bytes + sent, bytes->length -= (size_t)sent);
  link->blocked |= bytes->length && (broken || sent > 0 || !link->tls);
  return !broken;
}

static void send_unsent(Link *link) {
  if (!link->blocked)
    flush(link, &link->unsent);
  if (!link->unsent.length)
    buffer_free(&link->unsent);
  watch(link);
}

void link_send(Link *link, Frame frame, const void *bytes, size_t length) {
  if (link->stage != LINK_OPEN)
    return;
  Buffer *out = &link->unsent;
  int length_bytes = length < 126 ? 0 : length <= UINT16_MAX ? 2 : 8;
  buffer_add_byte(out, (char)(FINAL | frame));
  buffer_add_byte(out, (char)(MASKED | (length_bytes == 0   ? length
                                        : length_bytes == 2 ? 126
                                                            : 127)));
  while (length_bytes--)
    buffer_add_byte(out, (char)((uint64_t)length >> 8 * length_bytes));
  // The mask guards proxies against hostile pages. Here it only has to cost the server as much.
  static const char mask[4] = {0x37, 0x1a, 0x5c, 0x6e};
  buffer_add(out, mask, sizeof mask);
  char *payload = buffer_reserve(out, length);
  for (size_t i = 0; i < length; i++)
    payload[i] = (char)(((const char *)bytes)[i] ^ mask[i % 4]);
  out->length += length;
  send_unsent(link);
}

void link_post(Link *link, const char *path) {
  link->stage = LINK_POSTING;
  buffer_printf(&link->unsent,
                "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n"
                "Content-Length: 2\r\n\r\n{}",
                path, link->target->authority);
  send_unsent(link);
}

void link_upgrade(Link *link, const char *path) {
  unsigned char nonce[16];
  char key[sodium_base64_ENCODED_LEN(sizeof nonce, sodium_base64_VARIANT_ORIGINAL)];
  randombytes_buf(nonce, sizeof nonce);
  sodium_bin2base64(key, sizeof key, nonce, sizeof nonce, sodium_base64_VARIANT_ORIGINAL);
  link->stage = LINK_UPGRADING;
  buffer_printf(&link->unsent,
                "GET %s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                "Sec-WebSocket-Key: %s\r\nSec-WebSocket-Version: 13\r\n\r\n",
                path, link->target->authority, key);
  send_unsent(link);
}

// Like take_frame, returns how many bytes it used: 0 until they are all there.
static size_t take_response(Link *link, const char *bytes, size_t length) {
  const char *blank = memmem(bytes, length, "\r\n\r\n", 4);
  if (!blank)
    return 0;
  size_t head = (size_t)(blank - bytes) + 4;
  const char *expected = link->stage == LINK_POSTING ? "HTTP/1.1 200" : "HTTP/1.1 101";
  if (strncmp(bytes, expected, strlen(expected)) != 0) {
    char cause[80];
    snprintf(cause, sizeof cause, "the server answered %.*s", (int)strcspn(bytes, "\r"), bytes);
    lose(link, cause);
  } else if (link->stage == LINK_UPGRADING) {
    link->stage = LINK_OPEN;
    if (link->tls)
      link->trace = *tls_trace_of(link->tls);
    sweep_set(link->sweep, link->socket, link);
    link->events->opened(link);
  } else {
    const char *body = memchr(blank, '{', length - head + 4), *end = memrchr(bytes, '}', length);
    bool chunked = memmem(bytes, head, "chunked", 7);
    if (!body || !end || end < body || (chunked && memcmp(bytes + length - 5, "0\r\n\r\n", 5) != 0))
      return 0;
    link->events->posted(link, body, (size_t)(end + 1 - body));
    return length;
  }
  return head;
}

static void take_payload(Link *link, unsigned flags, const char *payload, size_t length) {
  Frame frame = flags & 0x0f;
  if (frame == FRAME_PING) {
    link_send(link, FRAME_PONG, payload, length);
  } else if (frame == FRAME_CLOSE) {
    char cause[160] = "closed with no code";
    if (length >= 2)
      snprintf(cause, sizeof cause, "closed with %d %.*s",
               (uint8_t)payload[0] << 8 | (uint8_t)payload[1], (int)length - 2, payload + 2);
    lose(link, cause);
  } else if (frame == FRAME_MORE || !(flags & FINAL)) {
    buffer_add(&link->fragments, payload, length);
    if (flags & FINAL) {
      Buffer whole = link->fragments;
      link->fragments = (Buffer){0};
      link->events->received(link, whole.bytes, whole.length);
      buffer_free(&whole);
    }
  } else if (frame != FRAME_PONG) {
    link->events->received(link, payload, length);
  }
}

static size_t take_frame(Link *link, const char *bytes, size_t length) {
  if (length < 2)
    return 0;
  uint64_t size = bytes[1] & 0x7f;
  size_t head = size < 126 ? 2 : size == 126 ? 4 : 10;
  if (length < head)
    return 0;
  for (size_t i = 2; i < head; i++)
    size = (i == 2 ? 0 : size << 8) | (uint8_t)bytes[i];
  if (length - head < size)
    return 0;
  take_payload(link, (uint8_t)bytes[0], bytes + head, size);
  return head + size;
}

static void take(Link *link, const char *bytes, size_t length) {
  Buffer joined = link->unread;
  link->unread = (Buffer){0};
  if (joined.length) {
    buffer_add(&joined, bytes, length);
    bytes = joined.bytes;
    length = joined.length;
  }
  for (size_t used = 1; used && length && link->poll; bytes += used, length -= used)
    used = (link->stage == LINK_OPEN ? take_frame : take_response)(link, bytes, length);
  if (link->poll && length + link->fragments.length > MOST_MESSAGE_BYTES)
    lose(link, "a message is over 16 MiB");
  if (link->poll)
    buffer_add(&link->unread, bytes, length);
  buffer_free(&joined);
}

static void receive(Link *link) {
  static _Thread_local char bytes[READ_BYTES];
  ssize_t length;
  do {
    length = link->tls ? tls_outcome(link, SSL_read(link->tls, bytes, sizeof bytes))
                       : recv(link->socket, bytes, sizeof bytes, 0);
    if (length > 0) {
      *link->bytes_read += length;
      take(link, bytes, (size_t)length);
    } else if (length == 0 || errno != EAGAIN) {
      lose(link, length == 0 ? "closed by the server" : describe_errno(link));
    }
  } while (length > 0 && link->tls && SSL_has_pending(link->tls));
}

static void on_poll(uv_poll_t *poll, int status, int events) {
  Link *link = poll->data;
  if (status < 0) {
    int error = 0;
    getsockopt(link->socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    lose(link, uv_strerror(error ? -error : UV_ECONNRESET));
    return;
  }
  link->blocked = false;
  if (link->unsent.length && !flush(link, &link->unsent))
    lose(link, describe_errno(link));
  else if (events & UV_READABLE)
    receive(link);
  // A handshake that ended inside the read leaves the request waiting.
  if (link->unsent.length)
    send_unsent(link);
  watch(link);
}

void link_read(void *connection) {
  Link *link = connection;
  if (!link->deaf)
    receive(link);
  watch(link);
}

void link_set_deaf(Link *link, bool deaf) {
  link->deaf = deaf && link->stage == LINK_OPEN;
  watch(link);
}

static void start_tls(Link *link) {
  link->tls = SSL_new(link->target->tls);
  SSL_set_fd(link->tls, link->socket);
  SSL_set_connect_state(link->tls);
  SSL_set_tlsext_host_name(link->tls, link->target->host);
  SSL_set1_host(link->tls, link->target->host);
}

bool link_connect(Link *link, uv_loop_t *loop, int receive_buffer_bytes) {
  const struct addrinfo *address = link->target->address;
  int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd >= 0 && receive_buffer_bytes)
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &receive_buffer_bytes, sizeof(int));
  // Without a range of its own, Linux tries odd ports only after every even one, at each connect.
  if (fd >= 0)
    setsockopt(fd, IPPROTO_IP, IP_LOCAL_PORT_RANGE, &(uint32_t){UINT32_C(0xffff) << 16},
               sizeof(uint32_t));
  if (fd < 0 || (connect(fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS)) {
    int error = errno;
    if (fd >= 0)
      close(fd);
    link->events->lost(link, uv_strerror(-error), fd < 0 || error == EADDRNOTAVAIL);
    return false;
  }
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  link->socket = fd;
  link->poll = memory_zeroed(sizeof *link->poll);
  uv_poll_init_socket(loop, link->poll, fd);
  link->poll->data = link;
  if (link->target->tls)
    start_tls(link);
  // The first bytes wait for the connection, so that its failure keeps its cause.
  link->blocked = true;
  return true;
}
