// The games that this binary has.
#pragma once

#include "core/game_type.h"

extern const GameType *const game_catalog[];
