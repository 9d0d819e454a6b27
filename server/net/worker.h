// A worker is one thread with one libuv loop and one libwebsockets context, driving one hall.
// The main thread calls these, in this order.
#pragma once

#include "net/site.h"

typedef struct Worker Worker;

// Make every worker before starting any: libwebsockets sets globals as it makes a context.
Worker *worker_new(Site *site, Hall *hall, Failure *failure);
void worker_start(Worker *worker);
// The worker takes over the connection.
void worker_adopt(Worker *worker, int fd);
// Stops the hall, closes the WebSockets with 1001, and gives requests a moment to finish.
void worker_stop(Worker *worker);
// Whether it has stopped and no connection is left that could give the contest work.
bool worker_is_drained(Worker *worker);
// Once every worker is drained and the contest is idle; or if it was never started.
void worker_free(Worker *worker);
