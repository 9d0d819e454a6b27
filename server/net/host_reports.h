// The actions that only read the store. See host_actions.c.
#pragma once

#include "net/host_call.h"

HostStep host_list_challenges, host_board, host_charts, host_list_attempts, host_export;
HostStep host_questions;
