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

Code code_new(void) {
  Code code = {0};
  for (int i = 0; i < CODE_LENGTH; i++)
    code.text[i] = alphabet[randombytes_uniform(sizeof alphabet - 1)];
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
