#include "cli/commands.h"

const Command serve_commands[] = {{0}};
