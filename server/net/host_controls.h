// The actions that reach live sessions and lobbies, or change the store. See host_actions.c.
#pragma once

#include "net/host_call.h"

HostStep host_list_live, host_command, host_hold, host_void, host_open_lobby;
HostStep host_hide, host_unhide, host_freeze, host_unfreeze, host_reload, host_drain;
