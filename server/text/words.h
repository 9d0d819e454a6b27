// Keywords as people type and mistype them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Equal but for ASCII case, spaces, dashes and underscores.
bool same_word(const char *a, const char *b);
// The place of `word` in a list that ends with NULL, by same_word; or -1.
int word_index(const char *word, const char *const *words);
// Reads true/false, yes/no, on/off and 1/0.
bool word_flag(const char *word, bool *value);

// Start with `(Nearest){word}` and offer each known word.
typedef struct {
  const char *word;
  char hint[128]; // `; did you mean "X"?` for the end of a message, or "" if none is near
  size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *candidate);
// Offers `candidate`, but with the distance of another spelling of it.
void nearest_offer_as(Nearest *nearest, const char *spelling, const char *candidate);
