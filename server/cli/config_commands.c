#include "cli/commands.h"

const Command config_commands[] = {{0}};
