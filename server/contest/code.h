// Personal entry codes: twelve random characters, none of which looks like another.
#pragma once

#include <stdbool.h>

enum { CODE_LENGTH = 12 };

// As it is stored: upper case, without dashes.
typedef struct {
  char text[CODE_LENGTH + 1];
} Code;

typedef struct {
  char text[CODE_LENGTH + CODE_LENGTH / 4];
} CodeText;

Code code_new(void);
// Forgives case, spaces, dashes and look-alike letters. Returns false if `typed` can be no code.
bool code_parse(const char *typed, Code *code);
// Such as "7K3M-Q9XD-4HTW".
CodeText code_format(const char *code);
