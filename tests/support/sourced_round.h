// A round of a game that has a source, a script or a question file, on a virtual clock.
#pragma once

#include "core/round.h"

typedef struct {
  Round *round;
  uint8_t seed[SEED_BYTES];
  int64_t now_ns, seq;
  Buffer journal, text;
  Failure refusal;
} Sourced;

// Loads `source` as the file test.lua or test.csv. The rules are not sealed yet.
Rules *sourced_try_rules(const char *game, const char *source, Failure *failure);
// The same, but it must work.
Rules *sourced_rules(const char *game, const char *source);
void sourced_set(Rules *rules, const char *setting, double value);

// Seals the rules, and takes over the reference to them.
Sourced sourced_start(Rules *rules, uint32_t seed, int seats);
// Checks that a replay ends up with the same results and views, and frees the round.
void sourced_end(Sourced *play);

void sourced_wait(Sourced *play, double seconds);
bool sourced_event(Sourced *play, EventKind kind);
bool sourced_input(Sourced *play, int seat, const char *json);
// These are JSON, valid until the next call.
const char *sourced_view(Sourced *play, int viewer);
const char *sourced_details(Sourced *play, int seat);
