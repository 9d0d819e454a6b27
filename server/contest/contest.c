#include <stdlib.h>

#include "contest/cluster.h"
#include "contest/entry.h"
#include "contest/hall_state.h"
#include "contest/recovery.h"
#include "contest/shares.h"
#include "contest/stored_round.h"
#include "proto/memory.h"

Contest *contest_new(Store *store, Config *config, GameCatalog catalog, const SystemClock *clock,
                     int hall_count, Failure *failure) {
  Contest *contest = memory_zeroed(sizeof *contest);
  *contest = (Contest){.store = store,
                       .catalog = catalog,
                       .clock = clock,
                       .halls = memory_zeroed((size_t)hall_count * sizeof(Hall *)),
                       .hall_count = hall_count,
                       .entry = entry_new(),
                       .shares = shares_new(store, clock, config->server.storage_budget_mb),
                       .state = memory_zeroed(sizeof *contest->state)};
  pthread_mutex_init(&contest->state->config_lock, NULL);
  contest->state->config = config_retain(config);
  contest->state->halls_running = hall_count;
  contest->state->rules_cache = rules_cache_new();
  for (int i = 0; i < hall_count; i++)
    contest->halls[i] = hall_new(contest, i);
  if (secrets_load(store, &contest->secrets, failure) && recover_at_start(contest, failure)) {
    contest->state->cluster = cluster_new(contest);
    return contest;
  }
  contest_free(contest);
  return NULL;
}

void contest_free(Contest *contest) {
  cluster_free(contest->state->cluster);
  for (int i = 0; i < contest->hall_count; i++)
    hall_free(contest->halls[i]);
  free(contest->halls);
  entry_free(contest->entry);
  shares_free(contest->shares);
  rules_cache_free(contest->state->rules_cache);
  config_release(contest->state->config);
  pthread_mutex_destroy(&contest->state->config_lock);
  free(contest->state);
  free(contest);
}

Config *contest_config(Contest *contest) {
  pthread_mutex_lock(&contest->state->config_lock);
  Config *config = config_retain(contest->state->config);
  pthread_mutex_unlock(&contest->state->config_lock);
  return config;
}

void contest_set_config(Contest *contest, Config *config) {
  pthread_mutex_lock(&contest->state->config_lock);
  Config *old = contest->state->config;
  contest->state->config = config_retain(config);
  pthread_mutex_unlock(&contest->state->config_lock);
  config_release(old);
}

bool contest_idle(Contest *contest) {
  return contest->state->halls_running == 0 && contest->state->under_way == 0;
}

typedef struct {
  StoreJob job, *inner;
  Hall *hall;
} CountedJob;

static bool run_counted_job(StoreJob *job, Sql *sql) {
  StoreJob *inner = ((CountedJob *)job)->inner;
  return inner->run(inner, sql);
}

static void finish_counted_job(StoreJob *job) {
  CountedJob *counted = (CountedJob *)job;
  hall_look_at_clock(counted->hall);
  counted->inner->failure = job->failure;
  counted->inner->done(counted->inner);
  counted->hall->contest->state->under_way--;
  free(counted);
}

void contest_submit(Hall *hall, StoreJob *job) {
  CountedJob *counted = memory_zeroed(sizeof *counted);
  job->reply = hall->mailbox;
  *counted = (CountedJob){*job, job, hall};
  counted->job.patient = job->mode != STORE_JOURNAL && door_is_crowded(&hall->door);
  counted->job.run = run_counted_job;
  counted->job.done = finish_counted_job;
  hall->contest->state->under_way++;
  store_submit(hall->contest->store, &counted->job);
}

typedef struct {
  Task task, *inner;
  Hall *hall;
} CountedTask;

static void run_counted_task(Task *task) {
  CountedTask *counted = (CountedTask *)task;
  hall_look_at_clock(counted->hall);
  counted->inner->run(counted->inner);
  counted->hall->contest->state->under_way--;
  free(counted);
}

void contest_post(Hall *hall, Task *task) {
  CountedTask *counted = memory_zeroed(sizeof *counted);
  *counted = (CountedTask){{.run = run_counted_task}, task, hall};
  hall->contest->state->under_way++;
  mailbox_post(hall->mailbox, &counted->task);
}
