// Reads a question's `answer` cell, and marks typed answers against it.
#pragma once

#include "games/quiz/bank.h"

// The ways in which an answer names choices, as bits.
enum { NAMED_BY_TEXT = 1, NAMED_BY_LETTER = 2, NAMED_BY_NUMBER = 4 };

// `slots` are the cells of the choice columns in order, "" where empty. The answer names some of
// them by text, by letter or, if the columns are `numbered`, by number. Gives a bit for each.
// An answer that can be read in two ways follows `habit`, the ways of the file's other rows.
bool answer_key_choices(const char *answer, const char *const slots[LIMIT_CHOICES], bool numbered,
                        unsigned habit, unsigned *right_slots, Failure *failure);
// What this answer shows of its writer's habit: one NAMED_BY bit, or 0.
unsigned answer_key_habit(const char *answer, const char *const slots[LIMIT_CHOICES],
                          bool numbered);
// For Question.spellings. The caller frees it.
char *answer_key_spellings(const char *answer);
bool answer_key_accepts(const char *spellings, const char *typed);
