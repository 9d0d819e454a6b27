// Moves a round through time: fixed steps, frames, and whatever falls due between them.
#include "core/round_state.h"

#define LONGEST_ROUND_NS (LIMIT_ROUND_HOURS * 3600 * SECOND_NS)

static const GameHooks *hooks_of(const Round *round) {
  return &round->rules->program.hooks;
}

static bool is_running(const Round *round) {
  return round->playing_seats > 0 && !round->overtime;
}

bool round_wants_frames(const Round *round) {
  return round_has_frame_hooks(round) && is_running(round) && !round->clock.stalled &&
         !round->clock.down && (!round->clock.holders || round->rules->program.update_while_paused);
}

bool round_wants_steps(const Round *round) {
  return hooks_of(round)->update_fixed && is_running(round) && !round->clock.holders &&
         round->clock.scale_millionths > 0;
}

int64_t round_quiet_until_ns(Round *round) {
  if (!hooks_of(round)->quiet_for)
    return round->now_ns;
  int64_t quiet_ns = ns_from_seconds(hooks_of(round)->quiet_for(round));
  return round_instant_of_simulation(round, round_simulation_ns(round) + quiet_ns);
}

static void run_hook(Round *round, bool (*hook)(Game *, double), double dt) {
  if (hook && round->playing_seats > 0 && hook(round, dt))
    round->changes |= CHANGED_VIEW;
}

static void run_step(Round *round) {
  round->steps++;
  round->stepping = true;
  run_hook(round, hooks_of(round)->update_fixed, 1.0 / STEPS_PER_SECOND);
  round->stepping = false;
}

// Each step runs at its own instant. Stops early if one moves anything that is due.
static void run_steps(Round *round, int64_t stop_ns) {
  round->rescheduled = false;
  while (hooks_of(round)->update_fixed) {
    int64_t at_ns =
        clock_instant_of(&round->clock, CLOCK_SIMULATION, step_reading_ns(round->steps + 1));
    if (at_ns > stop_ns)
      break;
    round->now_ns = at_ns;
    run_step(round);
    if (round->rescheduled)
      return;
  }
  round->now_ns = stop_ns;
}

// All of a frame's hooks run at its end, so a change of scale holds from the next frame.
static void run_frame(Round *round, int64_t end_ns) {
  int64_t before_ns = round_readings(round).ns[CLOCK_SIMULATION];
  round->frame_unscaled_ns = end_ns - round->now_ns;
  round->now_ns = end_ns;
  int64_t simulation_ns = round_readings(round).ns[CLOCK_SIMULATION];
  round->frame_simulation_ns = simulation_ns - before_ns;
  round->frames++;
  round->framed_ns += round->frame_unscaled_ns;

  double dt = seconds_from_ns(round->frame_simulation_ns);
  run_hook(round, hooks_of(round)->update_before, dt);
  while (hooks_of(round)->update_fixed && step_reading_ns(round->steps + 1) <= simulation_ns)
    run_step(round);
  run_hook(round, hooks_of(round)->update, dt);
}

void round_run_empty_frame(Round *round) {
  if (round_wants_frames(round))
    run_frame(round, round->now_ns);
}

static void fire_timer(Round *round, int unused) {
  (void)unused;
  int64_t at_ns;
  Timer *timer = timers_first(&round->timers, &round->clock, &at_ns);
  Timer fired = *timer;
  if (!fired.period_ns) {
    timers_remove(&round->timers, fired.id);
  } else {
    // A wall timer beats once in an outage, however long, and then keeps its rhythm.
    int64_t missed_ns = fired.clock == CLOCK_WALL ? round->outage_ends_ns - fired.due_ns : 0;
    timer->due_ns += (max_i64(missed_ns, 0) / fired.period_ns + 1) * fired.period_ns;
  }
  round->changes |= CHANGED_VIEW;
  if (hooks_of(round)->timer)
    hooks_of(round)->timer(round, fired.tag, !fired.period_ns);
}

