// The inside of a store, shared by the files that open it, queue its jobs and do its chores.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "store/budget.h"
#include "store/driver.h"
#include "store/settle.h"

typedef struct {
  StoreJob *first, *last;
} JobList;

// One connection, its thread and the jobs that wait for it.
typedef struct {
  Sql *sql;
  pthread_t thread;
  pthread_cond_t wake;
  JobList submitted;
} Lane;

struct Store {
  char *state_dir;
  const SystemClock *clock;
  bool manual;
  int folder_lock; // or -1
  atomic_bool fenced, giving_up, half_full;

  pthread_mutex_t lock; // guards `submitted` and the rest of this paragraph
  pthread_cond_t job_done;
  Lane writer, reader;
  bool closing;
  Failure trouble;

  // The writer's own.
  JobList kept;      // in order, ahead of all that is submitted
  JobList set_aside; // kept jobs that failed by their own fault
  Failure database_failure;
  int64_t retry_aside_ns, renew_ns, settle_ns, trim_ns;
  Settlement settlement;
  Trimming trimming;
};

void queue_start(Store *store);
void queue_stop(Store *store);

// Begins a write transaction by renewing the node's lease.
void chores_begin_write(Store *store, SqlAccess access);
// Does one short piece of upkeep, if any is due. Returns whether more is due at once.
bool chores_step(Store *store);

// Parts of nodes.c that only the store calls.
void nodes_join(Sql *sql, const char *name, int64_t predecessor);
void nodes_renew(Sql *sql);
void nodes_leave(Sql *sql);
