#include <stdlib.h>

#include "contest/delivery.h"
#include "proto/memory.h"

typedef struct {
  Task task;
  Hall *hall;
  Errand errand;
  max_align_t bytes[];
} PostedErrand;

static void run_posted(Task *task) {
  PostedErrand *posted = (PostedErrand *)task;
  if (!posted->hall->stopped)
    posted->errand.run(posted->hall, &posted->errand);
  client_release(posted->errand.client);
  free(posted);
}

void errand_post(Hall *from, Hall *to, const Errand *errand) {
  if (from->stopped)
    return;
  PostedErrand *posted = memory_zeroed(sizeof *posted + errand->length + 1);
  *posted = (PostedErrand){{.run = run_posted}, to, *errand};
  if (errand->bytes)
    posted->errand.bytes = memcpy(posted->bytes, errand->bytes, errand->length);
  client_retain(errand->client);
  contest_post(to, &posted->task);
}

void errand_send(Hall *from, Hall *to, const Errand *errand) {
  if (from == to && !to->stopped)
    errand->run(to, errand);
  else
    errand_post(from, to, errand);
}
