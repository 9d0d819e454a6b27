// Trials of games that have a source: a script or a question file.
#pragma once

#include "tests/support/trial.h"

// Loads `source` as the file test.lua or test.csv.
Rules *sourced_try_rules(const char *game, const char *source, Failure *failure);
// The same, but it must work.
Rules *sourced_rules(const char *game, const char *source);

// These are JSON with tracks as they are sent. The last two texts stay valid.
const char *sourced_view(Trial *trial, int viewer);
const char *sourced_details(Trial *trial, int seat);
