#include "contest/token.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID_DIGITS = 16, SIGNED_DIGITS = ID_DIGITS + 2, MAC_BYTES = 16 };

Token token_make(const Secrets *secrets, Claim claim) {
  Token token;
  uint8_t mac[MAC_BYTES];
  snprintf(token.text, sizeof token.text, "%s%x%x", id_format(claim.session).text, claim.seat & 0xf,
           claim.plain);
  crypto_generichash(mac, sizeof mac, (const uint8_t *)token.text, SIGNED_DIGITS,
                     secrets->token_key, sizeof secrets->token_key);
  sodium_bin2hex(token.text + SIGNED_DIGITS, sizeof token.text - SIGNED_DIGITS, mac, sizeof mac);
  return token;
}

bool token_read(const Secrets *secrets, const char *text, Claim *claim) {
  if (strlen(text) != sizeof(Token) - 1)
    return false;
  IdText id = {{0}};
  memcpy(id.text, text, ID_DIGITS);
  *claim = (Claim){id_parse(id.text), (int)strtol((char[]){text[ID_DIGITS], '\0'}, NULL, 16),
                   text[ID_DIGITS + 1] == '1'};
  return sodium_memcmp(token_make(secrets, *claim).text, text, sizeof(Token)) == 0;
}
