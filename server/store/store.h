// The database, off the tick threads. Callers submit jobs; a job's `run` calls the synchronous
// functions of the other headers here, on a store thread and inside a transaction.
#pragma once

#include <stdint.h>

#include "base/mailbox.h"
#include "base/system_clock.h"
#include "proto/errors.h"

typedef struct Store Store;
typedef struct Sql Sql;

typedef enum {
  // Sees all that was committed before it was submitted, and never delays a write.
  STORE_READ,
  // Survives power loss once done. Fails, with the cause, if the database cannot take it.
  STORE_WRITE,
  // Survives kill -9 once done. Never fails: it is kept and run again until it commits.
  STORE_JOURNAL,
  // Survives power loss once done, and is kept like STORE_JOURNAL.
  STORE_RESULT,
} StoreMode;

// Embedded in a larger struct, which `done` owns. Writes commit in the order submitted, many to a
// transaction.
typedef struct StoreJob {
  Task task; // the store's own
  StoreMode mode;
  // Returns false if SQL failed. May run more than once, so it sets its outputs afresh.
  bool (*run)(struct StoreJob *job, Sql *sql);
  // Runs on the thread of `reply`, after the commit or the failure.
  void (*done)(struct StoreJob *job);
  Mailbox *reply;
  Failure failure; // ERROR_NONE, or ERROR_STORAGE with the cause
} StoreJob;

typedef struct {
  const char *state_dir; // made if missing
  const char *url;       // postgresql://..., or NULL for SQLite in state_dir
  const SystemClock *clock;
  bool daemon; // takes the folder's lock, and is a node that owns rounds
  bool manual; // starts no thread: the caller runs store_work
} StoreOptions;

// Creates or migrates the schema. A damaged or newer database is refused untouched.
Store *store_open(const StoreOptions *options, Failure *failure);
// From any thread.
void store_submit(Store *store, StoreJob *job);
// Submits a job and waits for it, for start-up and the command line. `done` and `reply` are unused.
bool store_run(Store *store, StoreJob *job);
// For a manual store: runs the waiting jobs as one transaction. Returns whether any were waiting.
bool store_work(Store *store);
// False, with the cause, from a failed write until the next that commits. From any thread.
bool store_healthy(Store *store, Failure *failure);
// Stops keeping jobs: from now on STORE_JOURNAL and STORE_RESULT get one more try, then fail.
void store_give_up(Store *store);
// No job may be waiting or under way.
void store_close(Store *store);
