// Runs jobs: writes in order and many to a transaction on one thread, reads on another.
#include <assert.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>

#include "base/log.h"
#include "proto/units.h"
#include "store/internal.h"

enum {
  MOST_JOBS_IN_A_GROUP = 256,
  RETRY_MS = 100,
  IDLE_MS = 500,
  RETRY_ASIDE_MS = 1000,
  GATHER_MS = 20
};

static StoreJob *job_after(const StoreJob *job) {
  return (StoreJob *)job->task.next;
}

static void list_join(JobList *list, JobList more) {
  if (!more.first)
    return;
  if (list->first)
    list->last->task.next = &more.first->task;
  else
    list->first = more.first;
  list->last = more.last;
}

static void list_add(JobList *list, StoreJob *job) {
  job->task.next = NULL;
  list_join(list, (JobList){job, job});
}

static StoreJob *list_take(JobList *list) {
  StoreJob *job = list->first;
  if (job)
    list->first = job_after(job);
  return job;
}

static JobList take_submitted(Store *store, Lane *lane) {
  pthread_mutex_lock(&store->lock);
  JobList jobs = lane->submitted;
  lane->submitted = (JobList){0};
  pthread_mutex_unlock(&store->lock);
  return jobs;
}

static void call_done(Task *task) {
  StoreJob *job = (StoreJob *)task;
  job->done(job);
}

// `task.run` is set once a job is finished, which is what store_run waits for.
static void finish(Store *store, StoreJob *job, const Failure *failure) {
  job->failure.code = ERROR_NONE;
  if (failure) {
    job->failure = *failure;
    job->failure.retry_after_seconds = 1;
  }
  if (job->reply) {
    job->task.run = call_done;
    mailbox_post(job->reply, &job->task);
    return;
  }
  pthread_mutex_lock(&store->lock);
  job->task.run = call_done;
  pthread_cond_broadcast(&store->job_done);
  pthread_mutex_unlock(&store->lock);
}

static void run_job(StoreJob *job, Sql *sql) {
  if (sql_ok(sql) && !job->run(job, sql))
    sql_fail(sql, FAULT_JOB, "the database could not do what was asked");
}

static void run_reads(Store *store) {
  JobList jobs = take_submitted(store, &store->reader);
  for (StoreJob *job; (job = list_take(&jobs));) {
    Failure failure;
    Fault fault = FAULT_DATABASE;
    // The second try is for a connection that was lost while idle.
    for (int tries = 0; tries < 2 && fault == FAULT_DATABASE; tries++) {
      sql_begin(store->reader.sql, SQL_READ);
      run_job(job, store->reader.sql);
      fault = sql_end(store->reader.sql, &failure);
    }
    finish(store, job, fault ? &failure : NULL);
  }
}

// Runs the first `count` kept jobs as one transaction.
static Fault try_group(Store *store, int count, Failure *failure) {
  SqlAccess access = SQL_WRITE;
  StoreJob *job = store->kept.first;
  for (int i = 0; i < count; i++, job = job_after(job)) {
    if (job->mode != STORE_JOURNAL)
      access = SQL_WRITE_DURABLY;
  }
  chores_begin_write(store, access);
  job = store->kept.first;
  for (int i = 0; i < count; i++, job = job_after(job))
    run_job(job, store->writer.sql);
  return sql_end(store->writer.sql, failure);
}

static void fail_or_keep(Store *store, StoreJob *job, const Failure *failure, bool last_try,
                         JobList *keep) {
  if (job->mode == STORE_WRITE || last_try) {
    finish(store, job, failure);
  } else {
    job->failure = *failure;
    list_add(keep, job);
  }
}

