// One thread of simulated players. The main thread steers it through the functions here, each of
// which waits for the thread to have done it.
#pragma once

#include <stdatomic.h>
#include <stdio.h>
#include <uv.h>

#include "base/sweep.h"
#include "clients/load/bot.h"
#include "clients/load/plan.h"
#include "clients/load/tally.h"
#include "contest/alarms.h"
#include "proto/ids.h"

typedef struct Player Player;
typedef struct Dialect Dialect;
typedef enum { ROLE_PLAYER, ROLE_PROBE, ROLE_SPECTATOR } Role;

enum { HEAT_ROWS = 4096 };
// What the threads share.
typedef struct {
  const Plan *plan;
  const Dialect *dialect;
  uint32_t run_id; // keeps the players of two runs apart
  FILE *log;       // or NULL
  atomic_bool ever_connected;
  struct {
    _Atomic Id session, heat;
  } watched[MOST_WATCHED];
  uv_mutex_t heats_lock;
  struct {
    Id id;
    int64_t first_state_ns;
  } heats[HEAT_ROWS];
} Commons;

// How things stand at one instant.
typedef struct {
  int seated;    // players in a session or a lobby
  int admitted;  // players and spectators who have ever got in
  int given_up;  // those who never will
  int unsettled; // while settling, those still owed an answer
  int64_t latest_admission_ns;
  int64_t local_failures; // connections that this machine could not make
} Roll;

typedef struct Crowd Crowd;
struct Crowd {
  Commons *commons;
  const Plan *plan;
  uv_loop_t loop;
  Alarms alarms;
  Sweep sweep;
  Tally tally;
  Roll roll;
  LuaBot *lua;
  Buffer data, message; // scratch
  bool settling;

  // The rest is crowd.c's.
  Player **players;
  size_t player_count;
  uv_thread_t thread;
  uv_async_t bell;
  uv_sem_t done;
  uv_poll_t ticker;
  int timer;
  _Atomic(struct Errand *) errand;
};

// Those numbered `first`, `first + stride`, ... below `end` arrive, evenly over `span_ns`.
typedef struct {
  Role role;
  int first, end, stride;
  int64_t start_ns, span_ns;
} Arrivals;

typedef enum {
  ORDER_SETTLE,    // stop sending inputs, and ask each session for its clocks
  ORDER_WRITE_OFF, // count what is still unanswered as lost
  ORDER_PLAY,      // send inputs again
  ORDER_STORM,     // lose every connection at once, and rejoin
} Order;

// Returns NULL after a failure.
Crowd *crowd_start(Commons *commons, int number, Failure *failure);
void crowd_invite(Crowd *crowd, Arrivals arrivals);
void crowd_order(Crowd *crowd, Order order);
// Moves the thread's tally into `tally`, and adds its roll to `roll`.
void crowd_collect(Crowd *crowd, Tally *tally, Roll *roll);
int64_t crowd_cpu_ns(const Crowd *crowd);
void crowd_stop(Crowd *crowd);

static inline int64_t monotonic_ns(void) {
  return (int64_t)uv_hrtime();
}
