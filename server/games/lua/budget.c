#include "games/lua/budget.h"

#include <lauxlib.h>
#include <time.h>

#include "games/lua/hash_seed.h"

enum {
  STRIDE = 100,     // instructions between two checks
  SHORT_STRIDE = 5, // where one instruction can be slow
  LONG_STRING_BYTES = 16 * 1024,
  STRING_HEADER_BYTES = 32,
  // Shorter strings are shared, so whether one is allocated depends on the collector.
  UNSHARED_STRING_BYTES = 128,
  WORK_PER_CALL = 50,
  WORK_PER_OBJECT = 16,
  // A request that passes the memory limit is granted, so that the error can name a line.
  MEMORY_CEILING_BYTES = 4 * LIMIT_SCRIPT_MEMORY_BYTES,
};

// A last resort for work that no count sees, such as comparing long strings. Unlike the counts it
// depends on the machine, so it allows several times what counted work takes.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SLOWNESS 20
#else
#define SLOWNESS 1
#endif
#define CPU_GRACE_NS (SLOWNESS * 20 * MILLISECOND_NS)
#define CPU_PER_WORK_NS (SLOWNESS * 10)
// One hiccup of the machine must not void a round, so no one reading counts for more.
#define CPU_SLICE_CAP_NS (CPU_GRACE_NS / 2)

static const char too_much_memory[] = "the script needs more than 8 MiB of memory";
static const char too_long_string[] = "a string is longer than 256 KiB";
static const char too_much_work[] = "one call does too much work; is there an endless loop?";
static const char too_much_backlog[] = "the script does too much work for each second of play";
static const char too_slow[] = "the script takes too much processor time";

Budget *budget_of(lua_State *lua) {
  return *(Budget **)lua_getextraspace(lua);
}

static void note_breach(Budget *budget, const char *cause) {
  if (!budget->breach)
    budget->breach = cause;
}

static void check_work(Budget *budget) {
  if (budget->work > budget->work_limit)
    note_breach(budget,
                budget->work_limit < LIMIT_SCRIPT_WORK_PER_CALL ? too_much_backlog : too_much_work);
}

static int64_t read_ns(clockid_t clock) {
  struct timespec reading;
  clock_gettime(clock, &reading);
  return reading.tv_sec * SECOND_NS + reading.tv_nsec;
}

// The processor's clock is a system call, so it is read only when the free, coarse one has moved.
static void check_cpu(Budget *budget) {
  int64_t glance_ns = read_ns(CLOCK_MONOTONIC_COARSE);
  if (glance_ns != budget->glance_ns) {
    int64_t cpu_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (budget->cpu_read_ns)
      budget->cpu_used_ns += min_i64(cpu_ns - budget->cpu_read_ns, CPU_SLICE_CAP_NS);
    budget->cpu_read_ns = cpu_ns;
    if (budget->cpu_used_ns > CPU_GRACE_NS + CPU_PER_WORK_NS * (budget->backlog + budget->work))
      note_breach(budget, too_slow);
  }
  budget->glance_ns = glance_ns;
}

static void check_memory(Budget *budget) {
  if (budget->memory_bytes <= LIMIT_SCRIPT_MEMORY_BYTES || budget->breach)
    return;
  budget->work += LIMIT_SCRIPT_WORK_PER_CALL / 2;
  lua_gc(budget->lua, LUA_GCCOLLECT);
  if (budget->memory_bytes > LIMIT_SCRIPT_MEMORY_BYTES)
    note_breach(budget, too_much_memory);
}

static void on_stride(lua_State *lua, lua_Debug *where);

static void set_stride(Budget *budget, int stride) {
  lua_sethook(budget->lua, on_stride, LUA_MASKCOUNT, stride);
}

static int usual_stride(const Budget *budget) {
  return budget->has_long_strings ? SHORT_STRIDE : STRIDE;
}

static void raise_breach(Budget *budget) {
  // Whatever runs next, such as a __close handler, fails on its first instruction.
  set_stride(budget, 1);
  lua_pushstring(budget->lua, budget->breach);
  lua_error(budget->lua);
}

static void on_stride(lua_State *lua, lua_Debug *where) {
  (void)where;
  Budget *budget = budget_of(lua);
  int stride = lua_gethookcount(lua);
  if (stride != usual_stride(budget))
    set_stride(budget, usual_stride(budget));
  check_memory(budget);
  check_cpu(budget);
  budget_charge(lua, stride);
}

