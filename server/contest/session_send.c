#include "contest/audience.h"
#include "contest/heat.h"
#include "contest/names.h"
#include "contest/receipt.h"
#include "contest/reports.h"
#include "contest/session.h"
#include "contest/token.h"
#include "core/view_diff.h"
#include "proto/memory.h"

// Changes that answer no input are sent no closer together than this: a little under a beat, so
// that a late visit does not cost the next one its turn.
#define QUIET_NS (40 * MILLISECOND_NS)

Message session_clock(const Session *session) {
  RoundStatus status = round_status(session->round);
  Message clock = clock_message(&status);
  if (session->phase == PHASE_COUNTDOWN)
    clock.starts_in_ns = max_i64(session->row.origin_ns - session->hall->now_ns, 0);
  return clock;
}

static void send_joined(Session *session, int index) {
  Hall *hall = session->hall;
  const RoundRow *row = &session->row;
  HexText seed_hash = receipt_seed_hash(row->seed);
  Token token =
      token_make(&hall->contest->secrets, (Claim){session->id, index, session->seats[index].plain});
  GameName game = game_name(session->rules);
  hall->patch.length = 0;
  write_seat_names(&hall->patch, row, NAMES_FOR_CLASS);
  Message joined = {
      .type = MESSAGE_JOINED,
      .session = session->id,
      .token = token.text,
      .round = row->ordinal,
      .seq = session->seats[index].seq,
      .attempt = row->attempts[index].id,
      .challenge = row->challenge,
      .game = game.text,
      .name = row->attempts[index].name,
      .ranked = row->ranked,
      .seed_hash = seed_hash.text,
      .seat = index,
      .seats = row->seat_count,
      .names = {.text = row->seat_count > 1 ? hall->patch.bytes : NULL, hall->patch.length},
      .heat = row->heat,
      .starts_in_ns = session->round ? session_clock(session).starts_in_ns : 0,
  };
  deliver_message(hall, session->seats[index].client, DELIVER_ALWAYS, &joined);
}

// Writes the seat's view into hall->patch. Returns whether it has anything to say.
static bool write_view(Session *session, int index) {
  Hall *hall = session->hall;
  Seat *seat = &session->seats[index];
  client_prefetch(hall, seat->client);
  memory_prefetch(seat->shown.bytes, min_i64(seat->shown.length, 1024));
  session_view(session, index, seat->plain);
  const Buffer *nodes = &hall->view.nodes;
  if (seat->needs_whole)
    view_write_whole(&hall->patch, NULL, nodes);
  else if (!view_write_patch(&hall->patch, NULL, &seat->shown, nodes))
    return false;
  buffer_copy(&seat->shown, nodes);
  return true;
}

static bool is_owed_state(const Session *session, const Seat *seat) {
  return seat->owed_answer || session->hall->now_ns >= seat->notice_ns;
}

static bool send_state(Session *session, int index, bool with_view) {
  Hall *hall = session->hall;
  Seat *seat = &session->seats[index];
  hall->patch.length = 0;
  bool whole = with_view && seat->needs_whole;
  bool changed = with_view && write_view(session, index);
  if (with_view)
    seat->view_changed = seat->needs_whole = seat->ahead_of_view = false;
  else
    buffer_add_text(&hall->patch, "{}");
  if (!changed && !is_owed_state(session, seat))
    return false;
  Message state = {.type = MESSAGE_STATE,
                   .view = {.text = hall->patch.bytes, hall->patch.length},
                   .full = whole,
                   .seq = seat->seq,
                   .stored = seat->stored,
                   .missed_by_ns = seat->missed_by_ns};
  deliver_message(hall, seat->client, whole ? DELIVER_WHOLE : DELIVER_PATCH, &state);
  seat->owed_answer = false;
  seat->missed_by_ns = 0;
  seat->notice_ns = NEVER_NS;
  return changed;
}

static bool shows_view(const Session *session) {
  return session->round && session->phase != PHASE_COUNTDOWN;
}

void session_send_result(Session *session, int seat) {
  Message result = result_message(&session->row, seat, session->rules->deadline);
  deliver_message(session->hall, session->seats[seat].client, DELIVER_ALWAYS, &result);
}

void session_greet(Session *session, int index) {
  Seat *seat = &session->seats[index];
  client_keep_warm(session->hall, seat->client, session, session->round);
  send_joined(session, index);
  seat->owed_answer = false;
  seat->needs_whole = true;
  if (session->round) {
    Message clock = session_clock(session);
    deliver_message(session->hall, seat->client, DELIVER_NEWS, &clock);
  }
  if (shows_view(session))
    send_state(session, index, true);
  if (session->phase == PHASE_FINISHED)
    session_send_result(session, index);
  heat_report(session);
}

static void send_clock(Session *session) {
  Hall *hall = session->hall;
  // A heat's sessions began at one instant, and should not all beat at one.
  session->heartbeat_ns = hall->now_ns + HEARTBEAT_NS - session->id % SECOND_NS;
  if (!session->round)
    return;
  Message clock = session_clock(session);
  const Buffer *text = hall_encode(hall, &clock);
  for (int seat = 0; seat < session->seat_count; seat++) {
    if (session->seats[seat].client)
      deliver(hall, session->seats[seat].client, DELIVER_NEWS, text);
  }
}

// Beats fall on a grid that the id shifts, which spreads sessions over the 50 ms.
static bool take_beat(Session *session) {
  int64_t now_ns = session->hall->now_ns;
  if (now_ns < session->beat_ns)
    return false;
  session->beat_ns = now_ns + BEAT_NS - (now_ns + session->id % BEAT_NS) % BEAT_NS;
  return true;
}

// Returns whether the view had changed.
static bool send_to_seat(Session *session, int index, bool prompt, bool beat) {
  Seat *seat = &session->seats[index];
  int64_t now_ns = session->hall->now_ns;
  bool view_due = seat->needs_whole;
  if (!seat->plain && is_owed_state(session, seat))
    view_due |= seat->view_changed || seat->ahead_of_view;
  else if (!seat->plain)
    view_due |= seat->view_changed && (prompt || now_ns >= session->quiet_until_ns);
  else if (beat || !session->round || !round_wants_steps(session->round))
    view_due |= beat || (seat->view_changed && prompt);
  else if (!view_due)
    return false; // the next beat carries everything
  bool changed = send_state(session, index, view_due && shows_view(session));
  if (changed && !prompt)
    session->quiet_until_ns = now_ns + QUIET_NS;
  return changed;
}

void session_send_changes(Session *session, bool prompt) {
  unsigned changes = session->round ? round_take_changes(session->round) : 0;
  bool beat = take_beat(session);
  bool clock_due = (changes & CHANGED_PACE) || session->hall->now_ns >= session->heartbeat_ns;
  if (clock_due)
    send_clock(session);
  bool sent = false;
  for (int index = 0; index < session->seat_count; index++) {
    Seat *seat = &session->seats[index];
    seat->view_changed |= changes & (seat->ahead_of_view ? CHANGED_BY_RULES : CHANGED_VIEW);
    if (seat->client)
      sent |= send_to_seat(session, index, prompt || (changes & CHANGED_PACE), beat);
  }
  // A heartbeat that is nearly due shares the state's write.
  if (sent && session->hall->now_ns >= session->heartbeat_ns - SECOND_NS) {
    send_clock(session);
    clock_due = true;
  }
  if (session->audience)
    audience_note_change(session->audience, changes & CHANGED_VIEW, clock_due);
  if ((changes & CHANGED_SCORE) && session_is_running(session))
    heat_report(session);
}
