#include "base/mailbox.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#include "proto/memory.h"

struct Mailbox {
  pthread_mutex_t lock;
  Task *first, **end;
  void (*wake)(void *context);
  void *context;
};

Mailbox *mailbox_new(void) {
  Mailbox *mailbox = memory_zeroed(sizeof *mailbox);
  pthread_mutex_init(&mailbox->lock, NULL);
  mailbox->end = &mailbox->first;
  return mailbox;
}

void mailbox_set_wake(Mailbox *mailbox, void (*wake)(void *context), void *context) {
  pthread_mutex_lock(&mailbox->lock);
  mailbox->wake = wake;
  mailbox->context = context;
  if (wake && mailbox->first)
    wake(context);
  pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_post(Mailbox *mailbox, Task *task) {
  task->next = NULL;
  pthread_mutex_lock(&mailbox->lock);
  bool was_empty = !mailbox->first;
  *mailbox->end = task;
  mailbox->end = &task->next;
  if (was_empty && mailbox->wake)
    mailbox->wake(mailbox->context);
  pthread_mutex_unlock(&mailbox->lock);
}

Task *mailbox_take(Mailbox *mailbox) {
  pthread_mutex_lock(&mailbox->lock);
  Task *task = mailbox->first;
  mailbox->first = NULL;
  mailbox->end = &mailbox->first;
  pthread_mutex_unlock(&mailbox->lock);

  return task;
}

bool mailbox_drain(Mailbox *mailbox) {
  Task *task = mailbox_take(mailbox);
  bool any = task != NULL;
  for (Task *next; task; task = next) {
    next = task->next;
    task->run(task);
  }
  return any;
}

void mailbox_free(Mailbox *mailbox) {
  assert(!mailbox->first);
  pthread_mutex_destroy(&mailbox->lock);
  free(mailbox);
}
