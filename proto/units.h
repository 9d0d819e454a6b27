// Durations are int64_t nanoseconds, and calendar times are int64_t Unix milliseconds.
#pragma once

#include <stdint.h>

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)
// Later than anything, with room to add a duration.
#define NEVER_NS (INT64_MAX / 4)

static inline double seconds_from_ns(int64_t duration_ns) {
  return (double)duration_ns / 1e9;
}

// NaN and negative values give 0; huge ones give NEVER_NS.
static inline int64_t ns_from_seconds(double seconds) {
  return !(seconds > 0) ? 0 : seconds < 2e9 ? (int64_t)(seconds * 1e9 + 0.5) : NEVER_NS;
}

static inline int64_t min_i64(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
  return a > b ? a : b;
}
