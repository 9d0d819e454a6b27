// A round on a virtual clock, with its journal.
#pragma once

#include "core/round.h"
#include "tests/support/expect_text.h"

#define MS(count) ((int64_t)(count)*MILLISECOND_NS)

typedef struct {
  Rules *rules;
  uint8_t seed[SEED_BYTES];
  Round *round;
  Buffer journal;
  int64_t now_ns;
  Failure refusal;
} Trial;

// Default rules, to be changed before trial_start.
Rules *trial_rules(const GameType *type);
void trial_set(Rules *rules, const char *setting, double value);
// Takes over `rules`.
Trial trial_start(Rules *rules, uint64_t seed, int seats);
// Moves the clock on and visits the round once.
void trial_wait(Trial *trial, int64_t duration_ns);
// The loop does not turn for this long.
void trial_gap(Trial *trial, int64_t gap_ns);
bool trial_event(Trial *trial, EventKind kind, int64_t value);
__attribute__((format(printf, 3, 4))) bool trial_input(Trial *trial, int seat, const char *format,
                                                       ...);
// The viewer's view with tracks evaluated. The caller deletes it.
cJSON *trial_view(Trial *trial, int viewer);
double trial_view_number(Trial *trial, const char *key);
int64_t trial_clock(const Trial *trial, ClockKind clock);
// Checks that replaying the journal gives the same round, and frees everything.
void trial_end(Trial *trial);
