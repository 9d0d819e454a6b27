// Passes the host's commands from one node to the others, and their answers back. Both sides poll.
// Commands and answers are text. Functions return false only if SQL failed.
#pragma once

#include "proto/buffer.h"
#include "proto/ids.h"
#include "store/store.h"

// Leaves the command for every other live node. `command` is a random id.
bool relay_send(Sql *sql, Id command, const char *body);
// Calls `visit` for each command that this node has not answered, oldest first. One comes again
// until its answer is committed, so remember which are under way.
bool relay_receive(Sql *sql, void (*visit)(void *context, Id command, const char *body),
                   void *context);
bool relay_answer(Sql *sql, Id command, const char *answer);
// Sets `answers` to the answers so far, each ending in a NUL, and counts the live nodes that have
// yet to answer.
bool relay_collect(Sql *sql, Id command, Buffer *answers, int64_t *awaited);
bool relay_forget(Sql *sql, Id command);
