// Runs a journal through a new round.
#pragma once

#include "core/journal.h"
#include "core/round.h"

// Applies every event. The journal of a finished round ends it. Returns false if it is damaged.
bool replay_all(Round *round, const char *journal, size_t length);
// Applies the events up to `until_ns`, and leaves the reader at the first one after. To show the
// moments between events, follow it with an EVENT_TICK, unless the game wants frames.
// Returns whether events remain.
bool replay_until(Round *round, JournalReader *reader, int64_t until_ns);
