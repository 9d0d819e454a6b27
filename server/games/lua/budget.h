// What one script may use. Work is counted, not timed, so a journal meets a limit at the same
// point whenever it is replayed. Its unit is one instruction of the Lua machine; library calls and
// allocations are charged in proportion.
#pragma once

#include <lua.h>
#include <stdbool.h>

#include "games/lua/pool.h"
#include "proto/units.h"

enum {
  LIMIT_SCRIPT_BYTES = 1024 * 1024,
  LIMIT_SCRIPT_MEMORY_BYTES = 8 * 1024 * 1024,
  LIMIT_SCRIPT_STRING_BYTES = 256 * 1024,
  LIMIT_SCRIPT_WORK_PER_CALL = 1000 * 1000,
  LIMIT_SCRIPT_WORK_PER_SECOND = 4 * 1000 * 1000, // of the round's wall clock
  LIMIT_SCRIPT_WORK_BACKLOG = 2 * 1000 * 1000,    // how far a round may run ahead of that rate
};

// Prices, in units of work.
enum { BYTES_PER_WORK = 16, WORK_PER_ELEMENT = 4 };

// Start from `(Budget){0}`.
typedef struct {
  lua_State *lua;
  size_t memory_bytes;
  bool has_long_strings;
  bool metering;            // inside budget_begin and budget_end
  int64_t work, work_limit; // of this call
  int64_t backlog, drained_at_ns;
  int64_t glance_ns, cpu_read_ns, cpu_used_ns;
  const char *breach; // the first limit that was passed; there is no way back
  Pool pool;
} Budget;

// A bare state whose use is charged to `budget`. Equal salts give equal table layouts.
lua_State *budget_new_state(Budget *budget, uint32_t salt);
void budget_close(Budget *budget);
Budget *budget_of(lua_State *lua);

// Bracket each call into the script. One that is not `owed` meets only the limit per call.
void budget_begin(Budget *budget, int64_t wall_ns, bool owed);
void budget_end(Budget *budget, bool owed);
// Whether work that can be turned down should be.
bool budget_is_strained(Budget *budget, int64_t wall_ns);

// Raises a Lua error if this, or anything before it, passes a limit.
void budget_charge(lua_State *lua, int64_t work);
// Charges for `count` items, however large or negative that is.
void budget_charge_each(lua_State *lua, double count, double work);
// Raises a Lua error if a string of this size is over the limit.
void budget_check_string(lua_State *lua, double size);
