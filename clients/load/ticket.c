#include "clients/load/ticket.h"

#include <sodium.h>
#include <time.h>

#include "proto/json.h"

static void add_base64(Buffer *out, const void *bytes, size_t length) {
  const int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  size_t room = sodium_base64_encoded_len(length, variant);
  out->length += strlen(sodium_bin2base64(buffer_reserve(out, room), room, bytes, length, variant));
}

void ticket_append(Buffer *out, const char *secret, const char *challenge, const char *player) {
  static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
  Buffer claims = {0};
  json_open_object(&claims, NULL);
  json_text(&claims, "sub", player);
  json_text(&claims, "name", player);
  json_text(&claims, "challenge", challenge);
  json_integer(&claims, "exp", time(NULL) + 24 * 3600);
  json_close_object(&claims);
  size_t start = out->length;
  add_base64(out, header, strlen(header));
  buffer_add_byte(out, '.');
  add_base64(out, claims.bytes, claims.length);
  buffer_free(&claims);

  crypto_auth_hmacsha256_state state;
  unsigned char signature[crypto_auth_hmacsha256_BYTES];
  crypto_auth_hmacsha256_init(&state, (const unsigned char *)secret, strlen(secret));
  crypto_auth_hmacsha256_update(&state, (unsigned char *)out->bytes + start, out->length - start);
  crypto_auth_hmacsha256_final(&state, signature);
  buffer_add_byte(out, '.');
  add_base64(out, signature, sizeof signature);
}
