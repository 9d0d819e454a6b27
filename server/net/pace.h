// How long a worker rests before it polls. Waking costs as much as serving a message, so a busy
// worker lets messages gather for a few milliseconds. A quiet one answers each at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "proto/units.h"

#define PACE_NS (4 * MILLISECOND_NS)

// Start from `(Pace){0}`.
typedef struct {
  bool hurried; // set it when the next poll must not wait; pace_polled clears it
  bool busy;
  int polls;
  int64_t counting_since_ns, polled_ns, spared_ns;
} Pace;

// Whether work that can wait may be done now. During a long poll, more input has gathered.
bool pace_take_spare_time(Pace *pace, int64_t now_ns);

int64_t pace_rest_ns(const Pace *pace, int64_t now_ns, size_t connections);
void pace_polled(Pace *pace, int64_t now_ns);
