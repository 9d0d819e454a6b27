// Every key of the config file, one row each. docs/config.md explains them.
#pragma once

#include "cli/config_values.h"

// Keys are read in the order of their table, which ends with a row of zeroes.
extern const Key server_keys[], challenge_keys[];

// Returns NULL if there is none.
const Key *key_find(const Key *keys, const char *name);
// `challenge` is NULL for a key of [server].
Field key_field(const Key *key, Config *config, Challenge *challenge);
