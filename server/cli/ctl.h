// `tickd ctl`: the host's actions (net/host_actions.h), sent to a running daemon.
#pragma once

#include "cli/commands.h"
#include "proto/json.h"

bool ctl_run(const Arguments *arguments, Failure *failure);
// Prints rows as a table. `columns` names their members, between spaces; "a.b" is b of each a.
void ctl_print_table(const cJSON *rows, const char *columns);
