// Delivers the store's outbox of results to each challenge's webhook, on a thread of its own.
#pragma once

#include "contest/contest.h"

typedef struct Webhooks Webhooks;

Webhooks *webhooks_start(Contest *contest);
// Drops deliveries under way, which the next run repeats. Call before contest_free.
void webhooks_stop(Webhooks *webhooks);
