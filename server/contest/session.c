#include "contest/session.h"

#include <stdlib.h>

#include "contest/audience.h"
#include "contest/heat.h"
#include "proto/memory.h"

// After a stall, every session has a new clock to send. All at once, that would be another stall.
#define SPREAD_PER_SESSION_NS INT64_C(40000)

// Likewise, a whole node's rounds are not replayed ahead of those that are running.
#define REPLAY_SPACING_NS INT64_C(200000)

static void wake(Session *session);

// Most of a visit is waiting for memory, so each one asks for what the next will need.
static void visit(Alarm *alarm) {
  Session *session = CONTAINER_OF(alarm, Session, alarm);
  const Alarm *next = alarms_peek(&session->hall->alarms);
  memory_prefetch(next, sizeof *session + sizeof(Seat));
  wake(session);
  memory_prefetch(session->seats[0].client, 1);
  session_apply(session, (Event){EVENT_TICK});
  if (next && next == alarms_peek(&session->hall->alarms) && next->ring == visit)
    round_prefetch(CONTAINER_OF(next, Session, alarm)->round);
  session_update(session, false);
}

Session *session_new(Hall *hall, Id id, int seat_count) {
  Session *session = memory_zeroed(sizeof *session + (size_t)seat_count * sizeof(Seat));
  *session = (Session){{.ring = visit}, hall, id, PHASE_STARTING, .seat_count = seat_count};
  for (int seat = 0; seat < seat_count; seat++)
    session->seats[seat].notice_ns = NEVER_NS;
  id_map_put(&hall->sessions, id, session);
  figure_add(&hall->figures.sessions, 1);
  hall->contest->state->sessions++;
  return session;
}

static void session_free(Session *session) {
  Hall *hall = session->hall;
  session_set_phase(session, PHASE_FINISHED);
  id_map_remove(&hall->sessions, session->id);
  figure_add(&hall->figures.sessions, -1);
  hall->contest->state->sessions--;
  alarm_clear(&session->alarm);
  audience_free(session->audience);
  session_drop_inputs(session);
  for (int seat = 0; seat < session->seat_count; seat++) {
    client_release(session->seats[seat].client);
    buffer_free(&session->seats[seat].shown);
  }
  round_free(session->round);
  round_row_free(&session->row);
  rules_release(session->rules);
  buffer_free(&session->dormant_journal);
  free(session);
}

bool session_is_running(const Session *session) {
  return session->phase == PHASE_COUNTDOWN || session->phase == PHASE_PLAYING;
}

void session_set_phase(Session *session, Phase phase) {
  bool was_running = session_is_running(session);
  session->phase = phase;
  figure_add(&session->hall->figures.running_rounds, session_is_running(session) - was_running);
  if (session_is_running(session))
    journal_writer_wake(session->hall->journal_writer);
}

Session *session_restore(Hall *hall, StoredRound *stored) {
  Session *session = session_new(hall, stored->row.session, stored->row.seat_count);
  session->row = stored->row;
  session->rules = stored->rules;
  session->dormant_journal = stored->journal;
  session->round = stored->round;
  session->phase = stored->replayable ? PHASE_DORMANT : PHASE_FINISHED;
  for (int i = 0; i < session->seat_count; i++)
    session->seats[i].seq = session->seats[i].stored = session->row.attempts[i].first_seq;
  *stored = (StoredRound){0};
  hall->restored_ns = max_i64(hall->restored_ns + REPLAY_SPACING_NS, hall->now_ns);
  session_update_by(session, hall->restored_ns);
  return session;
}

