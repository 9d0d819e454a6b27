#include "contest/crowd.h"

#include <stdlib.h>

#include "proto/memory.h"

typedef struct Broadcast {
  struct Broadcast *next;
  Delivery delivery;
  size_t cursor, end;
  Buffer text;
} Broadcast;

static void drop_first(Crowd *crowd) {
  Broadcast *done = crowd->first;
  crowd->first = done->next;
  buffer_free(&done->text);
  free(done);
}

static void serve_slice(Alarm *alarm) {
  Crowd *crowd = CONTAINER_OF(alarm, Crowd, alarm);
  for (int sent = 0; crowd->first && sent < CROWD_SLICE; sent++) {
    Broadcast *broadcast = crowd->first;
    Client *member = crowd->members[broadcast->cursor++];
    if (member)
      deliver(crowd->hall, member, broadcast->delivery, &broadcast->text);
    if (broadcast->cursor == broadcast->end)
      drop_first(crowd);
  }
  // Counted from now, so that the crowd cannot hold the wheel back.
  if (crowd->first)
    alarm_set(&crowd->hall->alarms, alarm, crowd->hall->contest->clock->monotonic_ns(), false);
}

void crowd_init(Crowd *crowd, Hall *hall) {
  *crowd = (Crowd){hall, .alarm = {.ring = serve_slice}};
}

static void close_ranks(Crowd *crowd) {
  if (crowd->first || crowd->count == crowd->length)
    return;
  size_t kept = 0;
  for (size_t i = 0; i < crowd->length; i++) {
    if (crowd->members[i])
      crowd->members[kept++] = crowd->members[i];
  }
  crowd->length = kept;
}

void crowd_add(Crowd *crowd, Client *client) {
  close_ranks(crowd);
  crowd->members = memory_resize(crowd->members, (crowd->length + 1) * sizeof(Client *));
  crowd->members[crowd->length++] = client_retain(client);
  crowd->count++;
}

bool crowd_remove(Crowd *crowd, Client *client) {
  for (size_t i = 0; i < crowd->length; i++) {
    if (crowd->members[i] == client) {
      crowd->members[i] = NULL;
      crowd->count--;
      client_release(client);
      return true;
    }
  }
  return false;
}

void crowd_broadcast(Crowd *crowd, Delivery delivery, const Buffer *text) {
  close_ranks(crowd);
  if (crowd->count == 0)
    return;
  Broadcast *broadcast = memory_zeroed(sizeof *broadcast);
  *broadcast = (Broadcast){.delivery = delivery, .end = crowd->length};
  buffer_add(&broadcast->text, text->bytes, text->length);
  bool waiting = crowd->first != NULL;
  *(waiting ? &crowd->last->next : &crowd->first) = broadcast;
  crowd->last = broadcast;
  if (!waiting)
    serve_slice(&crowd->alarm);
}

void crowd_turn_away(const Crowd *crowd, const Failure *failure) {
  for (size_t i = 0; i < crowd->length; i++) {
    if (crowd->members[i])
      client_turn_away(crowd->hall, crowd->members[i], failure);
  }
}

bool crowd_is_being_served(const Crowd *crowd) {
  return crowd->first != NULL;
}

void crowd_free(Crowd *crowd) {
  alarm_clear(&crowd->alarm);
  while (crowd->first)
    drop_first(crowd);
  for (size_t i = 0; i < crowd->length; i++)
    client_release(crowd->members[i]);
  free(crowd->members);
}
