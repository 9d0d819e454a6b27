#include <stdlib.h>

#include "contest/cluster.h"
#include "contest/session.h"
#include "proto/memory.h"

// `stored` rides on the next state, and is sent alone only this long after its input. While inputs
// come in a stream, it waits just long enough for the answer to the next of four a second.
#define NOTICE_AFTER_NS (200 * MILLISECOND_NS)
#define NOTICE_IN_STREAM_NS (275 * MILLISECOND_NS)

enum { REVIVED_JOURNAL_BYTES = 256 * 1024 };

static Session *session_of(Hall *hall, const Errand *errand) {
  Session *session = session_find(hall, errand->target);
  return session && session->seats[errand->seat].client == errand->client ? session : NULL;
}

static void on_left(Hall *hall, const Errand *errand) {
  Session *session = session_of(hall, errand);
  if (!session)
    return;
  Seat *seat = &session->seats[errand->seat];
  client_release(seat->client);
  seat->client = NULL;
  buffer_free(&seat->shown);
  session_apply(session, (Event){EVENT_LEAVE, .seat = errand->seat});
  session_update(session, true);
}

static void on_caught_up(Hall *hall, const Errand *errand) {
  Session *session = session_of(hall, errand);
  if (!session)
    return;
  session->seats[errand->seat].needs_whole = true;
  session->heartbeat_ns = hall->now_ns;
  session_apply(session, (Event){EVENT_TICK});
  session_update(session, true);
}

static void on_measured(Hall *hall, const Errand *errand) {
  Session *session = session_of(hall, errand);
  if (!session)
    return;
  int64_t *least_ns = &session->seats[errand->seat].round_trip_ns;
  *least_ns = *least_ns ? min_i64(*least_ns, errand->value) : errand->value;
  session_apply(session, (Event){EVENT_LAG, .seat = errand->seat, .value = *least_ns});
  session_update(session, false);
}

static bool is_in_time(const Session *session, const Message *input, Failure *refusal) {
  if (session->row.ordinal && input->round != session->row.ordinal)
    return FAIL(refusal, ERROR_STALE_ROUND, "The input is for round %lld, but this is round %lld.",
                (long long)input->round, (long long)session->row.ordinal);
  if (!session->row.ordinal ||
      (session_is_running(session) && session->hall->now_ns < session->row.origin_ns))
    return FAIL(refusal, ERROR_NOT_STARTED, "The round has not started yet.");
  return true;
}

static bool take_input(Session *session, int index, const Message *input, Failure *refusal) {
  Hall *hall = session->hall;
  Seat *seat = &session->seats[index];
  figure_add(&hall->figures.inputs_total, 1);
  if (input->seq <= seat->seq)
    return true;
  seat->seq = input->seq;
  Event event = {EVENT_INPUT, .seat = index, .value = input->seq};
  bool taken = is_in_time(session, input, refusal);
  if (taken) {
    event.data = input->data.tree;
    taken = session_apply_at(session, event, hall->now_ns, refusal);
  } else {
    session_apply(session, event);
  }
  if (session_is_running(session) && round_seq(session->round, index) == input->seq) {
    bool in_stream = hall->now_ns - seat->input_ns < NOTICE_IN_STREAM_NS;
    journal_writer_promise(
        hall->journal_writer,
        (Promise){session->id, index, input->seq,
                  hall->now_ns + (in_stream ? NOTICE_IN_STREAM_NS : NOTICE_AFTER_NS)});
  }
  seat->input_ns = hall->now_ns;
  figure_add(&hall->figures.inputs_refused_total, !taken);
  return taken;
}

static bool answer_ping(Session *session, int seat, const Message *ping, Failure *refusal) {
  if (!session->round)
    return FAIL(refusal, ERROR_NOT_JOINED, "There is no round, so there is no clock.");
  session_apply(session, (Event){EVENT_TICK});
  Message clock = session_clock(session);
  clock.id = ping->id;
  deliver_message(session->hall, session->seats[seat].client, DELIVER_ANSWER, &clock);
  return true;
}

static bool obey(Session *session, int seat, const Message *message, Failure *refusal) {
  int64_t now_ns = session->hall->now_ns;
  switch (message->type) {
  case MESSAGE_INPUT:
    return take_input(session, seat, message, refusal);
  case MESSAGE_PAUSE:
    return session_apply_at(session, (Event){EVENT_PAUSE}, now_ns, refusal);
  case MESSAGE_RESUME:
    return session_apply_at(session, (Event){EVENT_RESUME}, now_ns, refusal);
  case MESSAGE_SCALE:
    return session_apply_at(session,
                            (Event){EVENT_SCALE, .value = scale_to_millionths(message->value)},
                            now_ns, refusal);
  case MESSAGE_RESTART:
    return session_restart(session, refusal);
  default:
    return answer_ping(session, seat, message, refusal);
  }
}

