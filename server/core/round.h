// One life of a game instance, with its clocks, timers and seats. It does no I/O and reads no
// clock: rules, seed and events decide everything. Live play, recovery, `verify` and the replay
// viewer all go through round_apply.
#pragma once

#include "core/event.h"
#include "core/rules.h"

#define SEED_BYTES 32
// How long a recovered round waits for its players.
#define RECOVERY_HOLD_NS (30 * SECOND_NS)

typedef struct Round Round;

typedef struct {
  Readings readings;
  ClockKind deadline;
  int64_t deadline_remaining_ns; // on the deadline's clock, and never past the window's close
  int64_t pause_remaining_ns;    // NEVER_NS for unlimited
  int64_t closes_in_ns;          // NEVER_NS without a window
  double scale;
  unsigned holders;
  bool ended;
} RoundStatus;

typedef struct {
  Outcome outcome;
  int64_t score;
  Readings readings; // when the seat finished
  int64_t deadline_remaining_ns;
  int64_t raw_ns; // the deadline's clock
  int64_t lag_credit_ns;
  int64_t ranking_ns; // raw_ns less the credit, to the microsecond
} SeatResult;

// What has changed since round_take_changes was last called.
typedef enum {
  CHANGED_BY_INPUT = 1, // the view, if at all, as an input told it to
  CHANGED_BY_RULES = 2, // the view, in any other way
  CHANGED_VIEW = CHANGED_BY_INPUT | CHANGED_BY_RULES,
  CHANGED_PACE = 4,
  CHANGED_SCORE = 8,
} RoundChange;

// Runs the game's `start` hook. Retains `rules`, which must be sealed.
Round *round_new(Rules *rules, const uint8_t seed[SEED_BYTES], int seat_count);
void round_free(Round *round);
// A hint that the round is about to be used.
void round_prefetch(const Round *round);

// Moves the round to event->at_ns, through every step, timer and deadline on the way, and then
// applies the event. Appends to `journal`, unless that is NULL, whatever replay will need.
// Returns false if the event was refused.
bool round_apply(Round *round, const Event *event, Buffer *journal, Failure *refusal);

// Writes what `viewer` sees now into a view that was reset.
void round_view(Round *round, int viewer, View *view, Buffer *journal);
// Writes the game's figures for the host. The round has ended.
void round_details(Round *round, int seat, View *view);

unsigned round_take_changes(Round *round);
// The next instant at which a timer, a deadline or a limit is due, or NEVER_NS.
int64_t round_next_due_ns(const Round *round);
// Whether the game wants frames now, or else fixed steps.
bool round_wants_frames(const Round *round);
bool round_wants_steps(const Round *round);

int64_t round_simulation_ns(const Round *round);
// The instant at which the simulation clock will read this if the pace holds, or NEVER_NS.
int64_t round_instant_of_simulation(const Round *round, int64_t simulation_ns);
// The instant before which its steps need no visit.
int64_t round_quiet_until_ns(Round *round);

const Rules *round_rules(const Round *round);
int round_seat_count(const Round *round);
bool round_ended(const Round *round);
RoundStatus round_status(const Round *round);
// What a status becomes in `elapsed_ns` if the pace does not change.
RoundStatus round_status_after(RoundStatus status, int64_t elapsed_ns);
// For a seat still playing, the outcome is OUTCOME_NONE and the rest is as of now.
SeatResult round_result(const Round *round, int seat);
// The highest seq that the seat has sent in this round, or 0.
int64_t round_seq(const Round *round, int seat);
// Why the game failed, or NULL.
const char *round_fault(const Round *round);
const char *outcome_name(Outcome outcome);
// Returns OUTCOME_NONE for an unknown name.
Outcome outcome_named(const char *name);
