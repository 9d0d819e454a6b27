#include "net/pace.h"

// Resting makes 250 polls a second, which must still count as busy.
enum { BUSY_POLLS_PER_SECOND = 180, BUSY_CONNECTIONS = 64 };
#define COUNTING_NS (200 * MILLISECOND_NS)

// So that health checks and hosts get through to a worker that never catches up.
#define SPARE_AT_LEAST_EVERY_NS (40 * MILLISECOND_NS)

bool pace_take_spare_time(Pace *pace, int64_t now_ns) {
  if (now_ns - pace->polled_ns > PACE_NS && now_ns - pace->spared_ns < SPARE_AT_LEAST_EVERY_NS)
    return false;
  pace->spared_ns = now_ns;
  return true;
}

int64_t pace_rest_ns(const Pace *pace, int64_t now_ns, size_t connections) {
  if (!pace->busy || pace->hurried || connections < BUSY_CONNECTIONS)
    return 0;
  return max_i64(pace->polled_ns + PACE_NS - now_ns, 0);
}

void pace_polled(Pace *pace, int64_t now_ns) {
  pace->hurried = false;
  pace->polled_ns = now_ns;
  pace->polls++;
  int64_t counted_ns = now_ns - pace->counting_since_ns;
  if (counted_ns < COUNTING_NS)
    return;
  pace->busy = pace->polls >= BUSY_POLLS_PER_SECOND * seconds_from_ns(counted_ns);
  pace->polls = 0;
  pace->counting_since_ns = now_ns;
}
