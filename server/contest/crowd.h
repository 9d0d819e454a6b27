// Many clients who are sent the same messages, each encoded once. A large crowd is served a slice
// at a time, so that rounds are not kept waiting.
#pragma once

#include "contest/delivery.h"

// How many sends are made before other work gets a turn.
enum { CROWD_SLICE = 96 };

// Start it with crowd_init.
typedef struct {
  Hall *hall;
  Client **members; // in order of arrival; NULL where one has left
  size_t length, count;
  struct Broadcast *first, *last;
  Alarm alarm;
} Crowd;

void crowd_init(Crowd *crowd, Hall *hall);
// The client gets no message that was broadcast before this.
void crowd_add(Crowd *crowd, Client *client);
// Returns whether it was there.
bool crowd_remove(Crowd *crowd, Client *client);
void crowd_broadcast(Crowd *crowd, Delivery delivery, const Buffer *text);
void crowd_turn_away(const Crowd *crowd, const Failure *failure);
bool crowd_is_being_served(const Crowd *crowd);
void crowd_free(Crowd *crowd);
