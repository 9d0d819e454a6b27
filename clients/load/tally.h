// What a thread has measured, as plain values that add up across threads and seconds.
#pragma once

#include <stdbool.h>

#include "proto/units.h"

// X(constant, name, label, whether it leaves out the ramp and the warm-up)
#define TIMINGS(X)                                                                                 \
  X(TIMING_JOIN, "join", "Join", false)                                                            \
  X(TIMING_REJOIN, "rejoin", "Rejoin", false)                                                      \
  X(TIMING_INPUT, "input", "Input to state", true)                                                 \
  X(TIMING_CONFIRM, "confirm", "Predicted input to state", true)                                   \
  X(TIMING_DEADLINE, "deadline", "Deadline lateness", true)                                        \
  X(TIMING_RESULT, "result", "Round end to result", true)                                          \
  X(TIMING_DROPPED, "dropped", "Dropped simulation time", false)                                   \
  X(TIMING_START, "start", "Spread of a heat's start", false)                                      \
  X(TIMING_GAP, "gap", "Gap between states", true)                                                 \
  X(TIMING_SEND_LAG, "send_lag", "Tester's delay in sending", true)                                \
  X(TIMING_CONNECT_LAG, "connect_lag", "Tester's delay in connecting", false)

#define X(constant, name, label, steady_only) constant,
typedef enum { TIMINGS(X) TIMING_COUNT } Timing;
#undef X

typedef struct {
  const char *name, *label;
  bool steady_only;
} TimingType;
extern const TimingType timing_types[TIMING_COUNT];

typedef enum {
  COUNT_JOINS,
  COUNT_REJOINS,
  COUNT_BUSY,
  COUNT_ROUNDS,
  COUNT_SCORE,
  COUNT_PAUSES,
  COUNT_INPUTS,
  COUNT_PREDICTED,
  COUNT_MISPREDICTED,
  COUNT_REFUSED,
  COUNT_LOST,
  COUNT_ERRORS,
  COUNT_STATES,
  COUNT_BYTES_DOWN,
  COUNT_SPECTATOR_MESSAGES,
  COUNTER_COUNT
} Counter;

// Microseconds, in 64 buckets to each doubling: a percentile is at most 1.6% too high.
enum { SPREAD_BUCKETS = 64 * 26 };
typedef struct {
  int64_t count, max_ns;
  uint32_t buckets[SPREAD_BUCKETS];
} Spread;

// How often each name came up, with the first explanation of it. The last row takes the overflow.
enum { CENSUS_ROWS = 24 };
typedef struct {
  int length;
  struct {
    char name[40], detail[200];
    int64_t count;
  } rows[CENSUS_ROWS];
} Census;

typedef struct {
  Spread timings[TIMING_COUNT];
  int64_t counts[COUNTER_COUNT];
  Census errors, outcomes;
} Tally;

// Negative durations count as 0.
void spread_add(Spread *spread, int64_t duration_ns);
// `share` is from 0 to 1. NaN if nothing was added.
double spread_percentile_ms(const Spread *spread, double share);
void census_add(Census *census, const char *name, const char *detail, int64_t count);
void tally_error(Tally *tally, const char *name, const char *detail);
void tally_merge(Tally *into, const Tally *from);
