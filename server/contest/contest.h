// All that the workers share: the config, the store, and one hall of sessions for each worker.
// Nothing in contest/ owns a thread, a timer or a socket, so the simulator can drive all of it.
#pragma once

#include "contest/config.h"
#include "store/secrets.h"

typedef struct Hall Hall;

// Fixed from contest_new on, and readable from any thread.
typedef struct Contest {
  Store *store;
  Secrets secrets;
  GameCatalog catalog;
  const SystemClock *clock;
  Hall **halls;
  int hall_count;
  struct Entry *entry;
  struct Shares *shares;
  struct ContestState *state;
} Contest;

// Retains `config`. Takes over the rounds that an earlier run left: each hall replays its share as
// it begins to tick.
Contest *contest_new(Store *store, Config *config, GameCatalog catalog, const SystemClock *clock,
                     int hall_count, Failure *failure);
// Once contest_idle, and before store_close.
void contest_free(Contest *contest);

// The config for new rounds. The caller releases it.
Config *contest_config(Contest *contest);
// Retains `config`. Running rounds keep their rules.
void contest_set_config(Contest *contest, Config *config);

// Whether replays, receipts and watching of a round are for the host only, because its shared seed
// or its questions are still in use.
bool contest_keeps_secret(Contest *contest, const char *challenge, const char *window,
                          const uint8_t rules_hash[RULES_HASH_BYTES]);

// False, with the cause, once other nodes have this one's rounds, or are about to take them. The
// daemon must then stop. From any thread.
bool contest_is_member(Contest *contest, Failure *failure);

// Use these in place of store_submit and mailbox_post: contest_idle counts what is under way.
// `done` runs on the hall's thread, and job->reply is set here.
void contest_submit(Hall *hall, StoreJob *job);
void contest_post(Hall *hall, Task *task);
// Whether every hall has stopped (hall_stop), and no job or task is under way.
bool contest_idle(Contest *contest);