void budget_charge(lua_State *lua, int64_t work) {
  Budget *budget = budget_of(lua);
  budget->work += work;
  check_work(budget);
  if (budget->breach)
    raise_breach(budget);
}

void budget_charge_each(lua_State *lua, double count, double work) {
  if (count > 0)
    budget_charge(lua, count * work < INT32_MAX ? (int64_t)(count * work) : INT32_MAX);
}

void budget_check_string(lua_State *lua, double size) {
  if (size > LIMIT_SCRIPT_STRING_BYTES)
    note_breach(budget_of(lua), too_long_string);
  budget_charge(lua, 0);
}

static void charge_new_object(Budget *budget, size_t type, size_t size) {
  if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TUSERDATA)
    budget->work += WORK_PER_OBJECT;
  if (type != LUA_TSTRING || size < UNSHARED_STRING_BYTES)
    return;
  budget->work += (int64_t)(size / BYTES_PER_WORK);
  budget->has_long_strings |= size > LONG_STRING_BYTES;
  if (budget->metering && size > LIMIT_SCRIPT_STRING_BYTES + STRING_HEADER_BYTES)
    note_breach(budget, too_long_string);
}

// For a new block, `old_size` is the type of the object instead.
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  Budget *budget = context;
  bool had_long_strings = budget->has_long_strings;
  if (!block) {
    charge_new_object(budget, old_size, size);
    old_size = 0;
  }
  bool granted = size <= old_size || budget->pool.held_bytes + size <= MEMORY_CEILING_BYTES;
  if (granted)
    budget->memory_bytes += size - old_size;
  else
    note_breach(budget, too_much_memory);
  // An allocator may not raise an error, so the next instruction does.
  if (budget->metering && size > old_size &&
      (budget->breach || budget->memory_bytes > LIMIT_SCRIPT_MEMORY_BYTES ||
       budget->has_long_strings != had_long_strings))
    set_stride(budget, 1);
  return granted ? pool_resize(&budget->pool, block, old_size, size) : NULL;
}

lua_State *budget_new_state(Budget *budget, uint32_t salt) {
  budget->lua = hash_seed_new_state(allocate, budget, salt);
  *(Budget **)lua_getextraspace(budget->lua) = budget;
  return budget->lua;
}

void budget_close(Budget *budget) {
  if (budget->lua)
    lua_close(budget->lua);
  pool_free(&budget->pool);
}

static void drain(Budget *budget, int64_t wall_ns) {
  int64_t elapsed_ns = wall_ns - budget->drained_at_ns;
  if (elapsed_ns <= 0)
    return;
  budget->backlog =
      max_i64(0, budget->backlog - elapsed_ns / (SECOND_NS / LIMIT_SCRIPT_WORK_PER_SECOND));
  budget->cpu_used_ns = max_i64(0, budget->cpu_used_ns - elapsed_ns * SLOWNESS / 4);
  budget->drained_at_ns = wall_ns;
}

bool budget_is_strained(Budget *budget, int64_t wall_ns) {
  drain(budget, wall_ns);
  return budget->backlog > LIMIT_SCRIPT_WORK_BACKLOG / 4;
}

void budget_begin(Budget *budget, int64_t wall_ns, bool owed) {
  static _Thread_local const Budget *last_run;
  drain(budget, wall_ns);
  if (last_run != budget)
    pool_prefetch(&budget->pool);
  last_run = budget;
  budget->work = WORK_PER_CALL;
  budget->work_limit =
      min_i64(LIMIT_SCRIPT_WORK_PER_CALL, LIMIT_SCRIPT_WORK_BACKLOG - (owed ? budget->backlog : 0));
  // Calls that follow each other without a break hold the loop as one long call would.
  int64_t glance_ns = read_ns(CLOCK_MONOTONIC_COARSE);
  if (glance_ns != budget->glance_ns || !owed)
    budget->cpu_read_ns = budget->cpu_used_ns = 0;
  budget->glance_ns = glance_ns;
  budget->metering = true;
  set_stride(budget, usual_stride(budget));
}

void budget_end(Budget *budget, bool owed) {
  budget->metering = false;
  check_memory(budget);
  check_work(budget);
  check_cpu(budget);
  if (owed)
    budget->backlog += budget->work;
}
