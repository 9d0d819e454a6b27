// Reaching a client from any hall. Whoever keeps a client holds a reference; a client whose socket
// has closed takes messages and drops them.
#pragma once

#include "contest/hall_state.h"

// What to do with a message when the client is not reading.
typedef enum {
  DELIVER_ALWAYS, // queue it: there are only a few of these to a round
  DELIVER_ANSWER, // drop it
  DELIVER_NEWS,   // drop it, and have the client catch up later
  DELIVER_PATCH,  // likewise, and drop it until a whole view has been sent
  DELIVER_WHOLE,  // likewise; a whole view
} Delivery;

// Where a client belongs, and how that place hears from it. Each errand has the client, `target`
// and `seat`, and runs in the place's hall.
typedef struct {
  void (*left)(Hall *hall, const Errand *errand);
  void (*caught_up)(Hall *hall, const Errand *errand); // it missed messages, and can read again
  // NULL for a place that takes no messages.
  void (*receive)(Hall *hall, const Errand *errand, const Message *message);
  void (*measured)(Hall *hall, const Errand *errand); // value: the round trip in ns
  bool watching;
} Role;

// Both take NULL.
Client *client_retain(Client *client);
void client_release(Client *client);
Hall *client_hall(const Client *client);
const char *client_address(const Client *client);

// A hint of the memory that its messages will reach. It is only prefetched, so it may be freed.
void client_keep_warm(const Hall *from, Client *client, const void *session, const void *round);
// A hint that something is about to be delivered.
void client_prefetch(const Hall *from, const Client *client);
void deliver(Hall *from, Client *client, Delivery delivery, const Buffer *text);
void deliver_message(Hall *from, Client *client, Delivery delivery, const Message *message);
// `seq` is that of a refused input, or 0.
void deliver_error(Hall *from, Client *client, const Failure *failure, int64_t seq);

// Gives the client its place, in the hall `from`. Do this before sending it anything.
void client_place(Hall *from, Client *client, const Role *role, Id target, int seat);
// Refuses a join, rejoin or watch, or ends the client's place. It may ask again.
void client_turn_away(Hall *from, Client *client, const Failure *failure);
// Turns it away, toward another node.
void client_redirect(Hall *from, Client *client, const char *node);
// Tells the client that another has its seat, and closes it.
void client_replace(Hall *from, Client *client);
// Has the round trip measured; the role hears each result.
void client_measure(Hall *from, Client *client);
