// Where the load goes: a URL, resolved once. Immutable, and shared by the threads.
#pragma once

#include <netdb.h>
#include <openssl/ssl.h>

#include "proto/errors.h"

typedef struct {
  char *host, *authority, *path;
  struct addrinfo *address;
  SSL_CTX *tls; // NULL for ws
} Target;

// `url` is HOST:PORT, or a ws, wss, http or https URL. `ca_file` may be NULL for the system's.
// Call target_close whether or not it worked.
bool target_open(Target *target, const char *url, const char *ca_file, Failure *failure);
void target_close(Target *target);
