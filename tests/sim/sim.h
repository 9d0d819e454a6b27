// A seeded simulation of the daemon: the real contest, core and SQLite store on one thread and a
// virtual clock, with players who come and go and faults of every kind.
#pragma once

#include "base/id_map.h"
#include "contest/client.h"
#include "core/random.h"
#include "proto/messages.h"

#define CHECK(condition, ...) ((condition) ? (void)0 : sim_fail(#condition, __VA_ARGS__))

// What players were told about one attempt.
typedef struct {
  Id attempt;
  int seat;
  char *result;      // the first `result`, without its rank
  cJSON *final_view; // as merged from patches, by a player who had missed none
} Witness;

typedef struct {
  int index;
  Client *client; // NULL while disconnected
  bool congested, drain_owed, closing, asking, watching, playing, finished, plain, view_is_whole;
  uint64_t ping_nonce;
  char token[64];
  Id session, heat;
  Witness *witness;
  int64_t round, seq, stored;
  int64_t zero_ns; // when its simulation clock would have read 0, at normal speed
  cJSON *view;
} SimPlayer;

enum { SIM_PLAYERS = 48 };

typedef struct {
  uint64_t seed;
  Random random;
  Store *store;
  Contest *contest;
  SimPlayer players[SIM_PLAYERS];
  IdMap witnesses;
  size_t results, crashes;
} Sim;

extern Sim sim;

__attribute__((noreturn, format(printf, 2, 3))) void sim_fail(const char *condition,
                                                              const char *format, ...);
// True one time in `count`.
bool one_in(uint64_t count);

// players.c
void player_act(SimPlayer *player);
void player_disconnect(SimPlayer *player);

// audit.c: with every round over, holds the database against what the players saw.
void audit_store(void);
// A result as text that is the same whenever it is sent.
char *result_fingerprint(Message result);
