// Reads a question's `answer` cell, and marks typed answers against it.
#pragma once

#include "games/quiz/bank.h"

// `slots` are the cells of the choice columns in order, "" where empty. The answer names some of
// them by text, by letter or, if the columns are `numbered`, by number. Gives a bit for each.
bool answer_key_choices(const char *answer, const char *const slots[LIMIT_CHOICES], bool numbered,
                        unsigned *right_slots, Failure *failure);
// For Question.spellings. The caller frees it.
char *answer_key_spellings(const char *answer);
bool answer_key_accepts(const char *spellings, const char *typed);
