#include "cli/commands.h"

const Command game_commands[] = {{0}};
