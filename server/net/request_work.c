// What a route has done on another thread, so that no round waits for it.
#include <pthread.h>

#include "net/request.h"
#include "proto/memory.h"

typedef struct {
  uv_work_t handle;
  void (*work)(void *context), (*done)(void *context);
  void *context;
} Work;

static void run_work(uv_work_t *handle) {
  Work *work = (Work *)handle;
  // Or else it has the name of the worker that first used the pool.
  pthread_setname_np(pthread_self(), "tickd-pool");
  work->work(work->context);
}

static void finish_work(uv_work_t *handle, int status) {
  (void)status;
  Work *work = (Work *)handle;
  work->done(work->context);
  free(work);
}

void request_work(Request *request, void (*work)(void *context), void (*done)(void *context),
                  void *context) {
  Work *job = memory_copy(&(Work){.work = work, .done = done, .context = context}, sizeof(Work));
  uv_queue_work(request->requests->loop, &job->handle, run_work, finish_work);
}

typedef struct {
  Task task;
  Request *request;
  Site *site;
  Mailbox *reply;
  void (*done)(Request *request, const Failure *failure);
  Failure failure;
} Reload;

static void finish_reload(Task *task) {
  Reload *reload = (Reload *)task;
  reload->done(reload->request, &reload->failure);
  free(reload);
}

static void run_reload(Task *task) {
  Reload *reload = (Reload *)task;
  if (reload->site->reload(reload->site, &reload->failure))
    reload->failure = (Failure){0};
  task->run = finish_reload;
  mailbox_post(reload->reply, task);
}

void request_reload(Request *request, void (*done)(Request *request, const Failure *failure)) {
  Requests *requests = request->requests;
  Reload *reload = memory_zeroed(sizeof *reload);
  *reload = (Reload){{.run = run_reload}, request, requests->site, requests->mailbox, done};
  mailbox_post(requests->site->main_mailbox, &reload->task);
}
