#include "games/quiz/answer_key.h"

#include <ctype.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "text/unicode.h"
#include "text/words.h"

// The slots that hold this text: exactly, or else but for case and spacing.
static unsigned slots_with_text(const char *const slots[LIMIT_CHOICES], const char *text) {
  unsigned found = 0;
  for (int i = 0; i < LIMIT_CHOICES; i++)
    found |= (unsigned)(*slots[i] && strcmp(slots[i], text) == 0) << i;
  if (found)
    return found;
  char *folded = unicode_fold(text);
  for (int i = 0; i < LIMIT_CHOICES; i++) {
    char *choice = *slots[i] ? unicode_fold(slots[i]) : NULL;
    found |= (unsigned)(choice && strcmp(choice, folded) == 0) << i;
    free(choice);
  }
  free(folded);
  return found;
}

// These two give 0 unless every part of the answer names exactly one choice.
static unsigned read_texts(const char *answer, const char *const slots[LIMIT_CHOICES]) {
  static const char *const separators[] = {"", "|\n", ";", ","};
  unsigned all = 0;
  for (size_t i = 0; i < COUNT_OF(separators) && !all; i++) {
    if (i > 0 && !strpbrk(answer, separators[i]))
      continue;
    char *copy = string_copy(answer), *rest;
    for (char *part = strtok_r(copy, separators[i], &rest); part;
         part = strtok_r(NULL, separators[i], &rest)) {
      unsigned one = slots_with_text(slots, part);
      all = __builtin_popcount(one) == 1 ? all | one : 0;
      if (!all)
        break;
    }
    free(copy);
  }
  return all;
}

static unsigned read_labels(const char *answer, const char *const slots[LIMIT_CHOICES],
                            bool numbered) {
  static const char *const fillers[] = {"choice", "option", "answer", "and", NULL};
  static const char separators[] = "|,;&+() \n";
  unsigned all = 0;
  char *copy = string_copy(answer), *rest, *end;
  for (char *label = strtok_r(copy, separators, &rest); label;
       label = strtok_r(NULL, separators, &rest)) {
    if (word_index(label, fillers) >= 0)
      continue;
    long slot = strtol(label, &end, 10) - 1;
    if (*end || !numbered)
      slot = label[1] ? -1 : tolower((unsigned char)*label) - 'a';
    all = slot >= 0 && slot < LIMIT_CHOICES && *slots[slot] ? all | 1U << slot : 0;
    if (!all)
      break;
  }
  free(copy);
  return all;
}

static unsigned label_habit(const char *answer) {
  return strpbrk(answer, "0123456789") ? NAMED_BY_NUMBER : NAMED_BY_LETTER;
}

unsigned answer_key_habit(const char *answer, const char *const slots[LIMIT_CHOICES],
                          bool numbered) {
  unsigned by_text = read_texts(answer, slots), by_label = read_labels(answer, slots, numbered);
  // "choice C" is the way out of a doubt, and no habit.
  if (!by_text == !by_label || (by_label && strcasestr(answer, "choice")))
    return 0;
  return by_text ? NAMED_BY_TEXT : label_habit(answer);
}

bool answer_key_choices(const char *answer, const char *const slots[LIMIT_CHOICES], bool numbered,
                        unsigned habit, unsigned *right_slots, Failure *failure) {
  unsigned by_text = read_texts(answer, slots), by_label = read_labels(answer, slots, numbered);
  if (by_text && habit == NAMED_BY_TEXT)
    by_label = 0;
  if (by_label && habit == label_habit(answer))
    by_text = 0;
  *right_slots = by_text | by_label;
  if (by_text && by_label && by_text != by_label) {
    unsigned differing = by_text & ~by_label ? by_text & ~by_label : by_text;
    return FAIL(failure, ERROR_BAD_CONFIG,
                "\"%.60s\" is both a choice's text and another choice's label; write \"choice %c\" "
                "for the text or \"choice %c\" for the label",
                answer, 'A' + __builtin_ctz(differing), 'A' + __builtin_ctz(by_label));
  }
  return *right_slots ||
         FAIL(failure, ERROR_BAD_CONFIG,
              "\"%.60s\" is not one of the choices; give a choice's text or its letter, and put | "
              "between several",
              answer);
}

char *answer_key_spellings(const char *answer) {
  Buffer spellings = {0};
  char *copy = string_copy(answer), *rest;
  for (char *part = strtok_r(copy, "|\n", &rest); part; part = strtok_r(NULL, "|\n", &rest)) {
    char *folded = unicode_fold(part);
    if (*folded)
      buffer_add(&spellings, folded, strlen(folded) + 1);
    free(folded);
  }
  char *all = memory_copy(spellings.bytes, spellings.length);
  buffer_free(&spellings);
  free(copy);
  return all;
}

bool answer_key_accepts(const char *spellings, const char *typed) {
  char *folded = unicode_fold(typed);
  while (*spellings && strcmp(spellings, folded) != 0)
    spellings += strlen(spellings) + 1;
  free(folded);
  return *spellings != '\0';
}
