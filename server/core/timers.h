// A round's timers. Each is due at a reading of its own clock, so a change of pace moves them all.
#pragma once

#include "core/clock.h"

typedef struct {
  uint32_t id;
  ClockKind clock;
  int tag;
  int64_t due_ns;
  int64_t period_ns; // 0 for once
} Timer;

// `(Timers){0}` is empty.
typedef struct {
  Timer *items;
  uint32_t count, last_id;
} Timers;

// Returns the id that it gives the timer, or 0 if there are LIMIT_TIMERS already.
uint32_t timers_add(Timers *timers, Timer timer);
bool timers_remove(Timers *timers, uint32_t id);
// The timer that is due first (of equals, the oldest), or NULL and NEVER_NS.
Timer *timers_first(const Timers *timers, const Clock *clock, int64_t *instant_ns);
void timers_free(Timers *timers);
