// Starts a lobby's players together: stores their rounds in one transaction, and then begins them,
// each in its own hall, at one instant and from one seed.
#pragma once

#include "contest/lobby.h"

typedef struct {
  Client *client;
  Applicant applicant;
} Entrant;

// With `failure`, nothing has started: because of `culprit`, or of nobody if that is NULL.
typedef void Launched(void *context, const Failure *failure, const Client *culprit);

// `heat` is 0 for one session with a seat for each. Calls `done` later, unless it returns false.
bool launch(Hall *hall, const Challenge *challenge, Id heat, Entrant *const *entrants, size_t count,
            int64_t countdown_ns, Launched *done, void *context, Failure *failure);
