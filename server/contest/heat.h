// A heat's live standings. Its sessions may be in any hall and report here; the heat holds nothing
// that the store does not, so it is loaded when first needed and dropped when nobody needs it.
#pragma once

#include "contest/session.h"

// The session's score, outcome or client is new. Does nothing for a session that is in no heat.
void heat_report(const Session *session);

// From any hall.
void heat_watch(Hall *from, Client *client, Id heat, bool host);
// The host has changed what is stored about some runner.
void heats_reload(Hall *hall);
void heats_stop(Hall *hall);
