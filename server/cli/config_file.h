// Reads a config file. docs/config.md lists the keys.
#pragma once

#include "contest/config.h"

#define DEFAULT_STATE_DIR "tickd-state"

// `path` NULL gives the demo. An error's message is "FILE:LINE: cause". The caller releases it.
Config *config_read(const char *path, Failure *failure);
// The same for a file that has been read already.
Config *config_parse(const char *path, const char *bytes, size_t length, Failure *failure);
bool config_is_challenge_name(const char *name);
// Writes every setting that is in effect, in one spelling, with passwords left out.
void config_write(Buffer *out, Config *config);
