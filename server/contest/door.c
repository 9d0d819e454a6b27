#include "contest/door.h"

#define CROWDED 0.33
// A worker this busy, for longer than a burst of joins takes, would soon keep inputs waiting.
#define OVERLOAD 0.88
#define LOAD_MEMORY_NS (500 * MILLISECOND_NS)
#define SHORTEST_SAMPLE_NS (50 * MILLISECOND_NS)
// With few rounds the load comes from elsewhere, and turning players away would not help.
enum { OVERLOAD_MIN_ROUNDS = 500 };

// A queue would rush in at every lull, and then stay. So it is let in only up to the number of
// rounds that has lately meant this load.
#define QUEUE_LOAD 0.84
#define CEILING_MEMORY_NS (3 * SECOND_NS)
#define QUEUE_GONE_NS (5 * SECOND_NS)
#define SHORTEST_SPREAD_NS (2 * SECOND_NS)
#define LONGEST_SPREAD_NS (29 * SECOND_NS)

static void follow(double *mean, double value, int64_t elapsed_ns, int64_t memory_ns) {
  *mean += (value - *mean) * (double)elapsed_ns / (double)(elapsed_ns + memory_ns);
}

void door_note_idle(Door *door, int64_t now_ns, int64_t total_idle_ns, int64_t rounds) {
  int64_t elapsed_ns = now_ns - door->noted_ns;
  if (elapsed_ns < SHORTEST_SAMPLE_NS)
    return;
  double busy = 1 - (double)(total_idle_ns - door->idle_ns) / (double)elapsed_ns;
  follow(&door->load, busy, elapsed_ns, LOAD_MEMORY_NS);
  follow(&door->ceiling, (double)rounds * QUEUE_LOAD / (door->load > 0.01 ? door->load : 0.01),
         elapsed_ns, CEILING_MEMORY_NS);
  door->idle_ns = total_idle_ns;
  door->noted_ns = now_ns;
}

bool door_is_crowded(const Door *door) {
  return door->load > CROWDED;
}

bool door_is_overloaded(const Door *door) {
  return door->load > OVERLOAD;
}

bool door_admits(const Door *door, int64_t now_ns, int64_t rounds) {
  return rounds < OVERLOAD_MIN_ROUNDS ||
         (!door_is_overloaded(door) &&
          (now_ns >= door->queue_ends_ns || (double)rounds < door->ceiling));
}

// Answering a crowd that asks every second would itself be an overload.
int64_t door_refuse(Door *door, int64_t now_ns, int64_t rounds) {
  if (now_ns >= door->queue_ends_ns) {
    door->queue_began_ns = now_ns;
    door->ceiling = (double)rounds;
  }
  door->queue_ends_ns = now_ns + QUEUE_GONE_NS;
  return min_i64(max_i64(now_ns - door->queue_began_ns, SHORTEST_SPREAD_NS), LONGEST_SPREAD_NS);
}
