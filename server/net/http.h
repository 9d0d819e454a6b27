// HTTP routes. A route is one table row and one function, which answers now or after a store job.
#pragma once

#include "net/site.h"
#include "proto/json.h"

// Valid until it is answered, even if the peer has gone. Every request must be answered once.
typedef struct Request Request;

typedef struct {
  const char *method; // a GET route serves HEAD too
  const char *path;   // "*" stands for one segment, and a last "**" for the rest
  void (*handle)(Request *request);
  bool admin; // needs the bearer token
} Route;

// Each table ends with a row of zeroes.
extern const Route public_routes[], board_routes[], host_routes[];

const Site *request_site(const Request *request);
Hall *request_hall(const Request *request);
// What the path's `index`th wildcard matched.
const char *request_segment(const Request *request, int index);
// A query argument, or NULL.
const char *request_query(const Request *request, const char *name);
// The JSON body, or NULL without one.
const cJSON *request_json(const Request *request);
const char *request_address(const Request *request);
// Its bearer token, or "". Any thread may read it.
const char *request_token(const Request *request);
// Whether it carries the admin token, on any route.
bool request_is_admin(const Request *request);
// Adds a header to the answer. Both texts are copied.
void request_add_header(Request *request, const char *name, const char *value);

// Calls `answer` with the challenge that the path's first wildcard names, or refuses the request.
void with_challenge(Request *request, void (*answer)(Request *, const Challenge *));

// Runs `work` on a thread that runs no rounds, and then `done` on the request's thread.
void request_work(Request *request, void (*work)(void *context), void (*done)(void *context),
                  void *context);

// These take over `body`.
void respond(Request *request, int status, const char *content_type, Buffer *body);
void respond_json(Request *request, Buffer *body);
// {"error": {"code", "message"}}, with the code's status.
void respond_failure(Request *request, const Failure *failure);

// A file compiled into the binary, such as "clients/web/host.html", or else 404.
void respond_embedded(Request *request, const char *path);
// To `location`, which is relative, with the request's query.
void respond_redirect(Request *request, const char *location);

// A long answer in constant memory. `more` is called whenever the peer can take another part, and
// answers with one stream_part, now or later. `gone` says that the peer has left: end it then.
void respond_stream(Request *request, const char *content_type,
                    void (*more)(void *context, bool gone), void *context);
typedef enum { STREAM_MORE, STREAM_END, STREAM_BROKEN } StreamState;
// Takes over `part`. After STREAM_END or STREAM_BROKEN the request is answered.
void stream_part(Request *request, Buffer *part, StreamState state);

// Reads the config file again, off the tick threads. A bad file changes nothing. `done` runs on the
// request's thread, with ERROR_NONE or the cause.
void request_reload(Request *request, void (*done)(Request *request, const Failure *failure));
