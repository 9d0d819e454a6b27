// Reads a config file. docs/config.md lists the keys.
#pragma once

#include "contest/config.h"

// `path` NULL gives the demo. An error's message is "FILE:LINE: cause". The caller releases it.
Config *config_read(const char *path, Failure *failure);
