#include "cli/commands.h"

const Command host_commands[] = {{0}};
