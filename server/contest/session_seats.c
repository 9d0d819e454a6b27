#include <stdlib.h>

#include "contest/cluster.h"
#include "contest/session.h"
#include "proto/memory.h"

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
  if (message->type != MESSAGE_INPUT) {
    if (!obey(session, errand->seat, message, &refusal))
      deliver_error(hall, errand->client, &refusal, 0);
    session_update(session, true);
  } else if (session_take_input(session, errand->seat, message)) {
    session_update(session, true);
    histogram_add(&hall->figures.input_to_state_seconds,
                  hall->contest->clock->monotonic_ns() - hall->woke_ns);
  }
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
