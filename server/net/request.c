#include "net/request.h"

#include <strings.h>

#include "proto/limits.h"
#include "proto/memory.h"

enum { ADMIN_BODY_BYTES = 1024 * 1024, UNANSWERED_REQUESTS = 1024 };

const Site *request_site(const Request *request) {
  return request->requests->site;
}

Hall *request_hall(const Request *request) {
  return request->requests->hall;
}

const char *request_segment(const Request *request, int index) {
  return request->match.segments.bytes + request->match.starts[index];
}

const char *request_query(const Request *request, const char *name) {
  const Buffer *query = &request->query;
  for (size_t at = 0; at < query->length;) {
    const char *key = query->bytes + at, *value = key + strlen(key) + 1;
    if (strcmp(key, name) == 0)
      return value;
    at = (size_t)(value - query->bytes) + strlen(value) + 1;
  }
  return NULL;
}

const cJSON *request_json(const Request *request) {
  return request->json;
}

const char *request_address(const Request *request) {
  return request->caller.address.text;
}

const char *request_token(const Request *request) {
  return request->caller.token;
}

bool request_is_admin(const Request *request) {
  return request->caller.admin;
}

static void read_query(Request *request) {
  int length;
  for (int i = 0; (length = lws_hdr_fragment_length(request->wsi, WSI_TOKEN_HTTP_URI_ARGS, i)) > 0;
       i++) {
    char *pair = buffer_reserve(&request->query, (size_t)length + 2);
    if (lws_hdr_copy_fragment(request->wsi, pair, length + 2, WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
      return;
    size_t name_length = strcspn(pair, "="), pair_length = strlen(pair);
    pair[name_length] = pair[pair_length + 1] = '\0';
    request->query.length += pair_length + 1 + (name_length == pair_length);
  }
}

// libwebsockets would wait for ever for a chunked body, and takes a negative length.
static bool read_body_length(Request *request, Failure *failure) {
  if (lws_hdr_total_length(request->wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING))
    return FAIL(failure, ERROR_MALFORMED, "send the body with Content-Length, not in chunks");
  HeaderValue declared = header_value(request->wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH);
  if (declared.text[strspn(declared.text, "0123456789")])
    return FAIL(failure, ERROR_MALFORMED, "Content-Length is not a number of bytes");
  size_t limit = request->caller.admin ? ADMIN_BODY_BYTES : LIMIT_MESSAGE_BYTES;
  request->body_length = strtoull(declared.text, NULL, 10);
  return request->body_length <= limit ||
         FAIL(failure, ERROR_TOO_LARGE, "a body may have at most %zu bytes", limit);
}

static bool may_call(Request *request, const char *path, Failure *failure) {
  const Caller *caller = &request->caller;
  const Route *route = request->match.route;
  // A load balancer's health check may use any name, and learns nothing.
  if (!caller->knows_site_by_name && !caller->admin && strcmp(path, "/healthz") != 0)
    return FAIL(failure, ERROR_FORBIDDEN_ORIGIN,
                "this daemon does not go by that host name; set public_url in [server] to it");
  // A browser keeps the answer to a GET from a page that CORS does not name.
  bool changes = strcmp(route->method, "GET") != 0 || strcmp(path, "/v1/play") == 0;
  if (changes && !caller->origin_allowed)
    return FAIL(failure, ERROR_FORBIDDEN_ORIGIN,
                "pages of %.200s may not connect; add it to origins in [server]",
                caller->origin.text);
  if (route->admin && !caller->admin) {
    request_add_header(request, "WWW-Authenticate", "Bearer");
    return FAIL(failure, ERROR_UNAUTHORIZED,
                "send the token in the state folder's admin-token as \"Authorization: Bearer\"");
  }
  if (!caller->admin && request->requests->unanswered >= UNANSWERED_REQUESTS) {
    failure_set(failure, ERROR_BUSY, "too many requests are waiting");
    failure->retry_after_seconds = 1;
    return false;
  }
  return true;
}

static void handle(Request *request) {
  request_stop_reading(request);
  Failure failure;
  if (request->body.length &&
      !(request->json = json_parse(request->body.bytes, request->body.length, &failure))) {
    respond_failure(request, &failure);
    return;
  }
  buffer_free(&request->body);
  request->routed = true;
  request->requests->unanswered++;
  request->match.route->handle(request);
}

static void answer_options(Request *request) {
  request_add_header(request, "Access-Control-Allow-Methods", request->match.allow);
  request_add_header(request, "Access-Control-Allow-Headers", "Authorization, Content-Type");
  request_add_header(request, "Access-Control-Max-Age", "600");
  respond(request, 204, NULL, &(Buffer){0});
}

static void refuse(Request *request, const char *method, const Failure *failure) {
  request_stop_reading(request);
  if (failure->code == ERROR_BAD_METHOD)
    request_add_header(request, "Allow", request->match.allow);
  if (failure->code == ERROR_BAD_METHOD && strcmp(method, "OPTIONS") == 0)
    answer_options(request);
  else
    respond_failure(request, failure);
}

static const char *method_name(int method) {
  static const char *const names[] = {
      [LWSHUMETH_GET] = "GET",         [LWSHUMETH_POST] = "POST",   [LWSHUMETH_OPTIONS] = "OPTIONS",
      [LWSHUMETH_PUT] = "PUT",         [LWSHUMETH_PATCH] = "PATCH", [LWSHUMETH_DELETE] = "DELETE",
      [LWSHUMETH_CONNECT] = "CONNECT", [LWSHUMETH_HEAD] = "HEAD"};
  return (size_t)method < COUNT_OF(names) ? names[method] : "?";
}

bool request_begin(Requests *requests, struct lws *wsi) {
  if (lws_get_opaque_user_data(wsi))
    return true;
  Request *request = request_new(requests, wsi);
  char *path = "";
  const char *method = method_name(lws_http_get_uri_and_method(wsi, &path, &(int){0}));
  request->head_only = strcmp(method, "HEAD") == 0;
  request->chunked = strcasecmp(header_value(wsi, WSI_TOKEN_HTTP).text, "HTTP/1.0") != 0;
  request->if_none_match = header_value(wsi, WSI_TOKEN_HTTP_IF_NONE_MATCH);
  caller_read(&request->caller, wsi, requests->site);
  read_query(request);

  static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
  Failure failure;
  if (!has_whole_request_line(wsi))
    refuse(request, method, &(Failure){ERROR_MALFORMED, 0, "a URL may not contain a line break"});
  else if (!router_find(&request->match, method, path, &failure) ||
           !may_call(request, path, &failure) || !read_body_length(request, &failure))
    refuse(request, method, &failure);
  else if (request->body_length == 0)
    handle(request);
  else if (strcasecmp(header_value(wsi, WSI_TOKEN_HTTP_EXPECT).text, "100-continue") == 0)
    request_write(request, go_on, strlen(go_on));
  return request->phase != REQUEST_READING;
}

bool request_body_arrived(struct lws *wsi, const char *bytes, size_t length) {
  Request *request = lws_get_opaque_user_data(wsi);
  if (!request || request->phase != REQUEST_READING)
    return true;
  // libwebsockets 4.3 passes on what follows the body too.
  size_t missing = request->body_length - request->body.length;
  buffer_add(&request->body, bytes, length < missing ? length : missing);
  if (length >= missing)
    handle(request);
  return length >= missing;
}
