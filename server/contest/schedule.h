// When a challenge is open. Each window has its own board, attempts and shared seed.
#pragma once

#include <stdint.h>

typedef enum { EVERY_NEVER, EVERY_DAY, EVERY_WEEK } Recurrence;

// `(Schedule){0}` is always open.
typedef struct {
  int64_t opens_ms, closes_ms; // 0 for no limit
  Recurrence every;
  char timezone[64]; // an IANA name; empty for UTC
  // `opens` as the host wrote it, which differs from what clocks read at opens_ms if they skipped
  // it. Later windows open at this time of day. 0 to work it out from opens_ms.
  int64_t opens_local_ms;
} Schedule;

typedef struct {
  enum { WINDOW_OPEN, WINDOW_NOT_YET, WINDOW_CLOSED } state;
  char id[16];               // the local date on which it opens; "" if the schedule does not repeat
  int64_t opens_ms, ends_ms; // 0 for no limit
} Window;

// The window that `calendar_ms` falls in; before opening the first, and after closing the last.
Window schedule_window(const Schedule *schedule, int64_t calendar_ms);
