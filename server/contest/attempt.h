// Drawing up a round before it is stored: its window, seed and attempts.
#pragma once

#include "contest/entry.h"
#include "contest/hall_state.h"
#include "store/rounds.h"

// All that is needed to store a round and begin it. Owns its row and a reference to its rules.
typedef struct {
  RoundRow row;
  Rules *rules;
  int attempts_allowed;
  int64_t closes_ms; // 0 for never
  StartVerdict verdict;
  bool on_earlier_code; // a restart, for a player who entered with a code
  bool in_doubt;        // it has been part of a transaction, which may have committed
} Plan;

// False, with a sentence for the player, unless the challenge is open at `at_ms`.
bool window_is_open(const Challenge *challenge, int64_t at_ms, Window *window, Failure *failure);
// A round of `challenge` that starts in `starts_in_ns`, with no session or seats yet.
bool plan_draw_up(Plan *plan, Hall *hall, const Challenge *challenge, int64_t starts_in_ns,
                  Failure *failure);
void plan_add_seat(Plan *plan, Hall *hall, const char *player, const char *name, int64_t extra_ns);
// On a store thread; sets plan->verdict.
bool plan_store(Plan *plan, Sql *sql);
// After plan_store failed: gives the attempts back, in case it took effect all the same.
void plan_withdraw(Plan *plan, Hall *hall);
void plan_free(Plan *plan);
void mark_void(RoundRow *row, int64_t now_ms);

// The sentence for a verdict other than START_OK, or for a store that failed.
void explain_verdict(const StartVerdict *verdict, int attempts_allowed, Failure *failure);
void explain_storage(const Failure *cause, Failure *failure);
extern const Failure being_recovered;
