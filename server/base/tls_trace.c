#include "base/tls_trace.h"

#include <stdlib.h>
#include <string.h>

#include "proto/memory.h"

enum { CONNECTION_HEAD_BYTES = 256, BIO_BYTES = 128 };

static int trace_index;
static _Thread_local TlsTrace *in_handshake;

static void replace_block(const void *old, void *bytes, size_t size) {
  for (int i = 0; i < TLS_TRACE_BLOCKS; i++) {
    if (in_handshake->blocks[i].bytes == old) {
      in_handshake->blocks[i].bytes = bytes;
      in_handshake->blocks[i].size = size;
      return;
    }
  }
}

static void *allocate(size_t size, const char *file, int line) {
  (void)line;
  void *bytes = malloc(size);
  if (in_handshake && file && (strstr(file, "/evp_enc.c") || strstr(file, "/ciphers/")))
    replace_block(NULL, bytes, size);
  return bytes;
}

static void release(void *bytes, const char *file, int line) {
  (void)file, (void)line;
  if (in_handshake)
    replace_block(bytes, NULL, 0);
  free(bytes);
}

static void free_trace(void *connection, void *trace, CRYPTO_EX_DATA *data, int index, long number,
                       void *pointer) {
  (void)connection, (void)data, (void)index, (void)number, (void)pointer;
  if (trace == in_handshake)
    in_handshake = NULL;
  free(trace);
}

void tls_trace_set_up(void) {
  CRYPTO_set_mem_functions(allocate, NULL, release);
}

static void on_step(const SSL *connection, int where, int result) {
  (void)result;
  if (where & SSL_CB_EXIT)
    in_handshake = NULL;
  if (!(where & SSL_CB_LOOP) || (in_handshake = SSL_get_ex_data(connection, trace_index)))
    return;
  in_handshake = memory_zeroed(sizeof *in_handshake);
  *in_handshake = (TlsTrace){connection, SSL_get_rbio(connection)};
  SSL_set_ex_data((SSL *)connection, trace_index, in_handshake);
}

void tls_trace_follow(SSL_CTX *context) {
  if (!trace_index)
    trace_index = SSL_get_ex_new_index(0, NULL, NULL, NULL, free_trace);
  SSL_CTX_set_info_callback(context, on_step);
}

const TlsTrace *tls_trace_of(const SSL *connection) {
  return connection ? SSL_get_ex_data(connection, trace_index) : NULL;
}

void tls_trace_warm(const TlsTrace *trace) {
  if (!trace)
    return;
  memory_prefetch(trace->connection, CONNECTION_HEAD_BYTES);
  memory_prefetch(trace->bio, BIO_BYTES);
  for (int i = 0; i < TLS_TRACE_BLOCKS; i++)
    memory_prefetch(trace->blocks[i].bytes, trace->blocks[i].size);
}
