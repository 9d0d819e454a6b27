// Where OpenSSL keeps a connection's ciphers, so that they can be fetched before a record needs
// them. With thousands of connections, waiting for them is a third of what TLS costs. OpenSSL does
// not say, so its allocations are watched during the handshake. A trace is only ever a hint.
#pragma once

#include <openssl/ssl.h>

// Each direction has a cipher context and its state. Session tickets briefly take two more.
enum { TLS_TRACE_BLOCKS = 6 };

typedef struct {
  const SSL *connection;
  const BIO *bio;
  struct {
    const void *bytes;
    size_t size;
  } blocks[TLS_TRACE_BLOCKS];
} TlsTrace;

// Before anything else uses OpenSSL.
void tls_trace_set_up(void);
// Gives each connection of the context a trace.
void tls_trace_follow(SSL_CTX *context);
// It lives as long as the connection. NULL before the handshake, and for no connection.
const TlsTrace *tls_trace_of(const SSL *connection);
// Follows a prefetch of the trace itself. NULL is allowed.
void tls_trace_warm(const TlsTrace *trace);
