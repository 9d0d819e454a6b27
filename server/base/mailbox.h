// How threads talk: any thread posts a task, and the mailbox's owner runs them in order.
#pragma once

#include <stdbool.h>

// Embedded in a larger struct, which `run` owns and frees.
typedef struct Task {
  struct Task *next;
  void (*run)(struct Task *task);
} Task;

typedef struct Mailbox Mailbox;

Mailbox *mailbox_new(void);
// `wake` is called, on the poster's thread, when a task lands in an empty mailbox. After a call
// with NULL returns, the old one is never called again.
void mailbox_set_wake(Mailbox *mailbox, void (*wake)(void *context), void *context);
void mailbox_post(Mailbox *mailbox, Task *task);
// Takes the tasks posted so far, linked by `next`, for the owner to run at its own pace.
Task *mailbox_take(Mailbox *mailbox);
// Runs the tasks posted so far. Returns whether there were any.
bool mailbox_drain(Mailbox *mailbox);
// The mailbox must be empty.
void mailbox_free(Mailbox *mailbox);
