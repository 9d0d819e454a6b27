// `tickd new-game`: writes a small game that works, with its page, config and annotations.
#pragma once

#include "proto/errors.h"

// Prints what it wrote and what to do next. It overwrites nothing.
bool game_starter_write(const char *script_path, Failure *failure);
