// A finished round as its player saw it: clocks and patches of the view, each with its instant.
#pragma once

#include "contest/receipt.h"

// Past either of these a film is cut short, and says so.
#define FILM_LIMIT_BYTES (8 * 1024 * 1024)
#define FILM_LIMIT_WORK_NS (2 * SECOND_NS)

// Replays the round, which must be replayable. That is too slow for a tick thread.
void film_write(Buffer *out, const StoredRound *stored, int seat, Names names,
                const SystemClock *clock);
