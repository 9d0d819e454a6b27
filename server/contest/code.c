#include "contest/code.h"

#include <ctype.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "text/unicode.h"

enum { TYPED_BYTES = 128 };

// 29 characters, so a code has 58 bits.
static const char alphabet[] = "0123456789ACDEFGHJKMNPQRTVWXY";
static const char look_alikes[] = "OILZSBU", stand_for[] = "011258V";

Code code_derive(const uint8_t key[CODE_KEY_BYTES], const char *challenge, const char *player,
                 unsigned edition) {
  enum { BASE = sizeof alphabet - 1 };
  uint8_t own_key[CODE_KEY_BYTES], hash[4 * CODE_LENGTH];
  crypto_kdf_derive_from_key(own_key, sizeof own_key, edition, "entrcode", key);
  crypto_generichash_state state;
  crypto_generichash_init(&state, own_key, sizeof own_key, sizeof hash);
  crypto_generichash_update(&state, (const uint8_t *)challenge, strlen(challenge) + 1);
  crypto_generichash_update(&state, (const uint8_t *)player, strlen(player));
  crypto_generichash_final(&state, hash, sizeof hash);
  Code code = {0};
  for (int i = 0; i < CODE_LENGTH; i++) {
    unsigned digit = 0;
    for (int byte = 0; byte < 4; byte++)
      digit = (digit * 256 + hash[4 * i + byte]) % BASE;
    code.text[i] = alphabet[digit];
  }
  return code;
}

bool code_parse(const char *typed, Code *code) {
  *code = (Code){0};
  if (strlen(typed) > TYPED_BYTES)
    return false;
  char *folded = unicode_fold(typed);
  size_t length = 0;
  for (const char *at = folded; *at; at++) {
    if (!isalnum((unsigned char)*at) || length++ >= CODE_LENGTH)
      continue;
    char letter = (char)toupper(*at);
    const char *alike = strchr(look_alikes, letter);
    code->text[length - 1] = alike ? stand_for[alike - look_alikes] : letter;
  }
  free(folded);
  return length == CODE_LENGTH;
}

CodeText code_format(const char *code) {
  CodeText out;
  snprintf(out.text, sizeof out.text, "%.4s-%.4s-%.4s", code, code + 4, code + 8);
  return out;
}
