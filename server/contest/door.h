// Whether a worker can take another round, judged by how busy it is, and when to ask again if not.
// It reads no clock.
#pragma once

#include <stdbool.h>

#include "proto/units.h"

// Start from `(Door){.noted_ns = now}`.
typedef struct {
  double load; // a running mean of the share of time that the worker is busy
  int64_t idle_ns, noted_ns;
  // A queue lasts from one refusal for as long as more follow.
  int64_t queue_began_ns, queue_ends_ns;
  double ceiling; // on the rounds, while there is a queue
} Door;

// `total_idle_ns` is how long the worker has had nothing to do, in all.
void door_note_idle(Door *door, int64_t now_ns, int64_t total_idle_ns, int64_t rounds);
// Whether the worker is busy enough for time on its core to be worth more than a quick answer.
bool door_is_crowded(const Door *door);
bool door_is_overloaded(const Door *door);
bool door_admits(const Door *door, int64_t now_ns, int64_t rounds);
// Returns the span over which those who are refused should spread their next tries.
int64_t door_refuse(Door *door, int64_t now_ns, int64_t rounds);
