// lua_newstate allocates one block, fills it in, and only then allocates anything that is hashed.
// So the allocator can overwrite the seed at its second call. The seed's place in the block is
// found once: it is the only word in which two states differ that were begun at the same address.
#include "games/lua/hash_seed.h"

#include <assert.h>
#include <pthread.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>

#include "proto/memory.h"

static alignas(max_align_t) uint32_t probe_block[1024];
static size_t seed_index;

// Grants the first block only, so that lua_newstate gives up with the seed still in it.
static void *allocate_probe(void *context, void *block, size_t type, size_t size) {
  (void)context;
  assert(size <= sizeof probe_block);
  return !block && type == LUA_TTHREAD ? memset(probe_block, 0, sizeof probe_block) : NULL;
}

// A deeper call has other stack addresses, and so gets another seed.
__attribute__((noinline)) static void probe(int depth) {
  volatile int remaining = depth;
  if (remaining > 0)
    probe(depth - 1);
  else
    lua_newstate(allocate_probe, NULL);
  remaining = 0;
}

static void find_seed(void) {
  uint32_t first[COUNT_OF(probe_block)];
  probe(0);
  memcpy(first, probe_block, sizeof first);
  int differences = 0;
  for (int depth = 1; differences == 0 && depth < 8; depth++) {
    probe(depth);
    for (size_t i = 0; i < COUNT_OF(first); i++) {
      if (first[i] != probe_block[i]) {
        seed_index = i;
        differences++;
      }
    }
  }
  // No difference means a library that was built with a fixed seed.
  assert(differences <= 1);
}

typedef struct {
  lua_Alloc allocate;
  void *context;
  uint32_t seed;
  uint32_t *first_block;
} Birth;

static void *allocate_at_birth(void *context, void *block, size_t old_size, size_t size) {
  Birth *birth = context;
  void *resized = birth->allocate(birth->context, block, old_size, size);
  if (!birth->first_block)
    birth->first_block = resized;
  else if (seed_index)
    birth->first_block[seed_index] = birth->seed;
  return resized;
}

lua_State *hash_seed_new_state(lua_Alloc allocate, void *context, uint32_t seed) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_seed);
  Birth birth = {allocate, context, seed, NULL};
  lua_State *lua = lua_newstate(allocate_at_birth, &birth);
  assert(lua);
  lua_setallocf(lua, allocate, context);
  return lua;
}
