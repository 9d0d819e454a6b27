// Lua seeds its string hashes from the date and from addresses, and has no call to choose the seed.
// Hashes decide when a table is rebuilt, and through that its memory and what `#` says of a list
// with holes. A replay needs both to come out as they did live.
#pragma once

#include <lua.h>
#include <stdint.h>

// As lua_newstate, but it cannot fail, and strings are hashed with `seed`.
lua_State *hash_seed_new_state(lua_Alloc allocate, void *context, uint32_t seed);
