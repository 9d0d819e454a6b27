// Upkeep that a daemon's writer does between groups of jobs, in pieces too short to delay them.
#include "base/log.h"
#include "proto/units.h"
#include "store/budget.h"
#include "store/internal.h"
#include "store/nodes.h"

enum { SETTLE_EVERY_MS = 10000, TRIM_EVERY_MS = 10000, RENEW_EVERY_MS = NODE_LEASE_MS / 10 };

void chores_begin_write(Store *store, SqlAccess access) {
  sql_begin(store->writer.sql, access);
  if (store_node(store))
    nodes_renew(store->writer.sql);
  store->renew_ns = store->clock->monotonic_ns() + RENEW_EVERY_MS * MILLISECOND_NS;
}

static bool end_chore(Store *store) {
  Failure failure;
  Fault fault = sql_end(store->writer.sql, &failure);
  if (fault == FAULT_JOB)
    LOG(LOG_LEVEL_WARNING, "storage_upkeep_failed", "cause", failure.message);
  return !fault;
}

static bool settle(Store *store) {
  chores_begin_write(store, SQL_WRITE);
  bool more = settlement_step(&store->settlement, store->writer.sql, store_node(store));
  if (end_chore(store) && more)
    return true;
  settlement_free(&store->settlement);
  return false;
}

static bool trim(Store *store) {
  chores_begin_write(store, SQL_WRITE);
  bool more = budget_trim(store->writer.sql, &store->trimming);
  store->half_full = budget_is_half_used(store->writer.sql);
  return end_chore(store) && more;
}

bool chores_step(Store *store) {
  if (!store_node(store) || store->fenced)
    return false;
  int64_t now_ns = store->clock->monotonic_ns();
  if (now_ns >= store->settle_ns) {
    if (!settle(store))
      store->settle_ns = now_ns + SETTLE_EVERY_MS * MILLISECOND_NS;
  } else if (now_ns >= store->trim_ns) {
    if (!trim(store))
      store->trim_ns = now_ns + TRIM_EVERY_MS * MILLISECOND_NS;
  }
  // Until it falls behind, settling takes one step for each group of jobs. In one go, it would
  // crowd a worker on the same core.
  if (now_ns >= store->settle_ns)
    return now_ns >= store->settle_ns + SETTLE_EVERY_MS / 2 * MILLISECOND_NS;
  return now_ns >= store->trim_ns;
}