static void spend_bank(Round *round, int seat) {
  round->seats[seat].bank_running = false;
  round->seats[seat].bank_ns = 0;
  round->changes |= CHANGED_VIEW;
  if (hooks_of(round)->seat_clock_spent)
    hooks_of(round)->seat_clock_spent(round, seat);
  else
    round_end_seat(round, seat, OUTCOME_TIMEOUT);
}

static void end_all(Round *round, int outcome) {
  round_end_all(round, (Outcome)outcome);
}

static void release(Round *round, int holders) {
  if (holders & HOLDER_OUTAGE)
    round->hold_ends_ns = NEVER_NS;
  round_set_holders(round, round->clock.holders & ~(unsigned)holders);
}

static void begin_overtime(Round *round, int unused) {
  (void)unused;
  round->overtime = true;
}

static void time_out(Round *round, int seat) {
  round_end_seat(round, seat, OUTCOME_TIMEOUT);
}

typedef struct {
  int64_t at_ns;
  void (*fire)(Round *round, int argument);
  int argument;
} Due;

static void consider(Due *first, int64_t at_ns, void (*fire)(Round *, int), int argument) {
  if (at_ns < first->at_ns)
    *first = (Due){at_ns, fire, argument};
}

// Of things due at one instant, the first considered here comes first.
static Due first_due(const Round *round) {
  Due first = {NEVER_NS};
  const Clock *clock = &round->clock;
  if (round->overtime) {
    for (int i = 0; i < round->seat_count; i++) {
      if (round->seats[i].outcome == OUTCOME_NONE)
        consider(&first, min_i64(round->now_ns + round->seats[i].lag_credit_ns, round->closes_ns),
                 time_out, i);
    }
    return first;
  }
  int64_t timer_ns;
  timers_first(&round->timers, clock, &timer_ns);
  consider(&first, timer_ns, fire_timer, 0);
  for (int i = 0; i < round->seat_count; i++) {
    if (round->seats[i].bank_running)
      consider(&first, clock_instant_of(clock, CLOCK_ACTIVE, round->seats[i].bank_ns), spend_bank,
               i);
  }
  consider(&first, round->closes_ns, end_all, OUTCOME_TIMEOUT);
  consider(&first, clock_instant_of(clock, round->rules->deadline, round->duration_ns),
           begin_overtime, 0);
  consider(&first, clock_instant_of_pause_used(clock, round->rules->pause_budget_ns), release,
           HOLDER_PLAYER | HOLDER_AWAY);
  if (!clock->down)
    consider(&first, round->hold_ends_ns, release, HOLDER_OUTAGE);
  if (!clock->down && !(clock->holders & (HOLDER_HOST | HOLDER_OUTAGE)))
    consider(&first, round->abandon_ns, end_all, OUTCOME_ABANDONED);
  consider(&first, LONGEST_ROUND_NS, end_all, OUTCOME_ABANDONED);
  return first;
}

int64_t round_next_due_ns(const Round *round) {
  return round->ended ? NEVER_NS : first_due(round).at_ns;
}

static void finish(Round *round) {
  if (hooks_of(round)->finish && !round->fault)
    hooks_of(round)->finish(round);
  round->ended = true;
  round->changes |= CHANGED_PACE | CHANGED_VIEW | CHANGED_SCORE;
}

void round_advance(Round *round, int64_t to_ns) {
  while (round->playing_seats > 0) {
    Due due = first_due(round);
    if (due.fire && due.at_ns <= (round->overtime ? to_ns : round->now_ns))
      due.fire(round, due.argument);
    else if (round->overtime || round->now_ns >= to_ns)
      return;
    else if (round_wants_frames(round))
      run_frame(round, min_i64(min_i64(to_ns, due.at_ns), round->now_ns + GAP_CAP_NS));
    else
      run_steps(round, min_i64(to_ns, due.at_ns));
  }
  if (!round->ended)
    finish(round);
}
