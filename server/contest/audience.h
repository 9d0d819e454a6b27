// The spectators of one session. They share one view, which has no secrets, is encoded once, and
// reaches them after the challenge's `spectator_delay`.
#pragma once

#include "contest/hall_state.h"

typedef struct Audience Audience;

// From any hall. `host` may watch what is secret.
void audience_enter(Hall *from, Client *client, Id session, bool host);

// The session tells its audience what happens.
void audience_note_change(Audience *audience, bool of_view, bool of_clock);
void audience_note_round(Audience *audience);
void audience_note_results(Audience *audience);

// Both take NULL.
size_t audience_size(const Audience *audience);
void audience_free(Audience *audience);
