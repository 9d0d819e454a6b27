// A round's life and what can be asked of it. round_advance.c moves it; round_apply.c changes it.
#include <assert.h>
#include <stdlib.h>

#include "core/round_state.h"
#include "proto/memory.h"

static const char *const outcome_names[] = {"", "won", "lost", "timeout", "abandoned", "void"};

const char *outcome_name(Outcome outcome) {
  return outcome_names[outcome];
}

Outcome outcome_named(const char *name) {
  Outcome outcome = OUTCOME_VOID;
  while (outcome != OUTCOME_NONE && strcmp(name, outcome_names[outcome]) != 0)
    outcome--;
  return outcome;
}

Round *round_new(Rules *rules, const uint8_t seed[SEED_BYTES], int seat_count) {
  assert(seat_count >= 1 && seat_count <= LIMIT_SEATS);
  size_t own_size = sizeof(Round) + (size_t)seat_count * sizeof(RoundSeat);
  own_size += -own_size % _Alignof(max_align_t);
  Round *round = memory_zeroed(own_size + rules->program.state_size);
  round->rules = rules_retain(rules);
  round->state = (char *)round + own_size;
  round->clock = clock_start();
  round->duration_ns = rules->duration_ns;
  round->closes_ns = round->abandon_ns = round->hold_ends_ns = NEVER_NS;
  round->seat_count = round->playing_seats = seat_count;
  round->no_pauses = seat_count > 1;
  memcpy(round->random.seed, seed, SEED_BYTES);
  for (int seat = 0; seat < seat_count; seat++)
    round->seats[seat].present = true;
  if (rules->program.hooks.start)
    rules->program.hooks.start(round);
  round_advance(round, 0);
  return round;
}

void round_free(Round *round) {
  if (!round)
    return;
  if (round->rules->program.hooks.destroy)
    round->rules->program.hooks.destroy(round);
  rules_release(round->rules);
  timers_free(&round->timers);
  free(round->fault);
  free(round);
}

void round_prefetch(const Round *round) {
  // The game's state follows, and its size cannot be read without waiting for the round.
  memory_prefetch(round, sizeof *round + sizeof(RoundSeat) + 512);
}

static void note_pace(Round *round) {
  round->changes |= CHANGED_PACE | CHANGED_VIEW;
  round->rescheduled = true;
}

void round_set_scale(Round *round, int32_t scale_millionths) {
  if (scale_millionths == round->clock.scale_millionths)
    return;
  clock_set_scale(&round->clock, round->now_ns, scale_millionths);
  note_pace(round);
}

void round_set_holders(Round *round, unsigned holders) {
  if (holders == round->clock.holders)
    return;
  clock_set_holders(&round->clock, round->now_ns, holders);
  note_pace(round);
  if (!holders)
    round_run_empty_frame(round);
}

int64_t round_deadline_remaining_ns(const Round *round, const Readings *readings) {
  return max_i64(0, min_i64(round->duration_ns - readings->ns[round->rules->deadline],
                            round->closes_ns - readings->ns[CLOCK_WALL]));
}

// At a high scale, the deadline's nanosecond can carry the simulation a few past it.
static Readings shown_readings(const Round *round) {
  Readings readings = round_readings(round);
  int64_t *deadline_ns = &readings.ns[round->rules->deadline];
  *deadline_ns = min_i64(*deadline_ns, round->duration_ns);
  return readings;
}

void round_end_seat(Round *round, int seat_index, Outcome outcome) {
  RoundSeat *seat = &round->seats[seat_index];
  if (seat->outcome != OUTCOME_NONE || outcome == OUTCOME_NONE)
    return;
  seat->outcome = outcome;
  seat->final_readings = shown_readings(round);
  seat->final_remaining_ns = round_deadline_remaining_ns(round, &seat->final_readings);
  if (seat->bank_running)
    seat->bank_ns -= seat->final_readings.ns[CLOCK_ACTIVE];
  seat->bank_running = false;
  round->playing_seats--;
  round->changes |= CHANGED_VIEW | CHANGED_SCORE;
  round->rescheduled = true;
}

