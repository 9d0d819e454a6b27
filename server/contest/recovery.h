// Taking over the running rounds of a node that has stopped: an earlier run of this daemon, or
// another machine.
#pragma once

#include "contest/contest.h"

// Before any hall ticks.
bool recover_at_start(Contest *contest, Failure *failure);
// Takes over one node, if one has stopped, and then calls `done`.
void recover_meanwhile(Hall *hall, void (*done)(void *context), void *context);
