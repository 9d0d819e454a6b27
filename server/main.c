#include <sodium.h>
#include <stdlib.h>

#include "cli/commands.h"

int main(int argc, char **argv) {
  return sodium_init() < 0 ? EXIT_FAILURE : commands_run(argc, argv);
}
