#include "clients/load/step.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#define X(constant, name, label, decimals) {name, label, decimals},
const FigureType figure_types[FIGURE_COUNT] = {LOAD_FIGURES(X)};
#undef X

const Percentile percentiles[PERCENTILE_COUNT] = {
    {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};

// The figures are numbered first, then each percentile of each timing.
enum { VALUE_COUNT = FIGURE_COUNT + TIMING_COUNT * PERCENTILE_COUNT };

static int find_value(Nearest *wanted) {
  for (int i = 0; i < VALUE_COUNT; i++) {
    char name[32];
    if (i < FIGURE_COUNT)
      snprintf(name, sizeof name, "%s", figure_types[i].name);
    else
      snprintf(name, sizeof name, "%s.%s", timing_types[(i - FIGURE_COUNT) / PERCENTILE_COUNT].name,
               percentiles[(i - FIGURE_COUNT) % PERCENTILE_COUNT].name);
    if (strcmp(name, wanted->word) == 0)
      return i;
    nearest_offer(wanted, name);
  }
  return -1;
}

bool figure_exists(Nearest *name) {
  return find_value(name) >= 0;
}

static double value_of(const Step *step, const char *name) {
  int index = find_value(&(Nearest){name});
  assert(index >= 0);
  if (index < FIGURE_COUNT)
    return step->figures[index];
  index -= FIGURE_COUNT;
  return spread_percentile_ms(&step->tally.timings[index / PERCENTILE_COUNT],
                              percentiles[index % PERCENTILE_COUNT].share);
}

// Whether the tester's own delay is a large part of what it measured, and matters: it is
// noticeable, or that timing missed a threshold.
static bool lag_dominates(const Step *step, Timing lag, Timing measured, double noticeable_ms) {
  double lag_ms = spread_percentile_ms(&step->tally.timings[lag], 0.99);
  bool matters = lag_ms > noticeable_ms;
  for (const Check *check = step->checks; check < step->checks + step->check_count; check++) {
    const char *name = timing_types[measured].name;
    matters |= !check->met && strncmp(check->threshold.figure, name, strlen(name)) == 0;
  }
  return matters && lag_ms >= spread_percentile_ms(&step->tally.timings[measured], 0.99) / 2;
}

static void find_tester_limit(Step *step, int64_t local_failures) {
  const Spread *timings = step->tally.timings;
  char *why = step->tester_limit;
  size_t size = sizeof step->tester_limit;
  if (local_failures)
    snprintf(why, size, "it ran out of descriptors or ports for %lld connections",
             (long long)local_failures);
  else if (step->figures[FIGURE_TESTER_CPU] > 90)
    snprintf(why, size, "a thread used %.0f%% of a core. Give it more --threads",
             step->figures[FIGURE_TESTER_CPU]);
  else if (lag_dominates(step, TIMING_SEND_LAG, TIMING_INPUT, 5) ||
           lag_dominates(step, TIMING_SEND_LAG, TIMING_DEADLINE, INFINITY) ||
           lag_dominates(step, TIMING_SEND_LAG, TIMING_GAP, INFINITY))
    snprintf(why, size, "it sent inputs %.1f ms late (p99). Give it cores of its own",
             spread_percentile_ms(&timings[TIMING_SEND_LAG], 0.99));
  else if (lag_dominates(step, TIMING_CONNECT_LAG, TIMING_JOIN, INFINITY))
    snprintf(why, size, "it connected %.1f ms late (p99). Give it more --threads",
             spread_percentile_ms(&timings[TIMING_CONNECT_LAG], 0.99));
}

void step_judge(Step *step, const Plan *plan, int64_t local_failures) {
  step->passed = step->figures[FIGURE_SEATED] > 0;
  for (int i = 0; i < plan->threshold_count; i++) {
    Check check = {plan->thresholds[i], value_of(step, plan->thresholds[i].figure)};
    if (isinf(check.threshold.bound) || (isnan(check.value) && check.threshold.implied))
      continue;
    check.met = check.threshold.is_minimum ? check.value >= check.threshold.bound
                                           : check.value <= check.threshold.bound;
    step->checks[step->check_count++] = check;
    step->passed &= check.met;
  }
  find_tester_limit(step, local_failures);
}
