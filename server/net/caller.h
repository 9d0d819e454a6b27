// Who a request or a WebSocket handshake is from, and whether its page may talk to this daemon.
#pragma once

#include <libwebsockets.h>

#include "base/address.h"
#include "net/site.h"

enum { HEADER_VALUE_BYTES = 512 };
typedef struct {
  char text[HEADER_VALUE_BYTES];
} HeaderValue;

typedef struct {
  AddressText address;     // the peer's, or the one a trusted proxy gave
  HeaderValue origin;      // empty if it sent none, as programs do
  bool origin_allowed;     // it sent none, this site's, or one of `origins`
  bool knows_site_by_name; // false for a DNS name that someone else has pointed at loopback
  char token[128];         // the bearer token, or empty
  bool admin;              // it sent the admin token
} Caller;

// These work while libwebsockets holds the headers. One that is too long reads as "?".
HeaderValue header_value(struct lws *wsi, enum lws_token_indexes header);
// libwebsockets takes %0A or %0D in a URL for the end of the line, and reads the rest as a header.
bool has_whole_request_line(struct lws *wsi);
void caller_read(Caller *caller, struct lws *wsi, const Site *site);