// Takes the first `count` kept jobs off the list, unless the database fails. A group that one job
// spoils is halved until that job stands alone.
static Fault write_group(Store *store, int count, bool last_try, Failure *failure) {
  Fault fault = try_group(store, count, failure);
  // A second try reconnects, and finds out what a commit did that gave no clear answer.
  if (fault == FAULT_DATABASE)
    fault = try_group(store, count, failure);
  if (fault == FAULT_NONE) {
    for (int i = 0; i < count; i++)
      finish(store, list_take(&store->kept), NULL);
  } else if (fault == FAULT_JOB && count == 1) {
    StoreJob *job = list_take(&store->kept);
    if (store_node(store) && !job->failure.code)
      LOG(LOG_LEVEL_ERROR, "storage_job_failed", "cause", failure->message);
    fail_or_keep(store, job, failure, last_try, &store->set_aside);
    return FAULT_NONE;
  } else if (fault == FAULT_JOB && count > 1) {
    fault = write_group(store, count / 2, last_try, failure);
    return fault ? fault : write_group(store, count - count / 2, last_try, failure);
  }
  return fault;
}

static void publish_health(Store *store) {
  const StoreJob *aside = store->set_aside.first;
  const Failure *now =
      aside && !store->database_failure.code ? &aside->failure : &store->database_failure;
  if (!now->code && !store->trouble.code)
    return;
  if (now->code != store->trouble.code && store_node(store) && !store->manual) {
    if (now->code)
      LOG(LOG_LEVEL_ERROR, "storage_failed", "cause", now->message);
    else
      LOG(LOG_LEVEL_INFO, "storage_recovered");
  }
  pthread_mutex_lock(&store->lock);
  store->trouble = *now;
  pthread_mutex_unlock(&store->lock);
}

static void gather_writes(Store *store, bool last_try) {
  int64_t now_ns = store->clock->monotonic_ns();
  if (store->set_aside.first && (now_ns >= store->retry_aside_ns || last_try)) {
    list_join(&store->set_aside, store->kept);
    store->kept = store->set_aside;
    store->set_aside = (JobList){0};
    store->retry_aside_ns = now_ns + RETRY_ASIDE_MS * MILLISECOND_NS;
  }
  list_join(&store->kept, take_submitted(store, &store->writer));
}

// Writes one group. Without jobs, an empty group keeps the lease or sees if the disk is back.
static void run_writes(Store *store) {
  bool last_try = store->giving_up || store->fenced;
  gather_writes(store, last_try);
  int count = 0;
  for (StoreJob *job = store->kept.first; job && count < MOST_JOBS_IN_A_GROUP; job = job_after(job))
    count++;
  bool renew = store_is_shared(store) && store->clock->monotonic_ns() >= store->renew_ns;
  if (!count && (!store_node(store) || store->fenced || !(renew || store->database_failure.code)))
    return;
  Failure failure;
  Fault fault = write_group(store, count, last_try, &failure);
  store->database_failure.code = ERROR_NONE;
  if (fault)
    store->database_failure = failure;
  if (fault == FAULT_FENCED)
    store->fenced = last_try = true;
  publish_health(store);
  if (!fault)
    return;
  JobList jobs = store->kept;
  store->kept = (JobList){0};
  for (StoreJob *job; (job = list_take(&jobs));)
    fail_or_keep(store, job, &failure, last_try, &store->kept);
}

// Waits for `wait_ms`, or until there is a job if `eager`. Returns false once the store closes.
static bool lane_wait(Store *store, Lane *lane, int64_t wait_ms, bool eager) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  int64_t nanoseconds = until.tv_nsec + wait_ms * MILLISECOND_NS;
  until = (struct timespec){until.tv_sec + nanoseconds / SECOND_NS, nanoseconds % SECOND_NS};
  pthread_mutex_lock(&store->lock);
  while (wait_ms && !store->closing && !(eager && lane->submitted.first) &&
         pthread_cond_timedwait(&lane->wake, &store->lock, &until) == 0) {
  }
  bool open = !store->closing;
  pthread_mutex_unlock(&store->lock);
  return open;
}

// Where a core is shared, rounds come first: a commit can wait a few milliseconds, a deadline not.
static void give_way_to_workers(void) {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 7);
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
}

