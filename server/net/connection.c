// The life of a request's connection. libwebsockets cannot write to an HTTP connection without also
// polling it for input, and spins if some arrives; so here it is told to stop, and we poll.
#include <errno.h>
#include <openssl/err.h>

#include "net/poll.h"
#include "net/request.h"
#include "proto/memory.h"

enum {
  WRITE_BYTES_PER_TURN = 256 * 1024,
  DISCARD_BYTES = 64 * 1024,
  REQUESTS_PER_TURN = 64,
  LINGERING_ROOM = 512
};
#define WRITE_WAIT_NS (30 * SECOND_NS) // without any progress
#define LINGER_NS (2 * SECOND_NS)

void requests_init(Requests *requests, Site *site, Hall *hall, uv_loop_t *loop, Mailbox *mailbox) {
  *requests = (Requests){site, hall, loop, mailbox};
  TAILQ_INIT(&requests->all);
  TAILQ_INIT(&requests->ready);
}

static void expire_in(Request *request, int64_t wait_ns) {
  request->expires_ns = request->requests->site->contest->clock->monotonic_ns() + wait_ns;
}

static void make_ready(Request *request) {
  if (!request->ready)
    TAILQ_INSERT_TAIL(&request->requests->ready, request, ready_link);
  request->ready = true;
}

Request *request_new(Requests *requests, struct lws *wsi) {
  Request *request = memory_zeroed(sizeof *request);
  request->requests = requests;
  request->wsi = wsi;
  request->expires_ns = NEVER_NS; // while it is read, the porch limits it
  lws_set_opaque_user_data(wsi, request);
  TAILQ_INSERT_TAIL(&requests->all, request, link);
  requests->count++;
  return request;
}

static void move_on(Request *request) {
  request->requests->unsent_bytes -= request->out.length;
  buffer_free(&request->out);
  request->out = request->behind;
  request->behind = (Buffer){0};
  request->written = 0;
}

static void request_free(Request *request) {
  TAILQ_REMOVE(&request->requests->all, request, link);
  request->requests->count--;
  request->requests->unsent_bytes -= request->out.length + request->behind.length;
  buffer_free(&request->out);
  buffer_free(&request->behind);
  buffer_free(&request->match.segments);
  buffer_free(&request->query);
  buffer_free(&request->body);
  buffer_free(&request->headers);
  cJSON_Delete(request->json);
  free(request);
}

