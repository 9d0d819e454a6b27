#include "text/words.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

bool same_word(const char *a, const char *b) {
  for (;; a++, b++) {
    a += strspn(a, " -_");
    b += strspn(b, " -_");
    if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
      return false;
    if (!*a)
      return true;
  }
}

int word_index(const char *word, const char *const *words) {
  for (int i = 0; words[i]; i++) {
    if (same_word(word, words[i]))
      return i;
  }
  return -1;
}

bool word_flag(const char *word, bool *value) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
  int index = *word == '-' ? -1 : word_index(word, words);
  if (index >= 0)
    *value = index % 2;
  return index >= 0;
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, changes and swaps of neighbours.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      size_t best = i + j;
      if (i && j) {
        best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
        best = smaller(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      }
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = smaller(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = (unsigned char)best;
    }
  }
  return cost[a_length][b_length];
}

void nearest_offer_as(Nearest *nearest, const char *spelling, const char *candidate) {
  const char *word = nearest->word;
  size_t length = strlen(word), spelling_length = strlen(spelling);
  if (length > LONGEST_WORD || spelling_length > LONGEST_WORD)
    return;
  size_t distance = edit_distance(word, length, spelling, spelling_length);
  bool part = smaller(length, spelling_length) >= 3 &&
              (strcasestr(word, spelling) || strcasestr(spelling, word));
  if ((!part && distance > (length + 2) / 3) || (*nearest->hint && distance >= nearest->distance))
    return;
  nearest->distance = distance;
  snprintf(nearest->hint, sizeof nearest->hint, "; did you mean \"%.100s\"?", candidate);
}

void nearest_offer(Nearest *nearest, const char *candidate) {
  nearest_offer_as(nearest, candidate, candidate);
}
