#include <sodium.h>

#include "contest/admission.h"
#include "contest/client_state.h"
#include "proto/memory.h"

enum { CLOSE_POLICY = 1008, BYTES_PER_MESSAGE_OF_RATE = 256, WARM_BYTES = 448 };
#define JOIN_WITHIN_NS (30 * SECOND_NS)
#define MESSAGE_COST_NS (SECOND_NS / LIMIT_MESSAGES_PER_SECOND)

Errand client_errand(Client *client, void (*run)(Hall *, const Errand *)) {
  return (Errand){run, client, client->target, client->seat};
}

static void tell_place(Client *client, void (*run)(Hall *, const Errand *), int64_t value) {
  Errand errand = client_errand(client, run);
  errand.value = value;
  errand_send(client->hall, client->place_hall, &errand);
}

void client_close(Client *client, int code, const char *reason) {
  if (client->socket)
    client->transport->close(client->socket, code, reason);
  client->socket = NULL;
}

static void close_idle(Alarm *alarm) {
  Client *client = CONTAINER_OF(alarm, Client, idle_alarm);
  if (client->asking)
    client_await_join(client);
  else
    client_close(client, CLOSE_POLICY, "no join within 30 seconds");
}

void client_await_join(Client *client) {
  if (client->socket)
    alarm_set_by(&client->hall->alarms, &client->idle_alarm, client->hall->now_ns + JOIN_WITHIN_NS);
}

Client *client_open(Hall *hall, const Transport *transport, void *socket, const char *address) {
  hall_look_at_clock(hall);
  size_t address_size = strlen(address) + 1;
  Client *client = memory_zeroed(sizeof *client + address_size);
  *client = (Client){hall, 1, transport, socket, .idle_alarm = {.ring = close_idle}};
  memcpy(client->address, address, address_size);
  figure_add(&hall->figures.connections, 1);
  client_await_join(client);
  return client;
}

void client_closed(Client *client) {
  Hall *hall = client->hall;
  hall_look_at_clock(hall);
  client->socket = NULL;
  alarm_clear(&client->idle_alarm);
  figure_add(&hall->figures.connections, -1);
  if (client->role)
    tell_place(client, client->role->left, 0);
  client_release(client);
}

void client_drained(Client *client) {
  if (!client->missed_news || !client->role)
    return;
  hall_look_at_clock(client->hall);
  client->missed_news = false;
  tell_place(client, client->role->caught_up, 0);
}

void client_ping(Client *client) {
  if (!client->socket || client->pings_left == 0)
    return;
  client->pings_left--;
  randombytes_buf(&client->ping_nonce, sizeof client->ping_nonce);
  client->ping_sent_ns = client->hall->contest->clock->monotonic_ns();
  client->transport->ping(client->socket, client->ping_nonce);
}

void client_pong(Client *client, uint64_t nonce) {
  if (!client->ping_sent_ns || nonce != client->ping_nonce)
    return;
  hall_look_at_clock(client->hall);
  int64_t round_trip_ns = client->hall->now_ns - client->ping_sent_ns;
  client->ping_sent_ns = 0;
  if (client->role && client->role->measured)
    tell_place(client, client->role->measured, round_trip_ns);
  client_ping(client);
}

// A long message counts as several, which bounds what one client can add to the journal.
static bool keeps_to_rate(Client *client, size_t length) {
  int64_t now_ns = client->hall->now_ns;
  client->rate_ns = max_i64(client->rate_ns, now_ns) +
                    MESSAGE_COST_NS * (int64_t)(1 + length / BYTES_PER_MESSAGE_OF_RATE);
  return client->rate_ns - now_ns <= MESSAGE_COST_NS * LIMIT_MESSAGE_BURST;
}

typedef struct {
  const Role *role;
  char text[];
} Forwarded;

static void receive_forwarded(Hall *hall, const Errand *errand) {
  const Forwarded *forwarded = errand->bytes;
  Message message;
  Failure failure;
  if (message_read(&message, FROM_CLIENT, forwarded->text, errand->length - sizeof *forwarded,
                   &failure)) {
    forwarded->role->receive(hall, errand, &message);
    message_free(&message);
  }
}

static void pass_to_place(Client *client, const Message *message, const char *text, size_t length) {
  Hall *hall = client->hall;
  Errand errand = client_errand(client, receive_forwarded);
  if (client->place_hall == hall) {
    client->role->receive(hall, &errand, message);
    return;
  }
  hall->text.length = 0;
  buffer_add(&hall->text, &(Forwarded){client->role}, sizeof(Forwarded));
  buffer_add(&hall->text, text, length);
  errand.bytes = hall->text.bytes;
  errand.length = hall->text.length;
  errand_post(hall, client->place_hall, &errand);
}

static bool handle(Client *client, const Message *message, const char *text, size_t length,
                   Failure *failure) {
  const char *type = message_type_name(message->type);
  if (message->type == MESSAGE_JOIN || message->type == MESSAGE_REJOIN ||
      message->type == MESSAGE_WATCH) {
    if (client->role || client->asking)
      return FAIL(failure, ERROR_ALREADY_JOINED, "This connection has joined already.");
    client->asking = true;
    admit(client->hall, client, message, client->address);
    return true;
  }
  if (client->role && client->role->watching && message->type != MESSAGE_PING)
    return FAIL(failure, ERROR_READ_ONLY, "A spectator cannot send \"%s\".", type);
  if (!client->role || !client->role->receive)
    return FAIL(failure, ERROR_NOT_JOINED, "\"%s\" needs a round, and there is none yet.", type);
  // Each restart queues messages that cannot be dropped.
  if (message->type == MESSAGE_RESTART && client->transport->congested(client->socket))
    return FAIL(failure, ERROR_TOO_FAST, "Read the last round's messages before restarting.");
  pass_to_place(client, message, text, length);
  return true;
}

void client_warm(const Client *client) {
  id_map_prefetch(&client->hall->sessions, client->target);
  for (size_t i = 0; i < COUNT_OF(client->warm); i++)
    memory_prefetch(client->warm[i], WARM_BYTES);
}

void client_receive(Client *client, const char *text, size_t length) {
  Hall *hall = client->hall;
  if (!client->socket || hall->stopped)
    return;
  hall_look_at_clock(hall);
  Failure failure;
  Message message;
  if (!keeps_to_rate(client, length)) {
    failure_set(&failure, ERROR_TOO_FAST, "More than %d messages a second were sent.",
                LIMIT_MESSAGES_PER_SECOND);
    deliver_error(hall, client, &failure, 0);
    client_close(client, CLOSE_POLICY, "too many messages");
  } else if (!message_read(&message, FROM_CLIENT, text, length, &failure)) {
    deliver_error(hall, client, &failure, 0);
  } else {
    if (!handle(client, &message, text, length, &failure))
      deliver_error(hall, client, &failure, message.seq);
    message_free(&message);
  }
}
