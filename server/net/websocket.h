// The WebSocket connections of one worker: the Transport that its hall's clients speak through.
// libwebsockets reads their frames. What is sent to one of them in a row leaves in one write.
#pragma once

#include <libwebsockets.h>

#include "contest/hall.h"

typedef struct Sockets Sockets;
typedef struct Socket Socket;

// libwebsockets allocates this many zeroed bytes for each connection, and they are its Socket.
extern const size_t socket_size;

Sockets *sockets_new(Hall *hall);
void sockets_free(Sockets *sockets);
size_t sockets_count(const Sockets *sockets);
// Reads those that have input, ahead of the loop. Returns whether there were any.
bool sockets_sweep(Sockets *sockets, int epoll_fd);
// Writes what is held back. Call it before the loop sleeps.
void sockets_flush(Sockets *sockets);
// Pings the silent and drops the dead. Only between turns of the loop, and at least once a second.
// Returns whether work remains.
bool sockets_tend(Sockets *sockets, int64_t now_ns);
// Closes every connection, and any later one, with 1001.
void sockets_stop(Sockets *sockets);
// Drops those that are left. Only between turns of the loop.
void sockets_drop_all(Sockets *sockets);

// What libwebsockets reports.
void socket_opened(Socket *socket, Sockets *sockets, struct lws *wsi, const char *address);
// Returns whether the bytes ended a message.
bool socket_received(Socket *socket, const char *bytes, size_t length);
void socket_ponged(Socket *socket, const void *payload, size_t length);
// These two return whether to keep the connection.
bool socket_writable(Socket *socket);
bool socket_peer_closing(Socket *socket);
void socket_closed(Socket *socket);
