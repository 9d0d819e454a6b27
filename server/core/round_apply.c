// The one function that applies an event, and what each kind of event does.
#include "core/journal.h"
#include "core/round_state.h"

// A handler returns whether replay needs the event. To refuse it, it sets `refusal`.
typedef bool Handler(Round *round, const Event *event, Failure *refusal);

static bool refuse(Failure *refusal, ErrorCode code, const char *message) {
  failure_set(refusal, code, "%s", message);
  return false;
}

static bool change_holders(Round *round, unsigned add, unsigned remove) {
  unsigned before = round->clock.holders, after = (before | add) & ~remove;
  round_set_holders(round, after);
  return after != before;
}

static bool has_pause_budget(const Round *round) {
  return !round->no_pauses && round_readings(round).pause_used_ns < round->rules->pause_budget_ns;
}

// Counts a round's time alone from `from_ns`, if it is alone.
static void restart_abandonment(Round *round, int64_t from_ns) {
  round->abandon_ns = from_ns + round->rules->abandon_after_ns;
  for (int i = 0; i < round->seat_count; i++) {
    if (round->seats[i].present)
      round->abandon_ns = NEVER_NS;
  }
}

static bool on_tick(Round *round, const Event *event, Failure *refusal) {
  (void)round, (void)event, (void)refusal;
  return false;
}

// Even a refused input is journalled: it uses up its seq, and the game may have acted on it.
static bool on_input(Round *round, const Event *event, Failure *refusal) {
  RoundSeat *seat = &round->seats[event->seat];
  seat->seq = event->value;
  if (!event->data)
    return true;
  if (seat->outcome != OUTCOME_NONE) {
    refuse(refusal, ERROR_ROUND_OVER, "Your part in this round is over.");
  } else if (round->clock.holders) {
    refuse(refusal, ERROR_PAUSED, "The round is paused, so it takes no input.");
  } else if (!round->rules->program.hooks.input) {
    refuse(refusal, ERROR_BAD_INPUT, "This game takes no input.");
  } else {
    round->refusal = refusal;
    round->rules->program.hooks.input(round, event->seat, event->data);
    round->refusal = NULL;
    round->changes |= CHANGED_BY_INPUT;
    if (round->overtime) {
      if (seat->outcome != OUTCOME_NONE)
        seat->late_ns = event->at_ns - round->now_ns;
      round_end_seat(round, event->seat, OUTCOME_TIMEOUT);
    }
  }
  return true;
}

static bool on_pause(Round *round, const Event *event, Failure *refusal) {
  (void)event;
  if (round->no_pauses)
    return refuse(refusal, ERROR_PAUSE_REFUSED, "Only the host can pause a round played together.");
  if (!has_pause_budget(round))
    return refuse(refusal, ERROR_PAUSE_REFUSED,
                  round->rules->pause_budget_ns ? "Your pause time is used up."
                                                : "This challenge allows no pauses.");
  return change_holders(round, HOLDER_PLAYER, 0);
}

static bool on_resume(Round *round, const Event *event, Failure *refusal) {
  (void)event, (void)refusal;
  return change_holders(round, 0, HOLDER_PLAYER);
}

static bool on_host_pause(Round *round, const Event *event, Failure *refusal) {
  (void)event, (void)refusal;
  return change_holders(round, HOLDER_HOST, 0);
}

static bool on_host_resume(Round *round, const Event *event, Failure *refusal) {
  (void)event, (void)refusal;
  if (!change_holders(round, 0, HOLDER_HOST))
    return false;
  restart_abandonment(round, round->now_ns);
  return true;
}

static bool on_host_scale(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  int32_t before = round->clock.scale_millionths;
  round_set_scale(round, (int32_t)min_i64(event->value, LIMIT_SCALE * SCALE_ONE));
  return round->clock.scale_millionths != before;
}

static bool on_scale(Round *round, const Event *event, Failure *refusal) {
  if (round->rules->ranked)
    return refuse(refusal, ERROR_SCALE_REFUSED, "The speed of a ranked round cannot be changed.");
  if (round->no_pauses)
    return refuse(refusal, ERROR_SCALE_REFUSED,
                  "Only the host can change the speed of a round played together.");
  return on_host_scale(round, event, refusal);
}

static void mark_absent(Round *round, int seat) {
  round->seats[seat].present = false;
  if (has_pause_budget(round))
    change_holders(round, HOLDER_AWAY, 0);
}

static bool on_leave(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  if (!round->seats[event->seat].present)
    return false;
  mark_absent(round, event->seat);
  restart_abandonment(round, round->now_ns);
  return true;
}

static bool on_return(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  if (round->seats[event->seat].present)
    return false;
  round->seats[event->seat].present = true;
  round->abandon_ns = NEVER_NS;
  bool all_back = true;
  for (int i = 0; i < round->seat_count; i++)
    all_back &= round->seats[i].present || round->seats[i].outcome != OUTCOME_NONE;
  if (all_back) {
    round->hold_ends_ns = NEVER_NS;
    change_holders(round, 0, HOLDER_AWAY | HOLDER_OUTAGE);
  }
  return true;
}

static bool on_gap(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  if (event->kind == EVENT_OUTAGE) {
    round->abandon_ns = min_i64(round->abandon_ns + event->value, NEVER_NS);
    round->hold_ends_ns = min_i64(round->hold_ends_ns + event->value, NEVER_NS);
  }
  round->changes |= CHANGED_PACE;
  return true;
}

