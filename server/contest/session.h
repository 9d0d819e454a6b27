// A session: one game instance, its seats, and whoever is connected to them. It outlives
// connections, and lives in the hall that its id names.
//
//   session.c         its life in memory, and its alarm
//   session_rounds.c  starting, restarting and finishing rounds, through the store
//   session_seats.c   clients taking seats, and what they send
//   session_inputs.c  inputs, and holding one until the instant that its player predicted
//   session_send.c    what they are sent
#pragma once

#include "contest/attempt.h"
#include "contest/delivery.h"
#include "contest/journal_writer.h"
#include "contest/shares.h"
#include "contest/stored_round.h"
#include "core/round.h"

// A game with fixed steps is visited, and a plain view sent, this often.
#define BEAT_NS (50 * MILLISECOND_NS)

typedef enum {
  PHASE_STARTING,  // its next round is being stored
  PHASE_DORMANT,   // it was loaded, and its journal has yet to be replayed
  PHASE_COUNTDOWN, // its round starts at row.origin_ns
  PHASE_PLAYING,
  PHASE_SETTLING, // its result is being stored
  PHASE_FINISHED,
} Phase;

typedef struct {
  Client *client;
  bool plain, needs_whole, view_changed;
  Payer payer;        // the last client's
  bool owed_answer;   // to an input
  bool ahead_of_view; // by inputs that it predicted rightly, which need no answer of their own
  int64_t seq, stored;
  int64_t missed_by_ns; // of a wrong prediction, until that is answered
  int64_t notice_ns;    // when `seq` and `stored` must be sent, or NEVER_NS
  int64_t input_ns;     // of the last input
  int64_t round_trip_ns;
  Buffer shown; // the nodes of the last view sent
} Seat;

typedef struct HeldInput HeldInput;

typedef struct Session {
  Alarm alarm;
  Hall *hall;
  Id id;
  Phase phase;
  bool counting;   // a restart waits to hear whether an attempt is left
  bool restarting; // the next round follows the result
  int jobs;        // store jobs under way, which keep it in memory
  Round *round;    // NULL before the first, and if a finished round cannot be replayed
  size_t journal_length, paid_length;
  int64_t beat_ns, quiet_until_ns, heartbeat_ns;
  struct Audience *audience;
  HeldInput *held; // earliest first
  RoundRow row;
  Rules *rules;
  Buffer dormant_journal;
  int seat_count;
  Seat seats[];
} Session;

// session.c
Session *session_new(Hall *hall, Id id, int seat_count);
// Returns NULL unless it is in this hall's memory. It is never dormant.
Session *session_find(Hall *hall, Id id);
// Takes over `stored`. Its journal is replayed soon, or when it is first needed.
Session *session_restore(Hall *hall, StoredRound *stored);
// Drops the session from memory, if it is there. Returns false while a store job needs it.
bool session_evict(Hall *hall, Id id);
bool session_is_running(const Session *session);
void session_set_phase(Session *session, Phase phase);
// Applies the event at `now_ns` on the hall's clock and journals it. Sends no state.
bool session_apply_alone(Session *session, Event event, int64_t now_ns, Failure *refusal);
// The same, after the held inputs that come before it.
bool session_apply_at(Session *session, Event event, int64_t now_ns, Failure *refusal);
bool session_apply(Session *session, Event event);
// Writes what the viewer sees into hall->view.
void session_view(Session *session, int viewer, bool plain);
// Sends what has changed, stores the result if the round is over, and sets the alarm. Every change
// ends with this call or the next, and the session may be gone after it.
void session_update(Session *session, bool prompt);
// Leaves that to the alarm, when many sessions change at once.
void session_update_by(Session *session, int64_t at_ns);
void session_note_stored(Hall *hall, const Promise *promise);
void sessions_cross_gap(Hall *hall, int64_t gap_ns);
void sessions_stop(Hall *hall);

// session_rounds.c. These take over the plan.
void session_start_alone(Hall *hall, Plan *plan, Client *client, bool plain, int64_t read_ns);
// The plan is stored already, and the round starts at `origin_ns`.
void session_begin(Session *session, Plan *plan, int64_t origin_ns);
bool session_restart(Session *session, Failure *refusal);
// Charges a guest's seat for the journal so far. False if the round may store no more.
bool session_pay_for_journal(Session *session, int seat, size_t length);
void session_settle(Session *session);

// session_seats.c
void session_seat(Session *session, int index, Client *client, bool plain);
// From any hall.
void session_claim_seat(Hall *from, Client *client, Id session, int seat, bool plain);

// session_inputs.c
// Returns whether session_update must follow; if not, the alarm is set.
bool session_take_input(Session *session, int seat, const Message *message);
// Applies the held inputs that are due by `at_ns`, each at its own instant; with `all`, the others
// too, at `at_ns`.
void session_release_inputs(Session *session, int64_t at_ns, bool all);
void session_drop_inputs(Session *session);
// When the first held input is due, or NEVER_NS.
int64_t session_next_input_ns(const Session *session);

// session_send.c
// `joined`, the clock and the whole view, and the result if there is one.
void session_greet(Session *session, int index);
Message session_clock(const Session *session);
void session_send_changes(Session *session, bool prompt);
void session_send_result(Session *session, int seat);
