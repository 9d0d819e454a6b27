// The inside of a client, for client.c (what it sends) and delivery.c (what it is sent).
#pragma once

#include "contest/delivery.h"

// Other halls read only `hall`, `references` and `address`.
struct Client {
  Hall *hall;
  atomic_int references;
  const Transport *transport;
  void *socket; // NULL once closing

  const Role *role;
  Hall *place_hall;
  Id target;
  const void *warm[2]; // see client_keep_warm
  int seat;
  bool asking; // its join, rejoin or watch is being decided
  bool missed_news, missed_patch;

  int pings_left;
  uint64_t ping_nonce;
  int64_t ping_sent_ns;
  int64_t rate_ns; // when its messages so far would have been sent, at the highest rate allowed
  Alarm idle_alarm;
  char address[];
};

// An errand for the client's place.
Errand client_errand(Client *client, void (*run)(Hall *, const Errand *));
void client_close(Client *client, int code, const char *reason);
void client_ping(Client *client);
// Closes the client unless it finds a place in time.
void client_await_join(Client *client);
