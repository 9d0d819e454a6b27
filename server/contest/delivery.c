#include <stdlib.h>

#include "contest/client_state.h"
#include "contest/reports.h"
#include "proto/memory.h"

enum { CLOSE_REPLACED = 4000, ROUND_TRIP_SAMPLES = 4 };

Client *client_retain(Client *client) {
  if (client)
    client->references++;
  return client;
}

void client_release(Client *client) {
  if (client && --client->references == 0)
    free(client);
}

const char *client_address(const Client *client) {
  return client->address;
}

Hall *client_hall(const Client *client) {
  return client->hall;
}

void client_keep_warm(const Hall *from, Client *client, const void *session, const void *round) {
  if (client->hall == from) {
    client->warm[0] = session;
    client->warm[1] = round;
  }
}

void client_prefetch(const Hall *from, const Client *client) {
  if (client->hall == from)
    memory_prefetch(client->socket, 128);
}

static void send_text(Hall *hall, const Errand *errand) {
  Client *client = errand->client;
  Delivery delivery = (Delivery)errand->value;
  if (!client->socket || (delivery == DELIVER_PATCH && client->missed_patch))
    return;
  if (delivery != DELIVER_ALWAYS && client->transport->congested(client->socket)) {
    client->missed_news |= delivery != DELIVER_ANSWER;
    client->missed_patch |= delivery == DELIVER_PATCH || delivery == DELIVER_WHOLE;
    return;
  }
  if (delivery == DELIVER_WHOLE)
    client->missed_patch = false;
  client->transport->send(client->socket, errand->bytes, errand->length);
  figure_add(&hall->figures.messages_sent_total, 1);
  figure_add(&hall->figures.sent_bytes_total, (int64_t)errand->length);
}

void deliver(Hall *from, Client *client, Delivery delivery, const Buffer *text) {
  errand_send(from, client->hall,
              &(Errand){send_text, client, .value = delivery, .bytes = text->bytes,
                        .length = text->length});
}

void deliver_message(Hall *from, Client *client, Delivery delivery, const Message *message) {
  deliver(from, client, delivery, hall_encode(from, message));
}

void deliver_error(Hall *from, Client *client, const Failure *failure, int64_t seq) {
  Message error = error_message(failure);
  error.seq = seq;
  figure_add(&from->figures.errors_sent_total, 1);
  deliver_message(from, client, DELIVER_ANSWER, &error);
}

typedef struct {
  const Role *role;
  Hall *hall;
} Place;

static void take_place(Hall *hall, const Errand *errand) {
  Client *client = errand->client;
  const Place *place = errand->bytes;
  client->role = place->role;
  client->place_hall = place->hall;
  client->target = errand->target;
  client->seat = errand->seat;
  client->asking = false;
  alarm_clear(&client->idle_alarm);
  if (!client->socket) {
    Errand left = client_errand(client, client->role->left);
    errand_post(hall, client->place_hall, &left);
  }
}

void client_place(Hall *from, Client *client, const Role *role, Id target, int seat) {
  Place place = {role, from};
  errand_send(from, client->hall,
              &(Errand){take_place, client, target, seat, .bytes = &place, .length = sizeof place});
}

static void lose_place(Hall *hall, const Errand *errand) {
  (void)hall;
  errand->client->role = NULL;
  errand->client->asking = false;
  client_await_join(errand->client);
}

void client_turn_away(Hall *from, Client *client, const Failure *failure) {
  errand_send(from, client->hall, &(Errand){lose_place, client});
  deliver_error(from, client, failure, 0);
}

void client_redirect(Hall *from, Client *client, const char *node) {
  const Failure moved = {ERROR_MOVED,
                         .message = "Another node has this. Connect again with ?node=NODE."};
  Message error = error_message(&moved);
  error.node = node;
  errand_send(from, client->hall, &(Errand){lose_place, client});
  deliver_message(from, client, DELIVER_ANSWER, &error);
}

static void close_replaced(Hall *hall, const Errand *errand) {
  (void)hall;
  errand->client->role = NULL;
  client_close(errand->client, CLOSE_REPLACED, "replaced by a newer connection");
}

void client_replace(Hall *from, Client *client) {
  Failure failure;
  failure_set(&failure, ERROR_REPLACED, "This round is now being played somewhere else.");
  deliver_error(from, client, &failure, 0);
  errand_send(from, client->hall, &(Errand){close_replaced, client});
}

static void start_measuring(Hall *hall, const Errand *errand) {
  (void)hall;
  errand->client->pings_left = ROUND_TRIP_SAMPLES;
  client_ping(errand->client);
}

void client_measure(Hall *from, Client *client) {
  errand_send(from, client->hall, &(Errand){start_measuring, client});
}
