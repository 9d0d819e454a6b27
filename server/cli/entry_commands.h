// `tickd ticket` and `tickd codes`, whose rows are in config_commands.c.
#pragma once

#include "cli/commands.h"

bool run_ticket(const Arguments *arguments, Failure *failure);
bool run_codes(const Arguments *arguments, Failure *failure);