static void wake(Session *session) {
  memory_prefetch(session, sizeof *session + sizeof(Seat));
  round_prefetch(session->round);
  if (session->phase != PHASE_DORMANT)
    return;
  StoredRound stored = {session->row, session->rules, session->dormant_journal, true,
                        session->round};
  stored_round_replay(&stored);
  session->round = stored.round;
  session->journal_length = stored.journal.length;
  buffer_free(&session->dormant_journal);
  for (int i = 0; i < session->seat_count; i++) {
    Seat *seat = &session->seats[i];
    seat->seq = seat->stored = max_i64(seat->seq, round_seq(session->round, i));
  }
  session_set_phase(session, row_is_finished(&session->row) ? PHASE_FINISHED : PHASE_PLAYING);
  figure_add(&session->hall->figures.rounds_recovered_total, session_is_running(session));
  heat_report(session);
}

Session *session_find(Hall *hall, Id id) {
  Session *session = id_map_get(&hall->sessions, id);
  if (session)
    wake(session);
  return session;
}

static void hand_over_records(Session *session) {
  Buffer *records = &session->hall->record;
  if (!records->length)
    return;
  journal_writer_add(session->hall->journal_writer, session->row.number, session->journal_length,
                     records);
  session->journal_length += records->length;
  records->length = 0;
}

bool session_apply_alone(Session *session, Event event, int64_t now_ns, Failure *refusal) {
  if (!session_is_running(session))
    return FAIL(refusal, ERROR_ROUND_OVER, "The round is over.");
  Buffer *records = &session->hall->record;
  event.at_ns = now_ns - session->row.origin_ns;
  bool applied = round_apply(session->round, &event, records, refusal);
  if (session->journal_length > LIMIT_JOURNAL_BYTES ||
      !session_pay_for_journal(session, event.seat, session->journal_length + records->length))
    round_apply(session->round, &(Event){EVENT_END, .value = OUTCOME_ABANDONED}, records,
                &(Failure){0});
  hand_over_records(session);
  return applied;
}

// Only time may overtake an input that has been read. A gap's time is not the input's to have.
bool session_apply_at(Session *session, Event event, int64_t now_ns, Failure *refusal) {
  session_release_inputs(session, now_ns - (event_is_gap(event.kind) ? event.value : 0),
                         event.kind != EVENT_TICK);
  return session_apply_alone(session, event, now_ns, refusal);
}

bool session_apply(Session *session, Event event) {
  Failure refusal;
  return session_apply_at(session, event, session->hall->now_ns, &refusal);
}

void session_view(Session *session, int viewer, bool plain) {
  Hall *hall = session->hall;
  Readings readings;
  if (plain)
    readings = round_status(session->round).readings;
  view_reset(&hall->view, plain ? &readings : NULL);
  round_view(session->round, viewer, &hall->view, &hall->record);
  hall->view.plain = NULL;
  hand_over_records(session);
}

static int64_t next_visit_ns(const Session *session) {
  int64_t at_ns = min_i64(session->heartbeat_ns, session_next_input_ns(session));
  bool beats = false;
  for (int i = 0; i < session->seat_count; i++) {
    const Seat *seat = &session->seats[i];
    if (!seat->client)
      continue;
    at_ns = min_i64(at_ns, seat->notice_ns);
    if (seat->plain)
      beats |= session->phase == PHASE_PLAYING;
    else if (seat->view_changed && session->phase == PHASE_PLAYING)
      at_ns = min_i64(at_ns, session->quiet_until_ns);
  }
  if (session->phase == PHASE_PLAYING && round_wants_frames(session->round)) {
    int64_t frame =
        (session->hall->now_ns - session->row.origin_ns) / (SECOND_NS / STEPS_PER_SECOND);
    at_ns = min_i64(at_ns, session->row.origin_ns + (frame + 1) * (SECOND_NS / STEPS_PER_SECOND));
  }
  if (beats)
    return min_i64(at_ns, session->beat_ns);
  if (session->phase == PHASE_PLAYING && round_wants_steps(session->round))
    return min_i64(at_ns, max_i64(session->beat_ns,
                                  session->row.origin_ns + round_quiet_until_ns(session->round)));
  return at_ns;
}

