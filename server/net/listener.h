// The listening sockets. They are ours and not libwebsockets', which may bind more than it is told
// to, takes no socket from systemd, and spins when descriptors run out.
#pragma once

#include <uv.h>

#include "base/address.h"
#include "proto/errors.h"

typedef struct Listener Listener;

// Takes the sockets that systemd passed, or else binds "HOST:PORT".
Listener *listener_open(const char *host_and_port, Failure *failure);
// What the first socket is really bound to.
Address listener_address(const Listener *listener);
int listener_port(const Listener *listener);
bool listener_is_loopback(const Listener *listener);

// Calls `accepted` with each new connection, which it then owns.
void listener_start(Listener *listener, uv_loop_t *loop, void (*accepted)(void *context, int fd),
                    void *context);
// Frees the listener; if it was started, in the loop's next turn.
void listener_close(Listener *listener);
