// A quiz from a spreadsheet. Each seat goes through the same questions at its own pace.
#pragma once

#include "core/rules.h"

extern const GameType quiz_game;

// Long enough for any deal of the questions, with a minute for each that has no limit.
int64_t quiz_ample_duration_ns(const Rules *rules);
