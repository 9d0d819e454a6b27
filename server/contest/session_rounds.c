#include <stdlib.h>

#include "base/log.h"
#include "contest/audience.h"
#include "contest/heat.h"
#include "contest/reports.h"
#include "contest/session.h"
#include "core/view_diff.h"
#include "proto/memory.h"
#include "store/allowance.h"

// Recovery places a round by its stored start, so a start later than this is stored again.
#define ORIGIN_SLACK_NS (25 * MILLISECOND_NS)

// More than most rounds ever have, so that these are charged only as they end.
enum { UNPAID_JOURNAL_BYTES = 16 * 1024 };

typedef struct {
  StoreJob job;
  Session *session;
  Plan plan;
  int64_t read_ns; // of the join, or 0 for a restart
} RoundJob;

static RoundJob *new_job(Session *session, StoreMode mode, bool (*run)(StoreJob *, Sql *),
                         void (*done)(StoreJob *)) {
  RoundJob *job = memory_zeroed(sizeof *job);
  job->job = (StoreJob){.mode = mode, .run = run, .done = done};
  job->session = session;
  session->jobs++;
  return job;
}

static void end_job(StoreJob *base) {
  RoundJob *job = (RoundJob *)base;
  job->session->jobs--;
  session_update(job->session, true);
  plan_free(&job->plan);
  free(job);
}

static void charge(const Session *session, int seat, size_t bytes) {
  if (session->row.guests)
    shares_charge(session->hall->contest->shares, session->seats[seat].payer, bytes);
}

static bool may_store(const Session *session, int seat, Failure *refusal) {
  return !session->row.guests ||
         shares_allow(session->hall->contest->shares, session->seats[seat].payer, refusal);
}

bool session_pay_for_journal(Session *session, int seat, size_t length) {
  if (length < session->paid_length + UNPAID_JOURNAL_BYTES)
    return true;
  charge(session, seat, length - session->paid_length);
  session->paid_length = length;
  return may_store(session, seat, &(Failure){0});
}

static bool store_origin(StoreJob *job, Sql *sql) {
  return rounds_adopt(sql, &((RoundJob *)job)->plan.row);
}

static void apply_opening_events(Session *session, const Plan *plan, int64_t starts_ms) {
  int64_t origin_ns = session->row.origin_ns, extra_ns = 0;
  Failure refusal;
  for (int seat = 0; seat < session->seat_count; seat++)
    extra_ns = max_i64(extra_ns, session->row.attempts[seat].extra_ns);
  int64_t closes_in_ns = ns_from_seconds((double)(plan->closes_ms - starts_ms) / 1000);
  const struct {
    bool wanted;
    Event event;
  } openings[] = {
      {session->row.heat != 0, {EVENT_NO_PAUSES}},
      {extra_ns > 0, {EVENT_ADD_TIME, .value = extra_ns}},
      {plan->closes_ms != 0, {EVENT_CLOSES, .value = closes_in_ns}},
      {plan->verdict.held, {EVENT_HOST_PAUSE}},
  };
  for (size_t i = 0; i < COUNT_OF(openings); i++) {
    if (openings[i].wanted)
      session_apply_at(session, openings[i].event, origin_ns, &refusal);
  }
}

static void open_seat(Session *session, int index) {
  Seat *seat = &session->seats[index];
  seat->stored = max_i64(seat->stored, session->row.attempts[index].first_seq);
  charge(session, index, ATTEMPT_BYTES);
  if (!seat->client) {
    session_apply(session, (Event){EVENT_LEAVE, .seat = index});
    return;
  }
  if (seat->round_trip_ns)
    session_apply(session, (Event){EVENT_LAG, .seat = index, .value = seat->round_trip_ns});
  else if (session->rules->lag_allowance_ns > 0)
    client_measure(session->hall, seat->client);
}

void session_begin(Session *session, Plan *plan, int64_t origin_ns) {
  Hall *hall = session->hall;
  round_free(session->round);
  round_row_free(&session->row);
  rules_release(session->rules);
  session->row = plan->row;
  session->rules = plan->rules;
  int64_t slip_ns = origin_ns - session->row.origin_ns;
  session->row.origin_ns = origin_ns;
  session->journal_length = session->paid_length = 0;
  session->round = round_new(session->rules, session->row.seed, session->seat_count);
  session_set_phase(session, origin_ns > hall->now_ns ? PHASE_COUNTDOWN : PHASE_PLAYING);
  figure_add(&hall->figures.rounds_started_total, 1);
  apply_opening_events(session, plan, session->row.started_ms + slip_ns / MILLISECOND_NS);
  *plan = (Plan){0};
  if (slip_ns > ORIGIN_SLACK_NS) {
    RoundJob *job = new_job(session, STORE_JOURNAL, store_origin, end_job);
    job->plan.row = (RoundRow){.number = session->row.number, .origin_ns = origin_ns};
    contest_submit(hall, &job->job);
  }

  for (int seat = 0; seat < session->seat_count; seat++)
    open_seat(session, seat);
  // The greeting tells all of this.
  round_take_changes(session->round);
  session->heartbeat_ns = hall->now_ns + HEARTBEAT_NS - session->id % SECOND_NS;
  for (int seat = 0; seat < session->seat_count; seat++) {
    if (session->seats[seat].client)
      session_greet(session, seat);
  }
  if (session->audience)
    audience_note_round(session->audience);
}

