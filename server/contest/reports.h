// The core's values in the forms that are stored and sent.
#pragma once

#include "core/round.h"
#include "proto/messages.h"
#include "store/rounds.h"

// Without `details` and `rank`.
AttemptResult attempt_result(const Round *round, int seat);

// The messages borrow from their arguments.
Message clock_message(const RoundStatus *status);
Message result_message(const RoundRow *row, int seat, ClockKind deadline);
Message error_message(const Failure *failure);

// A JSON array of who holds the round.
const char *holders_json(unsigned holders);
// What the wire calls the game: a script goes by its file's name.
typedef struct {
  char text[64];
} GameName;
GameName game_name(const Rules *rules);
