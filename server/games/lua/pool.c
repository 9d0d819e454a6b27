#include "games/lua/pool.h"

#include <stdlib.h>
#include <string.h>

#include "proto/memory.h"

enum { FIRST_SLAB_BYTES = 24 * 1024, SLAB_BYTES = 2 * 1024, CACHE_LINE_BYTES = 64 };

typedef struct PoolLink {
  struct PoolLink *next;
} PoolLink;

static void push(PoolLink **list, void *block) {
  ((PoolLink *)block)->next = *list;
  *list = block;
}

static size_t class_of(size_t size) {
  return (size - 1) / POOL_GRAIN_BYTES;
}

static void add_slab(Pool *pool) {
  if (pool->unused_bytes)
    push(&pool->spare[class_of(pool->unused_bytes)], pool->unused);
  size_t size = pool->slabs ? SLAB_BYTES : FIRST_SLAB_BYTES;
  push(&pool->slabs, memory_resize(NULL, size));
  pool->first_slab = pool->first_slab ? pool->first_slab : pool->slabs;
  pool->held_bytes += size;
  pool->unused = (char *)(pool->slabs + 1);
  pool->unused_bytes = size - sizeof(PoolLink);
}

static void *take_small(Pool *pool, size_t size) {
  PoolLink **spare = &pool->spare[class_of(size)], *block = *spare;
  if (block) {
    *spare = block->next;
    return block;
  }
  size = (class_of(size) + 1) * POOL_GRAIN_BYTES;
  if (pool->unused_bytes < size)
    add_slab(pool);
  pool->unused += size;
  pool->unused_bytes -= size;
  return pool->unused - size;
}

void *pool_resize(Pool *pool, void *block, size_t old_size, size_t size) {
  size_t old_large = old_size > POOL_SMALL_BYTES ? old_size : 0;
  size_t large = size > POOL_SMALL_BYTES ? size : 0;
  pool->held_bytes += large - old_large;
  if (large && old_large)
    return memory_resize(block, size);
  void *moved = large ? memory_resize(NULL, size) : size ? take_small(pool, size) : NULL;
  if (block && moved)
    memcpy(moved, block, size < old_size ? size : old_size);
  if (old_large)
    free(block);
  else if (block)
    push(&pool->spare[class_of(old_size)], block);
  return moved;
}

void pool_prefetch(const Pool *pool) {
  for (size_t offset = 0; offset < FIRST_SLAB_BYTES; offset += CACHE_LINE_BYTES)
    __builtin_prefetch((const char *)pool->first_slab + offset, 0, 2);
}

void pool_free(Pool *pool) {
  for (PoolLink *next; pool->slabs; pool->slabs = next) {
    next = pool->slabs->next;
    free(pool->slabs);
  }
}
