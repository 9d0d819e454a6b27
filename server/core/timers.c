#include "core/timers.h"

#include <stdlib.h>
#include <string.h>

#include "proto/limits.h"
#include "proto/memory.h"

uint32_t timers_add(Timers *timers, Timer timer) {
  if (timers->count == LIMIT_TIMERS)
    return 0;
  timers->items = memory_resize(timers->items, (timers->count + 1) * sizeof timer);
  timer.id = ++timers->last_id;
  timers->items[timers->count++] = timer;
  return timer.id;
}

bool timers_remove(Timers *timers, uint32_t id) {
  for (uint32_t i = 0; i < timers->count; i++) {
    if (timers->items[i].id == id) {
      timers->count--;
      memmove(&timers->items[i], &timers->items[i + 1], (timers->count - i) * sizeof(Timer));
      return true;
    }
  }
  return false;
}

Timer *timers_first(const Timers *timers, const Clock *clock, int64_t *instant_ns) {
  Timer *first = NULL;
  *instant_ns = NEVER_NS;
  for (uint32_t i = 0; i < timers->count; i++) {
    int64_t at_ns = clock_instant_of(clock, timers->items[i].clock, timers->items[i].due_ns);
    if (at_ns < *instant_ns) {
      *instant_ns = at_ns;
      first = &timers->items[i];
    }
  }
  return first;
}

void timers_free(Timers *timers) {
  free(timers->items);
}
