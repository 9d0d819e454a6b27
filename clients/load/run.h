// A whole run, conducted from the main thread.
#pragma once

#include "clients/load/step.h"

// X(name, heading in the terminal)
#define SAMPLE_VALUES(X)                                                                           \
  X(seconds, "time s")                                                                             \
  X(seated, "seated")                                                                              \
  X(joins, "joins/s")                                                                              \
  X(inputs, "inputs/s")                                                                            \
  X(states, "states/s")                                                                            \
  X(join_p99, "join p99")                                                                          \
  X(input_p50, "in p50")                                                                           \
  X(input_p99, "in p99")                                                                           \
  X(deadline_p99, "late p99")                                                                      \
  X(errors, "errors")                                                                              \
  X(tester_cpu, "tester %")                                                                        \
  X(server_cpu, "server %")                                                                        \
  X(server_mib, "MiB")

// About a second of the run. Timings are milliseconds; NaN stands for nothing measured.
typedef struct {
  const char *phase;
#define X(name, heading) double name;
  SAMPLE_VALUES(X)
#undef X
} Sample;

typedef struct {
  Step *steps;
  Sample *samples;
  size_t step_count, sample_count;
  bool interrupted;
} Findings;

// Fails only if it cannot start. SIGINT and SIGTERM end it early, with what was found so far.
bool run_plan(const Plan *plan, Findings *findings, Failure *failure);
// The step that the reports are about: the largest that passed, or else the first.
const Step *findings_headline(const Findings *findings);
void findings_free(Findings *findings);
