// The memory of one Lua state. Most of a script's time goes on cache misses, so its small objects
// are kept together, in slabs of its own and without headers.
#pragma once

#include <stddef.h>

enum { POOL_GRAIN_BYTES = 8, POOL_SMALL_BYTES = 256 };

// Start from `(Pool){0}`.
typedef struct {
  size_t held_bytes; // slabs and large blocks
  char *unused;      // the rest of the newest slab
  size_t unused_bytes;
  struct PoolLink *slabs, *first_slab, *spare[POOL_SMALL_BYTES / POOL_GRAIN_BYTES];
} Pool;

// As realloc, given the old size: 0 for no block. A size of 0 frees, and gives NULL.
void *pool_resize(Pool *pool, void *block, size_t old_size, size_t size);
// Loading the first slab in one sweep is quicker than waiting for its objects one by one.
void pool_prefetch(const Pool *pool);
// Frees the slabs. Large blocks must have been freed.
void pool_free(Pool *pool);
