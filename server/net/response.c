#include <math.h>
#include <stdio.h>

#include "net/request.h"

// Answers wait in memory for slow peers. Past this much, only the host gets a large one.
enum { UNSENT_BYTES = 64 * 1024 * 1024, SMALL_ANSWER_BYTES = 4096 };

static const char *status_text(int status) {
  switch (status) {
  case 200:
    return "OK";
  case 204:
    return "No Content";
  case 304:
    return "Not Modified";
  case 403:
    return "Forbidden";
  case 404:
    return "Not Found";
  default:
    return status < 300 ? "OK" : status < 400 ? "Redirect" : "Error";
  }
}

void request_add_header(Request *request, const char *name, const char *value) {
  Buffer *headers = &request->headers;
  buffer_add_text(headers, name);
  buffer_add_text(headers, ": ");
  for (const char *c = value; *c; c++)
    buffer_add_byte(headers, (unsigned char)*c < ' ' ? ' ' : *c);
  buffer_add_text(headers, "\r\n");
}

static void add_default_header(Request *request, const char *name, const char *value) {
  size_t length = strlen(name);
  for (const char *line = buffer_text(&request->headers); *line; line = strchr(line, '\n') + 1) {
    if (strncasecmp(line, name, length) == 0 && line[length] == ':')
      return;
  }
  request_add_header(request, name, value);
}

static Buffer write_head(Request *request, int status, const char *content_type) {
  if (request->routed)
    request->requests->unanswered--;
  if (content_type)
    request_add_header(request, "Content-Type", content_type);
  if (*request->caller.origin.text && request->caller.origin_allowed)
    add_default_header(request, "Access-Control-Allow-Origin", request->caller.origin.text);
  add_default_header(request, "Cache-Control", "no-store");
  add_default_header(request, "Content-Security-Policy", "default-src 'none'");
  Buffer head = {0};
  // Links carry tickets, so no page tells another site where it was.
  buffer_printf(&head,
                "HTTP/1.1 %d %s\r\n%sConnection: close\r\nVary: Origin\r\n"
                "X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\r\n",
                status, status_text(status), buffer_text(&request->headers));
  buffer_free(&request->headers);
  return head;
}

static bool has_room_for(const Request *request, size_t length) {
  return length <= SMALL_ANSWER_BYTES || request->caller.admin ||
         request->requests->unsent_bytes < UNSENT_BYTES;
}

void respond(Request *request, int status, const char *content_type, Buffer *body) {
  if (!has_room_for(request, request->headers.length + body->length)) {
    buffer_free(body);
    request->headers.length = 0;
    respond_failure(request, &(Failure){ERROR_BUSY, 1, "too many answers are waiting to be read"});
    return;
  }
  if (status != 204 && status != 304)
    buffer_printf(&request->headers, "Content-Length: %zu\r\n", body->length);
  Buffer head = write_head(request, status, content_type);
  request_queue(request, &head, REQUEST_WRITING);
  if (!request->head_only)
    request_queue(request, body, REQUEST_WRITING);
  buffer_free(body);
}

void respond_json(Request *request, Buffer *body) {
  respond(request, 200, "application/json", body);
}

void respond_failure(Request *request, const Failure *failure) {
  Buffer body = {0};
  json_open_object(&body, NULL);
  json_open_object(&body, "error");
  json_text(&body, "code", error_name(failure->code));
  json_text(&body, "message", failure->message);
  json_close_object(&body);
  json_close_object(&body);
  if (failure->retry_after_seconds > 0)
    buffer_printf(&request->headers, "Retry-After: %.0f\r\n", ceil(failure->retry_after_seconds));
  respond(request, error_http_status(failure->code), "application/json", &body);
}

static void add_url_encoded(Buffer *out, const char *text) {
  int room = 3 * (int)strlen(text) + 8;
  out->length += strlen(lws_urlencode(buffer_reserve(out, (size_t)room), text, room));
}

void respond_redirect(Request *request, const char *location) {
  Buffer url = {0};
  buffer_add_text(&url, location);
  const Buffer *query = &request->query;
  bool is_value = false;
  for (size_t at = 0; at < query->length; at += strlen(query->bytes + at) + 1) {
    buffer_add_byte(&url, is_value ? '=' : at ? '&' : '?');
    add_url_encoded(&url, query->bytes + at);
    is_value = !is_value;
  }
  request_add_header(request, "Location", buffer_text(&url));
  buffer_free(&url);
  respond(request, 302, NULL, &(Buffer){0});
}

void respond_stream(Request *request, const char *content_type,
                    void (*more)(void *context, bool gone), void *context) {
  request->more = more;
  request->more_context = context;
  if (request->chunked)
    request_add_header(request, "Transfer-Encoding", "chunked");
  Buffer head = write_head(request, 200, content_type);
  request_queue(request, &head, REQUEST_STREAMING);
}

// A broken stream ends without the last chunk, which is how its reader can tell.
void stream_part(Request *request, Buffer *part, StreamState state) {
  Buffer bytes = {0};
  bool framed = request->chunked && part->length;
  if (framed)
    buffer_printf(&bytes, "%zx\r\n", part->length);
  buffer_add(&bytes, part->bytes, part->length);
  if (framed)
    buffer_add_text(&bytes, "\r\n");
  if (request->chunked && state == STREAM_END)
    buffer_add_text(&bytes, "0\r\n\r\n");
  if (request->head_only)
    bytes.length = 0;
  buffer_free(part);
  request_queue(request, &bytes, state == STREAM_MORE ? REQUEST_STREAMING : REQUEST_WRITING);
}
