#include "base/system_clock.h"

#include <time.h>

#include "proto/units.h"

static int64_t read_ns(clockid_t id) {
  struct timespec now;
  clock_gettime(id, &now);
  return now.tv_sec * SECOND_NS + now.tv_nsec;
}

// CLOCK_BOOTTIME runs on while the machine is suspended, so a closed laptop is an outage.
static int64_t monotonic_ns(void) {
  return read_ns(CLOCK_BOOTTIME);
}

static int64_t calendar_ms(void) {
  return read_ns(CLOCK_REALTIME) / MILLISECOND_NS;
}

const SystemClock real_clock = {monotonic_ns, calendar_ms};
