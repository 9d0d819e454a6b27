// A quiz from a spreadsheet. Each seat goes through the same questions at its own pace.
#pragma once

#include "core/game_type.h"

extern const GameType quiz_game;