static bool store_plan(StoreJob *job, Sql *sql) {
  return plan_store(&((RoundJob *)job)->plan, sql);
}

static bool check_verdict(const RoundJob *job, Failure *failure) {
  if (job->job.failure.code)
    explain_storage(&job->job.failure, failure);
  else if (job->plan.verdict.kind != START_OK)
    explain_verdict(&job->plan.verdict, job->plan.attempts_allowed, failure);
  else
    return true;
  return false;
}

static void tell_player(Session *session, const Failure *failure) {
  if (session->seats[0].client)
    deliver_error(session->hall, session->seats[0].client, failure, 0);
}

static void refuse_start(RoundJob *job, const Failure *failure) {
  Session *session = job->session;
  Seat *seat = &session->seats[0];
  const StartVerdict *verdict = &job->plan.verdict;
  session->phase = PHASE_FINISHED;
  if (session->row.number || !seat->client) {
    tell_player(session, failure);
    return;
  }
  if (failure->code == ERROR_ALREADY_SEATED)
    session_claim_seat(session->hall, seat->client, verdict->running_session, verdict->running_seat,
                       seat->plain);
  else
    client_turn_away(session->hall, seat->client, failure);
  client_release(seat->client);
  seat->client = NULL;
}

static void begin_stored_plan(StoreJob *base) {
  RoundJob *job = (RoundJob *)base;
  Hall *hall = job->session->hall;
  Failure failure;
  if (!check_verdict(job, &failure)) {
    refuse_start(job, &failure);
    plan_withdraw(&job->plan, hall);
  } else if (!hall->stopped) {
    session_begin(job->session, &job->plan, hall->now_ns);
    if (job->read_ns)
      histogram_add(&hall->figures.join_seconds, hall->now_ns - job->read_ns);
  }
  end_job(base);
}

static void start(Session *session, Plan *plan, int64_t read_ns) {
  RoundJob *job = new_job(session, STORE_WRITE, store_plan, begin_stored_plan);
  session->phase = PHASE_STARTING;
  job->plan = *plan;
  job->plan.row.session = session->id;
  job->read_ns = read_ns;
  contest_submit(session->hall, &job->job);
}

void session_start_alone(Hall *hall, Plan *plan, Client *client, bool plain, int64_t read_ns) {
  Session *session = session_new(hall, hall_new_id(hall), 1);
  session_seat(session, 0, client, plain);
  start(session, plan, read_ns);
}

// A restart shows no code or ticket, and a ticket may have expired. The store checks on the code.
static bool entry_still_holds(const Session *session, const Challenge *challenge) {
  const int64_t restart_within_ms = 10 * 60 * 1000;
  const RoundRow *row = &session->row;
  if (challenge->entry == ENTRY_OPEN)
    return true;
  int64_t now_ms = session->hall->contest->clock->calendar_ms();
  return !row->guests &&
         strcmp(schedule_window(&challenge->schedule, now_ms).id, row->window) == 0 &&
         (session_is_running(session) || now_ms - row->finished_ms <= restart_within_ms);
}

static bool plan_next_round(Session *session, Plan *plan, Failure *refusal) {
  Hall *hall = session->hall;
  const AttemptRow *last = &session->row.attempts[0];
  Config *config = contest_config(hall->contest);
  const Challenge *challenge = config_find(config, session->row.challenge);
  bool planned = false;
  if (!challenge)
    failure_set(refusal, ERROR_UNKNOWN_CHALLENGE, "This challenge has been removed.");
  else if (session->row.heat || session->seat_count > 1 || challenge_has_lobbies(challenge))
    failure_set(refusal, ERROR_RESTART_REFUSED, "This is played together: join a new lobby.");
  else if (!entry_still_holds(session, challenge))
    failure_set(refusal, ERROR_RESTART_REFUSED, "Join again with your code or ticket.");
  else
    planned = may_store(session, 0, refusal) &&
              (session_is_running(session) || session->restarting ||
               hall_has_room(hall, config, refusal)) &&
              plan_draw_up(plan, hall, challenge, 0, refusal);
  if (planned) {
    plan->on_earlier_code = challenge->entry == ENTRY_CODE;
    plan_add_seat(plan, hall, last->player, last->name, last->extra_ns);
    plan->row.ordinal = session->row.ordinal + 1;
    plan->row.attempts[0].first_seq = session->seats[0].seq;
  }
  config_release(config);
  return planned;
}

