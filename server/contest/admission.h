// Decides a client's `join`, `rejoin` or `watch`, and gives it its place or turns it away.
#pragma once

#include "contest/hall_state.h"

void admit(Hall *hall, Client *client, const Message *message, const char *address);