static bool on_recovery(Round *round, const Event *event, Failure *refusal) {
  (void)event, (void)refusal;
  change_holders(round, HOLDER_OUTAGE, 0);
  for (int seat = 0; seat < round->seat_count; seat++)
    mark_absent(round, seat);
  round->hold_ends_ns = round->now_ns + RECOVERY_HOLD_NS;
  restart_abandonment(round, round->hold_ends_ns);
  return true;
}

static bool on_add_time(Round *round, const Event *event, Failure *refusal) {
  if (round->overtime)
    return refuse(refusal, ERROR_ROUND_OVER, "The round's deadline has passed.");
  round->duration_ns = min_i64(round->duration_ns + event->value, NEVER_NS);
  round->changes |= CHANGED_PACE | CHANGED_VIEW;
  return true;
}

static bool on_closes(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  round->closes_ns = max_i64(event->value, round->now_ns);
  round->changes |= CHANGED_PACE;
  return true;
}

// A later measurement can only lower the credit, so nobody gains by slowing down near the end.
static bool on_lag(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  int64_t *credit_ns = &round->seats[event->seat].lag_credit_ns;
  int64_t measured_ns = min_i64(event->value, round->rules->lag_allowance_ns);
  if (measured_ns == 0 || (*credit_ns && measured_ns >= *credit_ns) || round->overtime)
    return false;
  *credit_ns = measured_ns;
  return true;
}

static bool on_end(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  round_end_all(round, event->value == OUTCOME_VOID ? OUTCOME_VOID : OUTCOME_ABANDONED);
  return true;
}

static bool on_no_pauses(Round *round, const Event *event, Failure *refusal) {
  (void)event, (void)refusal;
  round->no_pauses = true;
  return true;
}

static void call_view(Round *round, int viewer, View *view) {
  if (!round->fault)
    round->rules->program.hooks.view(round, viewer, view);
  if (view->fault)
    round_fail(round, view->fault);
  if (round->fault)
    view_reset(view, view->plain);
}

static bool on_view(Round *round, const Event *event, Failure *refusal) {
  (void)refusal;
  Readings readings = round_readings(round);
  View unseen = {.plain = event->value ? &readings : NULL};
  call_view(round, event->seat, event->view ? event->view : &unseen);
  view_free(&unseen);
  return round->rules->program.journal_views;
}

static Handler *const handlers[EVENT_KIND_END] = {
    [EVENT_TICK] = on_tick,
    [EVENT_INPUT] = on_input,
    [EVENT_PAUSE] = on_pause,
    [EVENT_RESUME] = on_resume,
    [EVENT_SCALE] = on_scale,
    [EVENT_LEAVE] = on_leave,
    [EVENT_RETURN] = on_return,
    [EVENT_STALL] = on_gap,
    [EVENT_OUTAGE] = on_gap,
    [EVENT_RECOVERY] = on_recovery,
    [EVENT_HOST_PAUSE] = on_host_pause,
    [EVENT_HOST_RESUME] = on_host_resume,
    [EVENT_HOST_SCALE] = on_host_scale,
    [EVENT_ADD_TIME] = on_add_time,
    [EVENT_CLOSES] = on_closes,
    [EVENT_LAG] = on_lag,
    [EVENT_END] = on_end,
    [EVENT_VIEW] = on_view,
    [EVENT_NO_PAUSES] = on_no_pauses,
};

static void cross_gap(Round *round, const Event *gap) {
  round_advance(round, gap->at_ns - gap->value);
  if (gap->kind != EVENT_STALL)
    round->outage_ends_ns = gap->at_ns;
  clock_set_gap(&round->clock, round->now_ns, gap->kind == EVENT_STALL, gap->kind != EVENT_STALL);
  round_advance(round, gap->at_ns);
  clock_set_gap(&round->clock, round->now_ns, false, false);
}

bool round_apply(Round *round, const Event *given, Buffer *journal, Failure *refusal) {
  refusal->code = ERROR_NONE;
  if (given->seat >= round->seat_count || given->seat < (given->kind == EVENT_VIEW ? SPECTATOR : 0))
    return refuse(refusal, ERROR_BAD_FIELD, "The round has no such seat.");
  if (round->ended)
    return refuse(refusal, ERROR_ROUND_OVER, "The round is over.");

  // Replay sees no ticks, so the journal must say how far the round had already come.
  Event event = *given;
  event.at_ns = max_i64(event.at_ns, round->event_ns);
  bool needed = event_is_gap(event.kind);
  if (needed)
    event.value = min_i64(event.value, event.at_ns - round->event_ns);
  round->event_ns = event.at_ns;

  int64_t frames = round->frames;
  if (needed)
    cross_gap(round, &event);
  else
    round_advance(round, event.at_ns);
  if (round->ended) {
    refuse(refusal, ERROR_ROUND_OVER, "The round is over.");
  } else {
    needed = handlers[event.kind](round, &event, refusal);
    round_advance(round, event.at_ns);
  }

  if (journal && needed)
    journal_add(journal, &event);
  else if (journal && (round->ended || round->frames != frames))
    journal_add(journal, &(Event){EVENT_TICK, event.at_ns});
  // The fault may lie in a view that replay does not ask for.
  if (journal && round->fault)
    journal_add(journal, &(Event){EVENT_END, event.at_ns, .value = OUTCOME_VOID});
  return refusal->code == ERROR_NONE;
}

void round_view(Round *round, int viewer, View *view, Buffer *journal) {
  Failure refusal;
  if (round->ended)
    call_view(round, viewer, view);
  else
    round_apply(round, &(Event){EVENT_VIEW, 0, viewer, view->plain != NULL, .view = view}, journal,
                &refusal);
}
