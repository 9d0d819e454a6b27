// A round's clocks, as a small value. Readings are computed on demand from the last change of pace,
// so they do not depend on how often anyone looks.
//
//               paused   scale     a 1 s stall    an outage
//   simulation  stops    follows   gains 0.05 s   stops
//   active      stops    ignores   gains 1 s      stops
//   wall        runs     ignores   gains 1 s      runs
//
// Every instant in the core is a reading of the wall clock: nanoseconds since the round began.
#pragma once

#include <stdbool.h>

#include "proto/units.h"

// The most that one gap between turns of the loop feeds the simulation.
#define GAP_CAP_NS (50 * MILLISECOND_NS)
// A longer gap is an outage.
#define STALL_LIMIT_NS (2 * SECOND_NS)
#define STEPS_PER_SECOND 60
#define SCALE_ONE 1000000

typedef enum { CLOCK_SIMULATION, CLOCK_ACTIVE, CLOCK_WALL, CLOCK_KIND_COUNT } ClockKind;

// Who keeps a round paused. It plays when nobody does.
typedef enum {
  HOLDER_PLAYER = 1,
  HOLDER_AWAY = 2, // the player's connection is lost
  HOLDER_HOST = 4,
  HOLDER_OUTAGE = 8,
} Holder;

typedef struct {
  int64_t ns[CLOCK_KIND_COUNT];
  int64_t unscaled_ns;   // runs while paused, but skips stalls and outages
  int64_t dropped_ns;    // play that stalls kept from the simulation
  int64_t outage_ns;     // time in outages
  int64_t pause_used_ns; // time that the player alone held the round
} Readings;

// Only the functions below change it. Start from clock_start().
typedef struct {
  Readings anchor;
  int32_t scale_millionths;
  int32_t carried_millionths; // of a simulation nanosecond, so that no change of pace rounds
  uint8_t holders;
  bool stalled; // in the part of a gap beyond the cap
  bool down;    // in an outage of the daemon itself
} Clock;

const char *clock_name(ClockKind kind);
// Returns CLOCK_KIND_COUNT for an unknown name.
ClockKind clock_named(const char *name);
// Zero, negative, NaN and infinite scales mean 0; the most is LIMIT_SCALE.
int32_t scale_to_millionths(double scale);

Clock clock_start(void);
Readings clock_read(const Clock *clock, int64_t at_ns);
// The first instant at which `kind` reads `reading_ns` at the present pace, or NEVER_NS.
int64_t clock_instant_of(const Clock *clock, ClockKind kind, int64_t reading_ns);
// Likewise for pause_used_ns.
int64_t clock_instant_of_pause_used(const Clock *clock, int64_t used_ns);

void clock_set_scale(Clock *clock, int64_t at_ns, int32_t scale_millionths);
void clock_set_holders(Clock *clock, int64_t at_ns, unsigned holders);
void clock_set_gap(Clock *clock, int64_t at_ns, bool stalled, bool down);
