#include "clients/load/tally.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define X(constant, name, label, steady_only) {name, label, steady_only},
const TimingType timing_types[TIMING_COUNT] = {TIMINGS(X)};
#undef X

void spread_add(Spread *spread, int64_t duration_ns) {
  int64_t microseconds = max_i64(duration_ns, 0) / 1000;
  int shift = microseconds < 128 ? 0 : 57 - __builtin_clzll((uint64_t)microseconds);
  spread->buckets[min_i64(shift * 64 + (microseconds >> shift), SPREAD_BUCKETS - 1)]++;
  spread->count++;
  spread->max_ns = max_i64(spread->max_ns, duration_ns);
}

double spread_percentile_ms(const Spread *spread, double share) {
  if (!spread->count)
    return NAN;
  int64_t left = max_i64(1, (int64_t)ceil(share * (double)spread->count));
  int bucket = 0;
  while ((left -= spread->buckets[bucket]) > 0)
    bucket++;
  int shift = bucket < 128 ? 0 : bucket / 64 - 1;
  int64_t top_us = ((int64_t)(bucket - shift * 64 + 1) << shift) - 1;
  int64_t max_us = spread->max_ns / 1000;
  return (double)(bucket == SPREAD_BUCKETS - 1 ? max_us : min_i64(top_us, max_us)) / 1000;
}

// The text comes from the network and goes to a terminal.
static void copy_printable(char *target, size_t size, const char *text) {
  snprintf(target, size, "%s", text);
  for (char *c = target; *c; c++) {
    if (iscntrl((unsigned char)*c))
      *c = ' ';
  }
}

void census_add(Census *census, const char *name, const char *detail, int64_t count) {
  int row = 0;
  while (row < census->length && row < CENSUS_ROWS - 1 && strcmp(census->rows[row].name, name) != 0)
    row++;
  if (row == census->length) {
    census->length++;
    copy_printable(census->rows[row].name, sizeof census->rows[row].name,
                   row < CENSUS_ROWS - 1 ? name : "other");
    copy_printable(census->rows[row].detail, sizeof census->rows[row].detail, detail);
  }
  census->rows[row].count += count;
}

void tally_error(Tally *tally, const char *name, const char *detail) {
  tally->counts[COUNT_ERRORS]++;
  census_add(&tally->errors, name, detail, 1);
}

static void census_merge(Census *into, const Census *from) {
  for (int i = 0; i < from->length; i++)
    census_add(into, from->rows[i].name, from->rows[i].detail, from->rows[i].count);
}

void tally_merge(Tally *into, const Tally *from) {
  for (int i = 0; i < TIMING_COUNT; i++) {
    Spread *spread = &into->timings[i];
    spread->count += from->timings[i].count;
    spread->max_ns = max_i64(spread->max_ns, from->timings[i].max_ns);
    for (int bucket = 0; bucket < SPREAD_BUCKETS; bucket++)
      spread->buckets[bucket] += from->timings[i].buckets[bucket];
  }
  for (int i = 0; i < COUNTER_COUNT; i++)
    into->counts[i] += from->counts[i];
  census_merge(&into->errors, &from->errors);
  census_merge(&into->outcomes, &from->outcomes);
}
