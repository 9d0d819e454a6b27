// One round of `tickd test-game`: played on a virtual clock, then replayed and compared.
#pragma once

#include "core/round.h"

typedef struct {
  Rules *rules;
  int seats;
  const cJSON *moves; // from playtest_read_moves; NULL to play at random
  bool print_views;
} Playtest;

// Reads a file with a JSON object on each line. The caller deletes the result.
cJSON *playtest_read_moves(const char *path, int seats, Failure *failure);
// Prints the round's result, or the script's traceback.
bool playtest_run(const Playtest *playtest, long seed_number, Failure *failure);
