// The questions of a CSV file, read once and shared by every round. docs/quiz.md has the columns.
#pragma once

#include "core/game_type.h"
#include "text/table.h"

enum { LIMIT_CHOICES = 10, LIMIT_QUESTION_BYTES = 8000, LIMIT_QUESTION_POINTS = 1000000 };

typedef enum { QUESTION_SINGLE, QUESTION_MULTIPLE, QUESTION_TEXT } QuestionKind;

typedef struct {
  const char *text;
  const char *choices[LIMIT_CHOICES];
  char *listed; // owns the choices, if one cell lists them
  int choice_count;
  unsigned right_choices; // a bit for each
  char *spellings;        // of a typed answer: folded, each with its NUL, and then an empty one
  bool right_is_first;    // the file lists the wrong answers after the right one
  bool keeps_order;       // a choice such as "all of the above" depends on it
  QuestionKind kind;
  uint32_t row;
  double seconds, points; // negative where the file leaves them to the settings
} Question;

typedef struct {
  Table *table; // owns the texts
  Question *questions;
  uint32_t count;
} Bank;

// An error's message names row and column.
Bank *bank_read(const GameSource *source, Failure *failure);
void bank_free(void *shared);