void round_end_all(Round *round, Outcome outcome) {
  for (int seat = 0; seat < round->seat_count; seat++) {
    round_end_seat(round, seat, outcome);
    if (outcome == OUTCOME_VOID)
      round->seats[seat].outcome = outcome;
  }
}

void round_fail(Round *round, const char *fault) {
  if (round->fault)
    return;
  round->fault = string_copy(fault);
  // A result that is settled stays: replay does not repeat the views that follow it.
  if (!round->ended)
    round_end_all(round, OUTCOME_VOID);
}

void round_details(Round *round, int seat, View *view) {
  if (round->rules->program.hooks.details && !round->fault)
    round->rules->program.hooks.details(round, seat, view);
  if (view->fault || round->fault)
    view_reset(view, NULL);
}

unsigned round_take_changes(Round *round) {
  unsigned changes = round->changes;
  round->changes = 0;
  return changes;
}

const Rules *round_rules(const Round *round) {
  return round->rules;
}

int round_seat_count(const Round *round) {
  return round->seat_count;
}

bool round_ended(const Round *round) {
  return round->ended;
}

int64_t round_simulation_ns(const Round *round) {
  return round_readings(round).ns[CLOCK_SIMULATION];
}

int64_t round_instant_of_simulation(const Round *round, int64_t simulation_ns) {
  return clock_instant_of(&round->clock, CLOCK_SIMULATION, simulation_ns);
}

RoundStatus round_status(const Round *round) {
  Readings readings = shown_readings(round);
  int64_t budget_ns = round->no_pauses ? 0 : round->rules->pause_budget_ns;
  return (RoundStatus){
      .readings = readings,
      .deadline = round->rules->deadline,
      .deadline_remaining_ns = round_deadline_remaining_ns(round, &readings),
      .pause_remaining_ns = budget_ns == NEVER_NS ? NEVER_NS : budget_ns - readings.pause_used_ns,
      .closes_in_ns = round->closes_ns == NEVER_NS ? NEVER_NS : round->closes_ns - round->now_ns,
      .scale = (double)round->clock.scale_millionths / SCALE_ONE,
      .holders = round->clock.holders,
      .ended = round->ended,
  };
}

RoundStatus round_status_after(RoundStatus status, int64_t elapsed_ns) {
  Readings before = status.readings;
  Clock clock = {before, scale_to_millionths(status.scale), .holders = (uint8_t)status.holders};
  status.readings = clock_read(&clock, before.ns[CLOCK_WALL] + elapsed_ns);
  if (status.closes_in_ns != NEVER_NS)
    status.closes_in_ns = max_i64(status.closes_in_ns - elapsed_ns, 0);
  if (status.pause_remaining_ns != NEVER_NS)
    status.pause_remaining_ns = max_i64(
        status.pause_remaining_ns - (status.readings.pause_used_ns - before.pause_used_ns), 0);
  int64_t spent_ns = status.readings.ns[status.deadline] - before.ns[status.deadline];
  status.deadline_remaining_ns =
      max_i64(min_i64(status.deadline_remaining_ns - spent_ns, status.closes_in_ns), 0);
  return status;
}

SeatResult round_result(const Round *round, int seat_index) {
  const RoundSeat *seat = &round->seats[seat_index];
  SeatResult result = {seat->outcome, seat->score, seat->final_readings, seat->final_remaining_ns};
  if (seat->outcome == OUTCOME_NONE) {
    result.readings = shown_readings(round);
    result.deadline_remaining_ns = round_deadline_remaining_ns(round, &result.readings);
  }
  result.raw_ns = result.readings.ns[round->rules->deadline] + seat->late_ns;
  // Lag did not make a timeout any later, and crediting it would break ties for the slower link.
  if (seat->outcome == OUTCOME_WON || seat->outcome == OUTCOME_LOST)
    result.lag_credit_ns = min_i64(seat->lag_credit_ns, result.raw_ns);
  result.ranking_ns = (result.raw_ns - result.lag_credit_ns + 500) / 1000 * 1000;
  return result;
}

int64_t round_seq(const Round *round, int seat) {
  return round->seats[seat].seq;
}

const char *round_fault(const Round *round) {
  return round->fault;
}