static void start_next_round(Session *session) {
  Plan plan;
  Failure refusal;
  if (plan_next_round(session, &plan, &refusal))
    start(session, &plan, 0);
  else
    tell_player(session, &refusal);
  session->restarting = false;
}

static void give_up_round(Session *session) {
  session->restarting = true;
  session_apply(session, (Event){EVENT_END, .value = OUTCOME_ABANDONED});
  if (session->phase == PHASE_FINISHED)
    start_next_round(session);
}

static bool count_attempts(StoreJob *job, Sql *sql) {
  Plan *plan = &((RoundJob *)job)->plan;
  int64_t used;
  if (!allowance_used(sql, plan->row.challenge, plan->row.window, plan->row.attempts[0].player,
                      &used))
    return false;
  plan->verdict.kind = used < plan->attempts_allowed ? START_OK : START_NO_ATTEMPTS_LEFT;
  return true;
}

static void restart_if_allowed(StoreJob *base) {
  RoundJob *job = (RoundJob *)base;
  Failure failure;
  job->session->counting = false;
  if (!check_verdict(job, &failure))
    tell_player(job->session, &failure);
  else if (!job->session->hall->stopped && job->session->phase != PHASE_STARTING &&
           job->session->row.ordinal + 1 == job->plan.row.ordinal)
    give_up_round(job->session);
  end_job(base);
}

// A running round is given up only when the next one can be expected to start.
bool session_restart(Session *session, Failure *refusal) {
  if (session->phase == PHASE_STARTING || session->restarting || session->counting)
    return true;
  Plan plan;
  if (session_is_running(session) && !store_healthy(session->hall->contest->store, refusal)) {
    explain_storage(refusal, refusal);
    return false;
  }
  if (!plan_next_round(session, &plan, refusal))
    return false;
  if (session_is_running(session) && plan.attempts_allowed > 0) {
    RoundJob *job = new_job(session, STORE_READ, count_attempts, restart_if_allowed);
    job->plan = plan;
    session->counting = true;
    contest_submit(session->hall, &job->job);
  } else {
    plan_free(&plan);
    give_up_round(session);
  }
  return true;
}

// Until the job is done, the hall reads none of the row's results.
static bool store_result(StoreJob *job, Sql *sql) {
  return rounds_finish(sql, &((RoundJob *)job)->session->row);
}

static void announce_result(StoreJob *job) {
  Session *session = ((RoundJob *)job)->session;
  if (!job->failure.code && !session->hall->stopped) {
    session->phase = PHASE_FINISHED;
    figure_add(&session->hall->figures.rounds_finished_total, 1);
    for (int seat = 0; seat < session->seat_count; seat++) {
      if (session->seats[seat].client)
        session_send_result(session, seat);
    }
    heat_report(session);
    if (session->audience)
      audience_note_results(session->audience);
    if (session->restarting)
      start_next_round(session);
  }
  end_job(job);
}

static char *details_of(Session *session, int seat) {
  View *view = &session->hall->view;
  view_reset(view, NULL);
  round_details(session->round, seat, view);
  if (!view->nodes.length)
    return NULL;
  Buffer json = {0};
  view_write_whole(&json, NULL, &view->nodes);
  return buffer_text(&json);
}

void session_settle(Session *session) {
  Hall *hall = session->hall;
  RoundRow *row = &session->row;
  session_set_phase(session, PHASE_SETTLING);
  for (int seat = 0; seat < row->seat_count; seat++) {
    row->attempts[seat].result = attempt_result(session->round, seat);
    char *details = row->attempts[seat].result.details = details_of(session, seat);
    charge(session, seat,
           (session->journal_length - session->paid_length) / (size_t)row->seat_count +
               (details ? strlen(details) : 0));
  }
  int64_t wall_ns = round_status(session->round).readings.ns[CLOCK_WALL];
  int64_t late_ns = max_i64(hall->now_ns - row->origin_ns - wall_ns, 0);
  row->finished_ms = hall->contest->clock->calendar_ms() - late_ns / MILLISECOND_NS;
  if (round_result(session->round, 0).outcome == OUTCOME_TIMEOUT)
    histogram_add(&hall->figures.deadline_lateness_seconds, late_ns);
  if (round_fault(session->round))
    LOG(LOG_LEVEL_ERROR, "game_failed", "challenge", row->challenge, "attempt",
        id_format(row->attempts[0].id).text, "cause", round_fault(session->round));
  journal_writer_flush(hall->journal_writer);
  contest_submit(hall, &new_job(session, STORE_RESULT, store_result, announce_result)->job);
}
