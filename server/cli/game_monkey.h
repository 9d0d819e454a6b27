// Makes up inputs for a script, from what it declares and from what its view shows.
#pragma once

#include "core/random.h"
#include "games/lua/script.h"

// The caller deletes the result.
cJSON *monkey_input(Random *random, const Script *script, const cJSON *view);
