#include "contest/schedule.h"

#include <stdio.h>

#include "text/calendar.h"

// Without `opens`, days start at midnight and weeks on Monday.
#define FIRST_MONDAY_MS (4 * DAY_MS)

// Windows are counted in local time, where every day is as long as the next. So each local date has
// exactly one, whatever daylight saving does to its length.
static void narrow_to_repeat(const Schedule *schedule, int64_t instant_ms, Window *window) {
  const char *zone = schedule->timezone;
  int64_t period_ms = schedule->every == EVERY_WEEK ? 7 * DAY_MS : DAY_MS;
  int64_t first_ms = schedule->opens_local_ms ? schedule->opens_local_ms
                     : schedule->opens_ms     ? zone_local_ms(zone, schedule->opens_ms)
                                              : FIRST_MONDAY_MS;
  int64_t local_ms = zone_local_ms(zone, instant_ms);
  local_ms -= ((local_ms - first_ms) % period_ms + period_ms) % period_ms;
  int64_t opens_ms = zone_instant_ms(zone, local_ms);
  int64_t ends_ms = zone_instant_ms(zone, local_ms + period_ms);
  // Clocks that were put back read a time before the opening once more.
  if (ends_ms <= instant_ms) {
    local_ms += period_ms;
    opens_ms = ends_ms;
    ends_ms = zone_instant_ms(zone, local_ms + period_ms);
  }
  snprintf(window->id, sizeof window->id, "%.10s", date_format(local_ms).text);
  if (opens_ms > window->opens_ms)
    window->opens_ms = opens_ms;
  if (!window->ends_ms || ends_ms < window->ends_ms)
    window->ends_ms = ends_ms;
}

Window schedule_window(const Schedule *schedule, int64_t calendar_ms) {
  Window window = {WINDOW_OPEN, .opens_ms = schedule->opens_ms, .ends_ms = schedule->closes_ms};
  if (schedule->opens_ms && calendar_ms < schedule->opens_ms) {
    window.state = WINDOW_NOT_YET;
    calendar_ms = schedule->opens_ms;
  } else if (schedule->closes_ms && calendar_ms >= schedule->closes_ms) {
    window.state = WINDOW_CLOSED;
    calendar_ms = schedule->closes_ms - 1;
  }
  if (schedule->every != EVERY_NEVER)
    narrow_to_repeat(schedule, calendar_ms, &window);
  return window;
}
