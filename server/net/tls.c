#include "net/tls.h"

#include <openssl/err.h>
#include <pthread.h>
#include <string.h>

#include "proto/memory.h"

struct Tls {
  pthread_mutex_t lock;
  SSL_CTX *pair; // only holds the chain and the key; it makes no connection
  SSL_CTX *unused;
};

Tls *tls_new(void) {
  Tls *tls = memory_zeroed(sizeof *tls);
  pthread_mutex_init(&tls->lock, NULL);
  tls->unused = SSL_CTX_new(TLS_client_method());
  return tls;
}

static const char *take_cause(void) {
  unsigned long error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error))
    return strerror(ERR_GET_REASON(error));
  const char *reason = ERR_reason_error_string(error);
  return reason ? reason : "not PEM";
}

static bool read_pair(SSL_CTX *pair, const char *certificate_path, const char *key_path,
                      Failure *failure) {
  // Without a passphrase here, an encrypted key would make OpenSSL wait at the terminal.
  SSL_CTX_set_default_passwd_cb_userdata(pair, "");
  if (SSL_CTX_use_PrivateKey_file(pair, key_path, SSL_FILETYPE_PEM) != 1)
    return FAIL(failure, ERROR_BAD_CONFIG, "%s: cannot read an unencrypted PEM key: %s", key_path,
                take_cause());
  if (SSL_CTX_use_certificate_chain_file(pair, certificate_path) != 1)
    return FAIL(failure, ERROR_BAD_CONFIG, "%s: cannot read a PEM certificate: %s",
                certificate_path, take_cause());
  bool matches = SSL_CTX_check_private_key(pair) == 1;
  ERR_clear_error();
  return matches ||
         FAIL(failure, ERROR_BAD_CONFIG, "%s is not the key of %s", key_path, certificate_path);
}

bool tls_load(Tls *tls, const char *certificate_path, const char *key_path, Failure *failure) {
  SSL_CTX *pair = SSL_CTX_new(TLS_server_method());
  bool usable = read_pair(pair, certificate_path, key_path, failure);
  if (usable) {
    pthread_mutex_lock(&tls->lock);
    SSL_CTX *old = tls->pair;
    tls->pair = pair;
    pair = old;
    pthread_mutex_unlock(&tls->lock);
  }
  SSL_CTX_free(pair);
  return usable;
}

bool tls_present(Tls *tls, SSL *connection) {
  pthread_mutex_lock(&tls->lock);
  STACK_OF(X509) *chain = NULL;
  SSL_CTX_get0_chain_certs(tls->pair, &chain);
  bool presented = SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(tls->pair),
                                        SSL_CTX_get0_privatekey(tls->pair), chain, 1) == 1;
  pthread_mutex_unlock(&tls->lock);
  return presented;
}

SSL_CTX *tls_unused_context(Tls *tls) {
  return tls->unused;
}

void tls_free(Tls *tls) {
  if (!tls)
    return;
  SSL_CTX_free(tls->pair);
  SSL_CTX_free(tls->unused);
  pthread_mutex_destroy(&tls->lock);
  free(tls);
}
