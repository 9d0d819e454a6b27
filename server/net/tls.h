// The certificate and key that new TLS connections get. One thread loads; any thread serves.
#pragma once

#include <openssl/ssl.h>

#include "proto/errors.h"

typedef struct Tls Tls;

Tls *tls_new(void);
// Reads two PEM files. Unless they are a matching pair, the old pair stays.
bool tls_load(Tls *tls, const char *certificate_path, const char *key_path, Failure *failure);
// Gives a handshake the current pair.
bool tls_present(Tls *tls, SSL *connection);
// An empty context, for a library that insists on one to make connections with.
SSL_CTX *tls_unused_context(Tls *tls);
void tls_free(Tls *tls);
