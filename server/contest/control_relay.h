// The host's commands between nodes: control_submit leaves them in the database for the other
// nodes, whose inboxes carry them out and answer.
#pragma once

#include "contest/control.h"

typedef struct Inbox Inbox;

Inbox *inbox_new(Hall *hall);
void inbox_free(Inbox *inbox);
// Looks for commands, unless it still is. Returns whether the database has answered since the last
// call.
bool inbox_poll(Inbox *inbox);
