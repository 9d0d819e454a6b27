// Personal entry codes: twelve unpredictable characters, none of which looks like another.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CODE_LENGTH = 12, CODE_KEY_BYTES = 32 };

// As it is stored: upper case, without dashes.
typedef struct {
  char text[CODE_LENGTH + 1];
} Code;

typedef struct {
  char text[CODE_LENGTH + CODE_LENGTH / 4];
} CodeText;

// A player's code follows from the daemon's key, so it can be printed again though only its hash is
// stored. `edition` counts the player's earlier codes.
Code code_derive(const uint8_t key[CODE_KEY_BYTES], const char *challenge, const char *player,
                 unsigned edition);
// Forgives case, spaces, dashes and look-alike letters. Returns false if `typed` can be no code.
bool code_parse(const char *typed, Code *code);
// Such as "7K3M-Q9XD-4HTW".
CodeText code_format(const char *code);