static bool await_group(Store *store) {
  lane_wait(store, &store->writer, IDLE_MS, true);
  pthread_mutex_lock(&store->lock);
  bool patient = store->writer.submitted.first && store->writer.submitted.first->patient;
  pthread_mutex_unlock(&store->lock);
  return lane_wait(store, &store->writer, patient ? GATHER_MS : 0, false);
}

static void *writer_thread(void *argument) {
  give_way_to_workers();
  Store *store = argument;
  for (bool open = true; open;) {
    run_writes(store);
    if (store->database_failure.code) {
      open = lane_wait(store, &store->writer, RETRY_MS, false);
    } else {
      bool more = chores_step(store) || store->kept.first;
      open = more ? lane_wait(store, &store->writer, 0, true) : await_group(store);
    }
  }
  return NULL;
}

static void *reader_thread(void *argument) {
  give_way_to_workers();
  Store *store = argument;
  while (lane_wait(store, &store->reader, 60000, true))
    run_reads(store);
  return NULL;
}

bool store_work(Store *store) {
  assert(store->manual);
  bool any = store->kept.first || store->writer.submitted.first || store->reader.submitted.first;
  run_writes(store);
  if (!store->database_failure.code)
    chores_step(store);
  run_reads(store);
  return any;
}

void store_submit(Store *store, StoreJob *job) {
  Lane *lane = job->mode == STORE_READ ? &store->reader : &store->writer;
  job->task.run = NULL;
  job->failure.code = ERROR_NONE;
  pthread_mutex_lock(&store->lock);
  bool was_empty = !lane->submitted.first;
  list_add(&lane->submitted, job);
  pthread_mutex_unlock(&store->lock);
  if (was_empty)
    pthread_cond_signal(&lane->wake);
}

bool store_run(Store *store, StoreJob *job) {
  job->reply = NULL;
  store_submit(store, job);
  while (store->manual && !job->task.run)
    store_work(store);
  pthread_mutex_lock(&store->lock);
  while (!job->task.run)
    pthread_cond_wait(&store->job_done, &store->lock);
  pthread_mutex_unlock(&store->lock);
  return !job->failure.code;
}

bool store_run_or_fail(Store *store, StoreJob *job, Failure *failure) {
  bool done = store_run(store, job);
  if (!done)
    *failure = job->failure;
  return done;
}

bool store_healthy(Store *store, Failure *failure) {
  pthread_mutex_lock(&store->lock);
  bool healthy = !store->trouble.code;
  if (!healthy && failure)
    *failure = store->trouble;
  pthread_mutex_unlock(&store->lock);
  return healthy;
}

void store_give_up(Store *store) {
  store->giving_up = true;
}

static void lane_start(Store *store, Lane *lane, void *(*work)(void *), const char *name) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&lane->wake, &attributes);
  if (store->manual)
    return;
  int error = pthread_create(&lane->thread, NULL, work, store);
  assert(!error);
  pthread_setname_np(lane->thread, name);
}

void queue_start(Store *store) {
  pthread_mutex_init(&store->lock, NULL);
  pthread_cond_init(&store->job_done, NULL);
  // The threads take no signals. So a file that reaches its size limit is an error, not the end.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  lane_start(store, &store->writer, writer_thread, "store-write");
  lane_start(store, &store->reader, reader_thread, "store-read");
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void queue_stop(Store *store) {
  pthread_mutex_lock(&store->lock);
  store->closing = true;
  pthread_mutex_unlock(&store->lock);
  Lane *lanes[] = {&store->writer, &store->reader};
  for (int i = 0; i < 2; i++) {
    pthread_cond_signal(&lanes[i]->wake);
    if (!store->manual)
      pthread_join(lanes[i]->thread, NULL);
    pthread_cond_destroy(&lanes[i]->wake);
  }
  pthread_cond_destroy(&store->job_done);
  pthread_mutex_destroy(&store->lock);
}
