// What a join can bring. The input is tried as a token, a code and a name, and as signed claims.
#include <sodium.h>

#include "contest/code.h"
#include "contest/ticket.h"
#include "tests/fuzz/fuzz.h"
#include "text/unicode.h"

#define SECRET "a secret for fuzzing"
#define NOW_MS INT64_C(1800000000000)

static void add_part(Buffer *token, const uint8_t *bytes, size_t length) {
  enum { BASE64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING };
  size_t size = sodium_base64_encoded_len(length, BASE64);
  buffer_add_byte(token, '.');
  token->length +=
      strlen(sodium_bin2base64(buffer_reserve(token, size), size, bytes, length, BASE64));
}

static void try_as_claims(const uint8_t *bytes, size_t length) {
  static const uint8_t key[crypto_auth_hmacsha256_KEYBYTES] = SECRET;
  uint8_t signature[crypto_auth_hmacsha256_BYTES];
  Buffer token = {0};
  buffer_add_text(&token, "eyJhbGciOiJIUzI1NiJ9");
  add_part(&token, bytes, length);
  crypto_auth_hmacsha256(signature, (const uint8_t *)token.bytes, token.length, key);
  add_part(&token, signature, sizeof signature);
  Ticket ticket;
  Failure failure;
  if (ticket_verify(buffer_text(&token), "daily", SECRET, NOW_MS, &ticket, &failure)) {
    assert(*ticket.player && unicode_is_valid(ticket.player) && unicode_is_valid(ticket.name));
    assert(ticket.expires_ms > NOW_MS && ticket.extra_ns >= 0 &&
           ticket.extra_ns <= LONGEST_EXTRA_NS);
  } else {
    assert(!strstr(failure.message, "secret"));
  }
  buffer_free(&token);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  char *text = memory_copy(bytes, length);
  Failure failure;
  assert(!ticket_verify(text, "daily", SECRET, NOW_MS, &(Ticket){0}, &failure));
  Code code;
  assert(!code_parse(text, &code) || strlen(code.text) == CODE_LENGTH);
  char name[LIMIT_NAME_BYTES + 1];
  assert(!unicode_clean_name(text, name, &failure) || (*name && unicode_is_valid(name)));
  free(text);
  try_as_claims(bytes, length);
  return 0;
}
