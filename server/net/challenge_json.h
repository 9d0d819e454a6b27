// What anyone may know about a challenge. docs/http.md lists the members.
#pragma once

#include "contest/config.h"

// Writes the members into an open object.
void challenge_write_members(Buffer *out, const Challenge *challenge, int64_t calendar_ms);
