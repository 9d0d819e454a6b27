// The findings of one step: a number of sessions brought in, warmed up, measured and settled.
// A plain run has one step, and a search has several.
#pragma once

#include "clients/load/plan.h"
#include "clients/load/tally.h"
#include "text/words.h"

// X(constant, name, label, decimals)
#define LOAD_FIGURES(X)                                                                            \
  X(FIGURE_SEATED, "seated", "Sessions seated, on average", 0)                                     \
  X(FIGURE_MISSING, "missing", "Clients who never got in", 0)                                      \
  X(FIGURE_JOINS, "joins", "Joins", 0)                                                             \
  X(FIGURE_JOIN_RATE, "join_rate", "Joins a second in the ramp", 0)                                \
  X(FIGURE_BUSY, "busy", "Turned away as busy", 0)                                                 \
  X(FIGURE_REJOINS, "rejoins", "Rejoins", 0)                                                       \
  X(FIGURE_ROUNDS, "rounds", "Rounds finished", 0)                                                 \
  X(FIGURE_SCORE, "score", "Mean score", 1)                                                        \
  X(FIGURE_PAUSES, "pauses", "Pauses", 0)                                                          \
  X(FIGURE_INPUTS, "inputs", "Inputs sent", 0)                                                     \
  X(FIGURE_REFUSED, "refused", "Inputs refused", 0)                                                \
  X(FIGURE_MISPREDICTED, "mispredicted", "Predictions missed, %", 2)                               \
  X(FIGURE_LOST, "lost", "Inputs lost", 0)                                                         \
  X(FIGURE_ERRORS, "errors", "Errors", 0)                                                          \
  X(FIGURE_INPUT_RATE, "input_rate", "Inputs a second per session", 2)                             \
  X(FIGURE_STATE_RATE, "state_rate", "States a second per session", 2)                             \
  X(FIGURE_BYTE_RATE, "byte_rate", "Bytes down a second per client", 0)                            \
  X(FIGURE_SPECTATOR_RATE, "spectator_rate", "Messages a second per spectator", 2)                 \
  X(FIGURE_SERVER_CPU, "server_cpu", "Server CPU, % of a core", 1)                                 \
  X(FIGURE_SERVER_CPU_US, "server_cpu_us", "Server CPU, µs per session-second", 1)                 \
  X(FIGURE_SERVER_KIB, "server_kib", "Server memory, KiB per session", 1)                          \
  X(FIGURE_TESTER_CPU, "tester_cpu", "Tester's busiest thread, % of a core", 1)

#define X(constant, name, label, decimals) constant,
typedef enum { LOAD_FIGURES(X) FIGURE_COUNT } Figure;
#undef X

typedef struct {
  const char *name, *label;
  int decimals;
} FigureType;
extern const FigureType figure_types[FIGURE_COUNT];

enum { PERCENTILE_COUNT = 5 };
typedef struct {
  const char *name;
  double share;
} Percentile;
extern const Percentile percentiles[PERCENTILE_COUNT];

typedef struct {
  Threshold threshold;
  double value; // NaN if the run did not yield it
  bool met;
} Check;

typedef struct {
  int sessions;
  Tally tally;
  double figures[FIGURE_COUNT]; // NaN where one does not apply
  Check checks[MOST_THRESHOLDS];
  int check_count;
  bool passed;
  char tester_limit[200]; // why the tester was itself the limit; empty if it was not
} Step;

// Whether the word is a figure's name, or a timing's with a percentile, such as "input.p99".
bool figure_exists(Nearest *name);
// Fills in the checks and the verdict from the tally and the figures.
void step_judge(Step *step, const Plan *plan, int64_t local_failures);