static void schedule(Session *session) {
  int64_t due_ns = session->phase == PHASE_COUNTDOWN ? 0
                   : session->phase == PHASE_PLAYING ? round_next_due_ns(session->round)
                                                     : NEVER_NS;
  due_ns += session->row.origin_ns;
  int64_t at_ns = min_i64(due_ns, next_visit_ns(session));
  if (!session->alarm.link || session->alarm.at_ns != at_ns)
    alarm_set(&session->hall->alarms, &session->alarm, at_ns, at_ns == due_ns);
}

static bool is_needed(const Session *session) {
  bool needed = session->phase != PHASE_FINISHED || audience_size(session->audience) > 0;
  for (int seat = 0; seat < session->seat_count; seat++)
    needed |= session->seats[seat].client != NULL;
  return session->jobs > 0 || (needed && !session->hall->stopped);
}

void session_update(Session *session, bool prompt) {
  Hall *hall = session->hall;
  if (!hall->stopped) {
    if (session->phase == PHASE_COUNTDOWN && hall->now_ns >= session->row.origin_ns)
      session->phase = PHASE_PLAYING;
    if (session->held && round_ended(session->round))
      session_release_inputs(session, hall->now_ns, true);
    session_send_changes(session, prompt);
    if (session_is_running(session) && round_ended(session->round))
      session_settle(session);
  }
  if (is_needed(session))
    schedule(session);
  else
    session_free(session);
}

void session_update_by(Session *session, int64_t at_ns) {
  alarm_set_by(&session->hall->alarms, &session->alarm, at_ns);
}

void session_note_stored(Hall *hall, const Promise *promise) {
  Session *session = id_map_get(&hall->sessions, promise->session);
  Seat *seat = session ? &session->seats[promise->seat] : NULL;
  if (!seat || promise->seq <= seat->stored)
    return;
  seat->stored = promise->seq;
  seat->notice_ns = min_i64(seat->notice_ns, promise->notice_ns);
  session_update_by(session, seat->notice_ns);
}

typedef struct {
  Event event;
  int64_t update_ns;
} Gap;

static void cross_gap(void *value, void *context) {
  Session *session = value;
  Gap *gap = context;
  if (!session_is_running(session) || session->hall->now_ns <= session->row.origin_ns)
    return;
  int64_t dropped_ns = round_status(session->round).readings.dropped_ns;
  session_apply(session, gap->event);
  figure_add(&session->hall->figures.dropped_seconds_total,
             round_status(session->round).readings.dropped_ns - dropped_ns);
  // An alarm that came due in the gap is put off too.
  gap->update_ns += SPREAD_PER_SESSION_NS;
  int64_t due_ns = round_ended(session->round)
                       ? session->hall->now_ns
                       : session->row.origin_ns + round_next_due_ns(session->round);
  alarm_set(&session->hall->alarms, &session->alarm, min_i64(gap->update_ns, due_ns),
            due_ns < gap->update_ns);
}

void sessions_cross_gap(Hall *hall, int64_t gap_ns) {
  Gap gap = {gap_event(gap_ns), hall->now_ns};
  id_map_each(&hall->sessions, cross_gap, &gap);
}

bool session_evict(Hall *hall, Id id) {
  Session *session = id_map_get(&hall->sessions, id);
  if (!session || session->jobs > 0)
    return !session;
  for (int seat = 0; seat < session->seat_count; seat++) {
    if (session->seats[seat].client)
      client_replace(hall, session->seats[seat].client);
  }
  session_free(session);
  return true;
}

static void stop(void *value, void *context) {
  (void)context;
  Session *session = value;
  if (session->jobs == 0) {
    session_free(session);
    return;
  }
  session_set_phase(session, PHASE_FINISHED);
  audience_free(session->audience);
  session->audience = NULL;
}

void sessions_stop(Hall *hall) {
  id_map_each(&hall->sessions, stop, NULL);
}
