#include <malloc.h>
#include <sodium.h>
#include <stdlib.h>

#include "base/tls_trace.h"
#include "cli/commands.h"

int main(int argc, char **argv) {
  tls_trace_set_up();
  // Left to itself, malloc raises this after the first large block, and then keeps such blocks.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
  return sodium_init() < 0 ? EXIT_FAILURE : commands_run(argc, argv);
}
