// The inside of the HTTP layer; routes use net/http.h. libwebsockets parses a request, and
// request.c reads and routes it. response.c words the answer. connection.c writes it past
// libwebsockets, and closes: one request to a connection, because a pipelined one can hang
// libwebsockets.
#pragma once

#include <sys/queue.h>
#include <uv.h>

#include "net/caller.h"
#include "net/http.h"
#include "net/router.h"

typedef TAILQ_HEAD(RequestQueue, Request) RequestQueue;

// The requests of one worker.
typedef struct {
  Site *site;
  Hall *hall;
  uv_loop_t *loop;
  Mailbox *mailbox;
  RequestQueue all, ready; // ready: those that can go on in the loop's next turn
  size_t count, unanswered, unsent_bytes;
  int64_t sweep_ns;
} Requests;

typedef enum {
  REQUEST_READING,   // its body is arriving
  REQUEST_HANDLING,  // a route owes it an answer, or the next part of one
  REQUEST_STREAMING, // a part is being written, and the route has more
  REQUEST_WRITING,   // the last bytes are being written
  REQUEST_LINGERING, // the peer is to close first, lest a reset destroy what it has not read
} RequestPhase;

struct Request {
  TAILQ_ENTRY(Request) link, ready_link;
  Requests *requests;
  struct lws *wsi; // NULL once the connection is gone
  RequestPhase phase;
  bool ready, head_only, chunked, routed;
  int64_t expires_ns;

  Caller caller;
  RouteMatch match;
  Buffer query; // name, NUL, value, NUL, ...
  Buffer body;
  size_t body_length; // as declared
  cJSON *json;
  HeaderValue if_none_match;

  Buffer headers;
  Buffer out, behind; // a large body waits behind its head, and is not copied
  size_t written;
  uv_poll_t *poll;
  void (*more)(void *context, bool gone);
  void *more_context;
};

void requests_init(Requests *requests, Site *site, Hall *hall, uv_loop_t *loop, Mailbox *mailbox);
// Writes, closes and frees what can be. Only between turns of the loop, and at least once a second.
// Returns whether work remains.
bool requests_tend(Requests *requests, int64_t now_ns);
// Closes every connection. `count` falls to 0 as the routes answer.
void requests_drop_all(Requests *requests);

// What libwebsockets reports. The first two return whether no more of the request is awaited.
bool request_begin(Requests *requests, struct lws *wsi);
bool request_body_arrived(struct lws *wsi, const char *bytes, size_t length);
void request_connection_gone(struct lws *wsi);

// What connection.c does for the other two.
Request *request_new(Requests *requests, struct lws *wsi);
void request_stop_reading(Request *request);
// Writes to the socket at once, past libwebsockets. Returns the bytes taken, or -1 if it is broken.
ssize_t request_write(Request *request, const char *bytes, size_t length);
// Queues `bytes` behind what is unsent, and goes on in `phase`.
void request_queue(Request *request, Buffer *bytes, RequestPhase phase);