static void on_message(Hall *hall, const Errand *errand, const Message *message) {
  Session *session = session_of(hall, errand);
  if (!session)
    return;
  Failure refusal;
  if (!obey(session, errand->seat, message, &refusal))
    deliver_error(hall, errand->client, &refusal, message->seq);
  session_update(session, true);
  if (message->type == MESSAGE_INPUT)
    histogram_add(&hall->figures.input_to_state_seconds,
                  hall->contest->clock->monotonic_ns() - hall->woke_ns);
}

static const Role player_role = {on_left, on_caught_up, on_message, on_measured};

void session_seat(Session *session, int index, Client *client, bool plain) {
  Seat *seat = &session->seats[index];
  if (seat->client)
    client_replace(session->hall, seat->client);
  client_release(seat->client);
  seat->client = client_retain(client);
  seat->plain = plain;
  seat->payer = shares_payer(session->hall->contest->shares, client_address(client));
  client_place(session->hall, client, &player_role, session->id, index);
}

static void take_seat(Session *session, const Errand *claim) {
  session_seat(session, claim->seat, claim->client, claim->plain);
  session_apply(session, (Event){EVENT_RETURN, .seat = claim->seat});
  if (session->rules && session->rules->lag_allowance_ns > 0)
    client_measure(session->hall, claim->client);
  if (session->phase != PHASE_STARTING)
    session_greet(session, claim->seat);
  session_update(session, true);
}

// A finished session leaves memory with its last client, and comes back from the store.
typedef struct {
  StoreJob job;
  Hall *hall;
  Errand claim;
  StoredRound stored;
} Revival;

static bool load_session(StoreJob *job, Sql *sql) {
  Revival *revival = (Revival *)job;
  stored_round_free(&revival->stored);
  const RoundRow *row = &revival->stored.row;
  if (!rounds_load_latest(sql, revival->claim.target, &revival->stored.row))
    return false;
  if (!row->number || !row_is_finished(row))
    return true;
  if (!stored_round_load(revival->hall->contest, sql, &revival->stored))
    return false;
  // Anyone with a token can ask, so a long round comes back as its result alone, without a view.
  revival->stored.replayable &= revival->stored.journal.length <= REVIVED_JOURNAL_BYTES;
  if (!revival->stored.replayable)
    buffer_free(&revival->stored.journal);
  stored_round_replay(&revival->stored);
  return true;
}

static bool revive(Revival *revival, Failure *failure) {
  const RoundRow *row = &revival->stored.row;
  if (revival->job.failure.code) {
    explain_storage(&revival->job.failure, failure);
    return false;
  }
  if (row->number && !row_is_finished(row)) {
    *failure = being_recovered;
    return false;
  }
  if (!revival->stored.rules || revival->claim.seat >= row->seat_count)
    return FAIL(failure, ERROR_BAD_TOKEN, "This token's round is no longer kept.");
  session_restore(revival->hall, &revival->stored);
  return true;
}

static void finish_revival(StoreJob *job) {
  Revival *revival = (Revival *)job;
  Hall *hall = revival->hall;
  id_map_remove(&hall->revivals, revival->claim.target);
  Failure failure = {0};
  if (!hall->stopped && (session_find(hall, revival->claim.target) || revive(revival, &failure)))
    take_seat(session_find(hall, revival->claim.target), &revival->claim);
  else
    client_turn_away(hall, revival->claim.client, &failure);
  client_release(revival->claim.client);
  stored_round_free(&revival->stored);
  free(revival);
}

static void start_revival(Hall *hall, const Errand *claim) {
  if (id_map_get(&hall->revivals, claim->target)) {
    client_turn_away(hall, claim->client, &being_recovered);
    return;
  }
  Revival *revival = memory_zeroed(sizeof *revival);
  *revival =
      (Revival){{.mode = STORE_READ, .run = load_session, .done = finish_revival}, hall, *claim};
  client_retain(claim->client);
  id_map_put(&hall->revivals, claim->target, revival);
  contest_submit(hall, &revival->job);
}

static void on_claim(Hall *hall, const Errand *claim) {
  Session *session = session_find(hall, claim->target);
  if (session)
    take_seat(session, claim);
  else
    cluster_route(hall, claim, nodes_find_by_session, start_revival);
}

void session_claim_seat(Hall *from, Client *client, Id session, int seat, bool plain) {
  errand_send(from, hall_of(from->contest, session),
              &(Errand){on_claim, client, session, seat, .plain = plain});
}
