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
  // Survives kill -9 once done. It is kept and run again until it commits, and fails only after
  // store_give_up or once the node is fenced. One that fails by a fault of its own is set aside,
  // so that the jobs behind it can go on.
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
  bool patient;    // a write that may wait 20 ms for others to share its commit
} StoreJob;

typedef struct {
  const char *state_dir; // made if missing
  // postgresql://..., or NULL for SQLite in state_dir. With NULL, a subcommand opens whichever
  // database the folder's daemon last used.
  const char *url;
  const SystemClock *clock;
  bool daemon;           // takes the folder's lock, and is a node that owns rounds
  bool manual;           // starts no thread: the caller runs store_work
  bool existing;         // refuses a folder that has no database yet
  int64_t budget_bytes;  // see budget.h; 0 for no limit
  const char *node_name; // how other nodes and clients know this one; NULL for the host's name
} StoreOptions;

// Creates or migrates the schema. A damaged or newer database is refused untouched.
Store *store_open(const StoreOptions *options, Failure *failure);
// From any thread.
void store_submit(Store *store, StoreJob *job);
// Submits a job and waits for it, on any thread that runs no rounds. `done` and `reply` are unused.
bool store_run(Store *store, StoreJob *job);
// The same, but a job that fails also sets `failure`.
bool store_run_or_fail(Store *store, StoreJob *job, Failure *failure);
// For a manual store: runs the waiting jobs as one transaction. Returns whether any were waiting.
bool store_work(Store *store);
// False, with the cause, from a failed write until the next that commits. From any thread.
bool store_healthy(Store *store, Failure *failure);
// Stops keeping jobs: from now on STORE_JOURNAL and STORE_RESULT get one more try, then fail.
void store_give_up(Store *store);
// No job may be waiting or under way.
void store_close(Store *store);

// Whether other nodes may use the same database.
bool store_is_shared(const Store *store);
// This node's id; 0 unless it is a daemon.
int64_t store_node(const Store *store);
// Whether another node has claimed this one (nodes.h). Cheap, and from any thread.
bool store_fenced(Store *store);
// Whether half the budget was used a few seconds ago. Cheap, and from any thread.
bool store_is_half_full(Store *store);

// Faults, for tests and the simulator. Statements and commits count as operations.
typedef struct {
  int64_t after;     // this many operations work,
  int64_t count;     // and then this many fail as on a broken disk
  bool commits_only; // count and fail nothing but commits
  bool commit_lands; // a failing commit takes effect all the same
} StoreFault;

// For a manual store. Replaces the fault set before, and returns how many of its failures remained.
int64_t store_inject(Store *store, StoreFault fault);
// Frees a manual store as a crash would. Each waiting job goes to `drop`, and not to `done`.
void store_crash(Store *store, void (*drop)(StoreJob *job));
