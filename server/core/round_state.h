// The inside of a round, for the core and for games/game.c. Everyone else uses round.h.
#pragma once

#include "core/random.h"
#include "core/round.h"
#include "core/timers.h"

typedef struct {
  Outcome outcome;
  bool present, bank_running;
  int64_t score, seq, lag_credit_ns;
  int64_t bank_ns; // what is left; while it runs, the active reading at which it is spent
  // Set with the outcome.
  Readings final_readings;
  int64_t final_remaining_ns, late_ns;
} RoundSeat;

struct Round {
  Rules *rules;
  void *state;
  Clock clock;
  int64_t now_ns;   // where the clocks stand
  int64_t event_ns; // of the latest event; ahead of now_ns only once the clocks have stopped
  int64_t steps;

  int64_t duration_ns;
  int64_t closes_ns, abandon_ns, hold_ends_ns; // instants, or NEVER_NS
  int64_t outage_ends_ns;
  Timers timers;

  unsigned changes;
  int seat_count, playing_seats;
  bool stepping;    // inside update_fixed
  bool rescheduled; // a hook has moved something that is due
  bool overtime;    // past the deadline, waiting for inputs that are still on their way
  bool ended, no_pauses;

  int64_t frames, framed_ns; // frames that ran hooks, and the unscaled time in them
  int64_t frame_simulation_ns, frame_unscaled_ns;
  Failure *refusal; // set inside the input hook
  char *fault;
  Random random;
  RoundSeat seats[];
};

// The simulation reading of the `steps`th fixed step.
static inline int64_t step_reading_ns(int64_t steps) {
  return (steps * SECOND_NS + STEPS_PER_SECOND - 1) / STEPS_PER_SECOND;
}

static inline Readings round_readings(const Round *round) {
  return clock_read(&round->clock, round->now_ns);
}

static inline bool round_has_frame_hooks(const Round *round) {
  return round->rules->program.hooks.update_before || round->rules->program.hooks.update;
}

// round.c
int64_t round_deadline_remaining_ns(const Round *round, const Readings *readings);
void round_set_scale(Round *round, int32_t scale_millionths);
void round_set_holders(Round *round, unsigned holders);
void round_end_seat(Round *round, int seat, Outcome outcome);
void round_end_all(Round *round, Outcome outcome);
void round_fail(Round *round, const char *fault);

// round_advance.c
// Runs all that is due up to and at `to_ns`. The outcome is the same however the way is cut up,
// except for a game with frame hooks, whose frames end where a call does.
void round_advance(Round *round, int64_t to_ns);
// Runs a frame of no length.
void round_run_empty_frame(Round *round);
