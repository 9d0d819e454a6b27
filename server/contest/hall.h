// A hall is the sessions and clients of one worker. Every function here runs on that worker's
// thread unless it says otherwise.
#pragma once

#include "contest/contest.h"
#include "contest/figures.h"

// How a hall reaches a client's socket. None of these may call back into the hall.
typedef struct {
  // Sends one text message, queueing what the socket cannot take.
  void (*send)(void *socket, const char *text, size_t length);
  // Whether bytes are queued. After a true, client_drained must follow once they are gone.
  bool (*congested)(void *socket);
  // Sends a WebSocket ping with this number as its payload; client_pong gets it back.
  void (*ping)(void *socket, uint64_t nonce);
  // Closes after what is queued. client_closed must follow.
  void (*close)(void *socket, int code, const char *reason);
} Transport;

Contest *hall_contest(const Hall *hall);
// The worker sets its wake function, and calls hall_tick when woken. From any thread.
Mailbox *hall_mailbox(Hall *hall);
// From any thread.
const Figures *hall_figures(const Hall *hall);

// Call in every turn of the loop, before it polls, and in the middle of a long poll. Drains the
// mailbox and does what is due, for a few milliseconds at most. Returns the monotonic instant by
// which to call it again, which is not in the future if work remains.
int64_t hall_tick(Hall *hall);
// Once in every turn: how long the worker has had nothing to do, in all. With too little of that to
// spare, the hall turns new players away.
void hall_note_idle(Hall *hall, int64_t total_idle_ns);
// The next instant at which a round's timer or deadline is due, looking `within_ns` ahead at most.
// A busy worker may put off all else by a few milliseconds, to poll less often.
int64_t hall_next_urgent_ns(const Hall *hall, int64_t within_ns);

// Journals what is pending and lets go of every session, for the next run to recover. Close the
// sockets after this, and keep calling hall_tick until contest_idle.
void hall_stop(Hall *hall);
