#include "cli/commands.h"

const Command store_commands[] = {{0}};
