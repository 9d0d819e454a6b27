// Opening and closing. queue.c runs the jobs.
#include <assert.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/memory.h"
#include "store/folder.h"
#include "store/internal.h"
#include "store/schema.h"

#define URL_FILE "store-url"
#define NODE_FILE "node"

static void store_free(Store *store) {
  settlement_free(&store->settlement);
  if (store->reader.sql != store->writer.sql)
    sql_close(store->reader.sql);
  sql_close(store->writer.sql);
  if (store->folder_lock >= 0)
    close(store->folder_lock);
  free(store->state_dir);
  free(store);
}

// A folder that others share, such as the working directory, is left as it is.
static void make_private_if_empty(const char *folder) {
  struct stat status;
  if (stat(folder, &status) == 0 && (status.st_mode & 077) && folder_is_empty(folder))
    chmod(folder, 0700);
}

// The database's URL or path, which the caller frees.
static char *locate(Store *store, const StoreOptions *options, Failure *failure) {
  const char *folder = options->state_dir;
  if (!options->existing) {
    if (!folder_make(folder, failure))
      return NULL;
    make_private_if_empty(folder);
  }
  if (options->daemon && (store->folder_lock = folder_lock(folder, failure)) < 0)
    return NULL;
  char *url = options->url || options->daemon ? string_copy(options->url)
                                              : folder_read_line(folder, URL_FILE);
  if (url)
    return url;
  char *path = folder_path(folder, DATABASE_FILE);
  if (options->existing ? access(path, F_OK) == 0 ||
                              FAIL(failure, ERROR_STORAGE,
                                   "there is no tickd database in %s: check --state", folder)
                        : folder_touch(path, failure))
    return path;
  free(path);
  return NULL;
}

static bool connect_lanes(Store *store, const char *location, Failure *failure) {
  store->reader.sql = store->writer.sql = sql_open(location, store->clock, failure);
  if (!store->writer.sql || !schema_prepare(store->writer.sql, failure))
    return false;
  if (!store->manual)
    store->reader.sql = sql_open(location, store->clock, failure);
  return store->reader.sql;
}

static bool become_node(Store *store, const StoreOptions *options, Failure *failure) {
  Sql *sql = store->writer.sql;
  // We hold the folder's lock, so the node that last held it has stopped.
  char *last = folder_read_line(store->state_dir, NODE_FILE);
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  sql_begin(sql, SQL_WRITE_DURABLY);
  nodes_join(sql, options->node_name ? options->node_name : host,
             last ? strtoll(last, NULL, 10) : 0);
  free(last);
  store->reader.sql->node = sql->node;
  char id[24];
  snprintf(id, sizeof id, "%" PRId64, sql->node);
  return !sql_end(sql, failure) &&
         folder_write_line(store->state_dir, NODE_FILE, options->url ? id : NULL, failure) &&
         folder_write_line(store->state_dir, URL_FILE, options->url, failure);
}

Store *store_open(const StoreOptions *options, Failure *failure) {
  if (sodium_init() < 0)
    abort();
  Store *store = memory_zeroed(sizeof *store);
  store->state_dir = string_copy(options->state_dir);
  store->clock = options->clock ? options->clock : &real_clock;
  store->manual = options->manual;
  store->folder_lock = -1;
  char *location = locate(store, options, failure);
  bool opened = location && connect_lanes(store, location, failure);
  if (location && !opened && !sql_is_url(location))
    failure_set(failure, ERROR_STORAGE, "%s: %s", location, failure->message);
  free(location);
  if (!opened || (options->daemon && !become_node(store, options, failure))) {
    store_free(store);
    return NULL;
  }
  store->writer.sql->budget_bytes = options->budget_bytes ? options->budget_bytes : INT64_MAX;
  queue_start(store);
  return store;
}

void store_close(Store *store) {
  queue_stop(store);
  assert(!store->kept.first && !store->set_aside.first);
  if (store_node(store) && store_is_shared(store)) {
    // If this fails, the lease runs out by itself.
    Failure ignored;
    sql_begin(store->writer.sql, SQL_WRITE);
    nodes_leave(store->writer.sql);
    sql_end(store->writer.sql, &ignored);
  }
  store_free(store);
}

void store_crash(Store *store, void (*drop)(StoreJob *job)) {
  assert(store->manual);
  JobList *lists[] = {&store->set_aside, &store->kept, &store->writer.submitted,
                      &store->reader.submitted};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (StoreJob *job = lists[i]->first, *next; job; job = next) {
      next = (StoreJob *)job->task.next;
      drop(job);
    }
  }
  queue_stop(store);
  store_free(store);
}

int64_t store_inject(Store *store, StoreFault fault) {
  assert(store->manual);
  int64_t remained = store->writer.sql->injected.count;
  store->writer.sql->injected = fault;
  return remained;
}

bool store_is_shared(const Store *store) {
  return store->writer.sql->driver->shared;
}

int64_t store_node(const Store *store) {
  return store->writer.sql->node;
}

bool store_fenced(Store *store) {
  return store->fenced;
}

bool store_is_half_full(Store *store) {
  return store->half_full;
}
