// One WebSocket connection, as a hall sees it. Its session may be in another hall.
#pragma once

#include "contest/hall.h"

typedef struct Client Client;

// `transport` is static. `address` is copied; it is the peer's, or the one a trusted proxy gave.
Client *client_open(Hall *hall, const Transport *transport, void *socket, const char *address);
// A hint that a message is about to be received.
void client_warm(const Client *client);
// One whole text message, of at most LIMIT_MESSAGE_BYTES.
void client_receive(Client *client, const char *text, size_t length);
void client_pong(Client *client, uint64_t nonce);
void client_drained(Client *client);
// Frees the client.
void client_closed(Client *client);
