#include "net/site.h"

#define TICK_OVERDUE_NS (3 * SECOND_NS)

bool site_is_ticking(const Site *site) {
  const Contest *contest = site->contest;
  int64_t now_ns = contest->clock->monotonic_ns();
  for (int i = 0; i < contest->hall_count; i++) {
    if (now_ns - hall_figures(contest->halls[i])->ticked_ns > TICK_OVERDUE_NS)
      return false;
  }
  return true;
}
