#include "contest/token.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID_DIGITS = 16, SIGNED_DIGITS = ID_DIGITS + 1, MAC_BYTES = 16 };

Token token_make(const Secrets *secrets, Id session, int seat) {
  Token token;
  uint8_t mac[MAC_BYTES];
  snprintf(token.text, sizeof token.text, "%s%x", id_format(session).text, seat & 0xf);
  crypto_generichash(mac, sizeof mac, (const uint8_t *)token.text, SIGNED_DIGITS,
                     secrets->token_key, sizeof secrets->token_key);
  sodium_bin2hex(token.text + SIGNED_DIGITS, sizeof token.text - SIGNED_DIGITS, mac, sizeof mac);
  return token;
}

bool token_read(const Secrets *secrets, const char *text, Id *session, int *seat) {
  if (strlen(text) != sizeof(Token) - 1)
    return false;
  IdText id = {{0}};
  memcpy(id.text, text, ID_DIGITS);
  *session = id_parse(id.text);
  *seat = (int)strtol((char[]){text[ID_DIGITS], '\0'}, NULL, 16);
  return sodium_memcmp(token_make(secrets, *session, *seat).text, text, sizeof(Token)) == 0;
}
