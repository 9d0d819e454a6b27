// A round as the store has it, on its way back into memory.
#pragma once

#include "contest/contest.h"
#include "core/round.h"
#include "store/rounds.h"

// Owns all that it holds.
typedef struct {
  RoundRow row;
  Rules *rules; // NULL if this binary cannot read them
  Buffer journal;
  bool replayable; // it has its rules and a whole journal
  Round *round;    // set by stored_round_replay
} StoredRound;

static inline bool row_is_finished(const RoundRow *row) {
  return row->attempts[0].result.outcome[0] != '\0';
}

// Given `row`, loads the rest, on a store thread. Returns false only if SQL failed.
bool stored_round_load(Contest *contest, Sql *sql, StoredRound *stored);
// Replays a replayable round. One whose journal is damaged, or that was voided unplayed, ends void.
void stored_round_replay(StoredRound *stored);
void stored_round_free(StoredRound *stored);

// Rules that were read lately, so that a thousand rounds of one quiz share its questions.
typedef struct RulesCache RulesCache;
RulesCache *rules_cache_new(void);
void rules_cache_free(RulesCache *cache);