void request_stop_reading(Request *request) {
  request->phase = REQUEST_HANDLING;
  lws_rx_flow_control(request->wsi, LWS_RXFLOW_REASON_APPLIES_DISABLE |
                                        LWS_RXFLOW_REASON_USER_BOOL |
                                        LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
  lws_set_timeout(request->wsi, NO_PENDING_TIMEOUT, 0);
}

void request_connection_gone(struct lws *wsi) {
  Request *request = lws_get_opaque_user_data(wsi);
  if (!request)
    return;
  lws_set_opaque_user_data(wsi, NULL);
  request->wsi = NULL;
  poll_free(request->poll);
  request->poll = NULL;
  make_ready(request);
}

static void hang_up(Request *request) {
  struct lws *wsi = request->wsi;
  if (!wsi)
    return;
  request_connection_gone(wsi);
  lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

ssize_t request_write(Request *request, const char *bytes, size_t length) {
  SSL *ssl = lws_get_ssl(request->wsi);
  if (!ssl) {
    ssize_t sent = send(lws_get_socket_fd(request->wsi), bytes, length, MSG_NOSIGNAL);
    return sent < 0 && errno == EAGAIN ? 0 : sent;
  }
  ERR_clear_error();
  int sent = SSL_write(ssl, bytes, (int)length);
  return sent > 0 ? sent : SSL_get_error(ssl, sent) == SSL_ERROR_WANT_WRITE ? 0 : -1;
}

void request_queue(Request *request, Buffer *bytes, RequestPhase phase) {
  request->requests->unsent_bytes += bytes->length;
  if (bytes->length > WRITE_BYTES_PER_TURN && !request->behind.bytes) {
    request->behind = *bytes;
    *bytes = (Buffer){0};
  }
  buffer_add(request->behind.bytes ? &request->behind : &request->out, bytes->bytes, bytes->length);
  buffer_free(bytes);
  request->phase = phase;
  expire_in(request, WRITE_WAIT_NS);
  make_ready(request);
}

static void on_polled(uv_poll_t *poll, int status, int events) {
  (void)status, (void)events;
  uv_poll_stop(poll);
  make_ready(poll->data);
}

static void await(Request *request, int event) {
  if (!request->poll)
    request->poll = poll_new(request->requests->loop, lws_get_socket_fd(request->wsi));
  if (!request->poll) {
    hang_up(request);
    return;
  }
  request->poll->data = request;
  uv_poll_start(request->poll, event, on_polled);
}

// Returns whether all is written. If not, it has arranged to go on or to end.
static bool write_out(Request *request) {
  size_t left = request->out.length - request->written;
  ssize_t taken = left ? request_write(request, request->out.bytes + request->written,
                                       left < WRITE_BYTES_PER_TURN ? left : WRITE_BYTES_PER_TURN)
                       : 0;
  if (taken < 0) {
    hang_up(request);
  } else if ((size_t)taken == left) {
    move_on(request);
    return !request->out.length || write_out(request);
  } else if (taken == 0) {
    await(request, UV_WRITABLE);
  } else {
    request->written += (size_t)taken;
    expire_in(request, WRITE_WAIT_NS);
    make_ready(request);
  }
  return false;
}

static void start_lingering(Request *request) {
  SSL *ssl = lws_get_ssl(request->wsi);
  if (ssl)
    SSL_shutdown(ssl);
  shutdown(lws_get_socket_fd(request->wsi), SHUT_WR);
  request->phase = REQUEST_LINGERING;
  expire_in(request, LINGER_NS);
  if (request->requests->count > LINGERING_ROOM)
    hang_up(request);
  else
    await(request, UV_READABLE);
}

static void linger(Request *request) {
  char unread[DISCARD_BYTES];
  ssize_t discarded = recv(lws_get_socket_fd(request->wsi), unread, sizeof unread, 0);
  if (discarded > 0 || (discarded < 0 && errno == EAGAIN))
    await(request, UV_READABLE);
  else
    hang_up(request);
}

static void ask_for_more(Request *request) {
  request->phase = REQUEST_HANDLING;
  request->more(request->more_context, !request->wsi || request->head_only);
}

static void go_on(Request *request) {
  if (request->phase == REQUEST_HANDLING)
    return;
  if (request->phase == REQUEST_STREAMING) {
    if (!request->wsi || write_out(request))
      ask_for_more(request);
  } else if (!request->wsi) {
    request_free(request);
  } else if (request->phase == REQUEST_LINGERING) {
    linger(request);
  } else if (write_out(request)) {
    start_lingering(request);
  }
}

bool requests_tend(Requests *requests, int64_t now_ns) {
  Request *request;
  if (now_ns >= requests->sweep_ns) {
    requests->sweep_ns = now_ns + SECOND_NS;
    TAILQ_FOREACH(request, &requests->all, link) {
      if (request->phase != REQUEST_HANDLING && now_ns >= request->expires_ns)
        hang_up(request);
    }
  }
  // Those that become ready meanwhile wait for the next turn, so that rounds get theirs.
  Request *last = TAILQ_LAST(&requests->ready, RequestQueue);
  for (int left = last ? REQUESTS_PER_TURN : 0; left > 0; left--) {
    request = TAILQ_FIRST(&requests->ready);
    TAILQ_REMOVE(&requests->ready, request, ready_link);
    request->ready = false;
    if (request == last)
      left = 0;
    go_on(request);
  }
  return !TAILQ_EMPTY(&requests->ready);
}

void requests_drop_all(Requests *requests) {
  Request *request;
  TAILQ_FOREACH(request, &requests->all, link) {
    hang_up(request);
  }
}
