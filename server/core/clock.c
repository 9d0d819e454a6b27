#include "core/clock.h"

#include <math.h>
#include <string.h>

#include "proto/limits.h"

static const char *const clock_names[CLOCK_KIND_COUNT] = {"simulation", "active", "wall"};

const char *clock_name(ClockKind kind) {
  return clock_names[kind];
}

ClockKind clock_named(const char *name) {
  ClockKind kind = 0;
  while (kind < CLOCK_KIND_COUNT && strcmp(name, clock_names[kind]) != 0)
    kind++;
  return kind;
}

int32_t scale_to_millionths(double scale) {
  return isfinite(scale) && scale > 0 ? (int32_t)lround(fmin(scale, LIMIT_SCALE) * SCALE_ONE) : 0;
}

Clock clock_start(void) {
  return (Clock){.scale_millionths = SCALE_ONE};
}

static bool is_playing(const Clock *clock) {
  return !clock->holders && !clock->down;
}

static bool is_simulating(const Clock *clock) {
  return is_playing(clock) && !clock->stalled;
}

static bool draws_on_budget(const Clock *clock) {
  return clock->holders && !(clock->holders & (HOLDER_HOST | HOLDER_OUTAGE)) && !clock->down;
}

// The part of elapsed * scale that is under a millisecond; multiplying it whole would overflow.
static int64_t scaled_rest_millionths(const Clock *clock, int64_t elapsed_ns) {
  return elapsed_ns % SCALE_ONE * clock->scale_millionths + clock->carried_millionths;
}

Readings clock_read(const Clock *clock, int64_t at_ns) {
  Readings readings = clock->anchor;
  int64_t elapsed_ns = at_ns - readings.ns[CLOCK_WALL];
  readings.ns[CLOCK_WALL] = at_ns;
  if (is_playing(clock))
    readings.ns[CLOCK_ACTIVE] += elapsed_ns;
  if (is_simulating(clock))
    readings.ns[CLOCK_SIMULATION] += elapsed_ns / SCALE_ONE * clock->scale_millionths +
                                     scaled_rest_millionths(clock, elapsed_ns) / SCALE_ONE;
  else if (is_playing(clock))
    readings.dropped_ns += elapsed_ns;
  if (!clock->stalled && !clock->down)
    readings.unscaled_ns += elapsed_ns;
  if (clock->down || (clock->holders & HOLDER_OUTAGE))
    readings.outage_ns += elapsed_ns;
  if (draws_on_budget(clock))
    readings.pause_used_ns += elapsed_ns;
  return readings;
}

static int64_t wall_for_simulation_ns(const Clock *clock, int64_t simulation_ns) {
  int64_t scale = clock->scale_millionths;
  if (scale == SCALE_ONE)
    return simulation_ns;
  if (scale == 0 || simulation_ns / scale >= NEVER_NS / SCALE_ONE)
    return NEVER_NS;
  // Rounds (simulation_ns * SCALE_ONE - carried) / scale up, in two parts that cannot overflow.
  int64_t whole = (simulation_ns - 1) / scale;
  int64_t rest = (simulation_ns - whole * scale) * SCALE_ONE - clock->carried_millionths;
  return whole * SCALE_ONE + (rest + scale - 1) / scale;
}

static int64_t instant_after(const Clock *clock, int64_t wall_ns) {
  return min_i64(clock->anchor.ns[CLOCK_WALL] + wall_ns, NEVER_NS);
}

int64_t clock_instant_of(const Clock *clock, ClockKind kind, int64_t reading_ns) {
  int64_t ahead_ns = reading_ns - clock->anchor.ns[kind];
  if (ahead_ns <= 0)
    return instant_after(clock, 0);
  if (kind == CLOCK_SIMULATION)
    return is_simulating(clock) ? instant_after(clock, wall_for_simulation_ns(clock, ahead_ns))
                                : NEVER_NS;
  return kind == CLOCK_WALL || is_playing(clock) ? instant_after(clock, ahead_ns) : NEVER_NS;
}

int64_t clock_instant_of_pause_used(const Clock *clock, int64_t used_ns) {
  return draws_on_budget(clock) ? instant_after(clock, used_ns - clock->anchor.pause_used_ns)
                                : NEVER_NS;
}

static void move_anchor(Clock *clock, int64_t at_ns) {
  int64_t elapsed_ns = at_ns - clock->anchor.ns[CLOCK_WALL];
  clock->anchor = clock_read(clock, at_ns);
  if (is_simulating(clock))
    clock->carried_millionths = (int32_t)(scaled_rest_millionths(clock, elapsed_ns) % SCALE_ONE);
}

void clock_set_scale(Clock *clock, int64_t at_ns, int32_t scale_millionths) {
  move_anchor(clock, at_ns);
  clock->scale_millionths = scale_millionths;
}

void clock_set_holders(Clock *clock, int64_t at_ns, unsigned holders) {
  move_anchor(clock, at_ns);
  clock->holders = (uint8_t)holders;
}

void clock_set_gap(Clock *clock, int64_t at_ns, bool stalled, bool down) {
  move_anchor(clock, at_ns);
  clock->stalled = stalled;
  clock->down = down;
}
