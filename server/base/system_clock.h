// The only place that reads the system's clocks. Tests pass a SystemClock of their own.
#pragma once

#include <stdint.h>

typedef struct {
  int64_t (*monotonic_ns)(void);
  int64_t (*calendar_ms)(void); // since 1970, UTC
} SystemClock;

extern const SystemClock real_clock;
