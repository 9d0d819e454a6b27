#include "clients/load/target.h"

#include <curl/curl.h>
#include <openssl/err.h>
#include <string.h>

#include "base/tls_trace.h"
#include "proto/buffer.h"
#include "proto/memory.h"

static char *url_part(CURLU *url, CURLUPart which) {
  char *part = NULL;
  curl_url_get(url, which, &part, 0);
  char *copy = string_copy(part);
  curl_free(part);
  return copy;
}

static bool start_tls(Target *target, const char *ca_file, Failure *failure) {
  SSL_CTX *tls = target->tls = SSL_CTX_new(TLS_client_method());
  SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                            SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_read_ahead(tls, 1);
  tls_trace_follow(tls);
  SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
  if (ca_file ? SSL_CTX_load_verify_file(tls, ca_file) : SSL_CTX_set_default_verify_paths(tls))
    return true;
  return FAIL(failure, ERROR_BAD_FIELD, "cannot read certificates from %s",
              ca_file ? ca_file : "the system's folder");
}

static bool resolve(Target *target, const char *host, const char *port, Failure *failure) {
  Buffer authority = {0};
  buffer_printf(&authority, "%s:%s", host, port);
  target->authority = buffer_text(&authority);
  target->host = *host == '[' ? memory_copy(host + 1, strlen(host) - 2) : string_copy(host);
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_family = AF_INET};
  // "localhost" is also ::1, where a daemon with default settings does not listen.
  int status = getaddrinfo(target->host, port, &hints, &target->address);
  hints.ai_family = AF_INET6;
  if (status && getaddrinfo(target->host, port, &hints, &target->address))
    return FAIL(failure, ERROR_BAD_FIELD, "cannot find %s: %s", host, gai_strerror(status));
  return true;
}

static bool read_url(Target *target, CURLU *url, const char *ca_file, Failure *failure) {
  char *scheme = url_part(url, CURLUPART_SCHEME), *host = url_part(url, CURLUPART_HOST);
  char *port = url_part(url, CURLUPART_PORT);
  target->path = url_part(url, CURLUPART_PATH);
  bool secure = strcmp(scheme, "wss") == 0 || strcmp(scheme, "https") == 0;
  bool known = secure || strcmp(scheme, "ws") == 0 || strcmp(scheme, "http") == 0;
  bool opened =
      (known || FAIL(failure, ERROR_BAD_FIELD, "use ws:// or wss://, not %s://", scheme)) &&
      resolve(target, host, port ? port : (secure ? "443" : "80"), failure) &&
      (!secure || start_tls(target, ca_file, failure));
  free(scheme);
  free(host);
  free(port);
  return opened;
}

bool target_open(Target *target, const char *url, const char *ca_file, Failure *failure) {
  Buffer whole = {0};
  buffer_printf(&whole, "%s%s", strstr(url, "://") ? "" : "ws://", url);
  CURLU *parsed = curl_url();
  CURLUcode status =
      curl_url_set(parsed, CURLUPART_URL, buffer_text(&whole), CURLU_NON_SUPPORT_SCHEME);
  bool opened = status ? FAIL(failure, ERROR_BAD_FIELD, "\"%s\" is not an address: %s", url,
                              curl_url_strerror(status))
                       : read_url(target, parsed, ca_file, failure);
  curl_url_cleanup(parsed);
  buffer_free(&whole);
  return opened;
}

void target_close(Target *target) {
  free(target->host);
  free(target->authority);
  free(target->path);
  if (target->address)
    freeaddrinfo(target->address);
  SSL_CTX_free(target->tls);
}
