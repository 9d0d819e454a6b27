// The daemon's main thread: it accepts connections for the workers, takes signals, reloads the
// config, reports to systemd, and stops everything in order. It runs no round.
#pragma once

#include "contest/contest.h"
#include "net/listener.h"
#include "net/tls.h"

typedef struct {
  Contest *contest;
  Listener *listener; // taken over
  Tls *tls;           // loaded already, or NULL for plain HTTP
  Config *(*read_config)(const char *path, Failure *failure);
  // Called once the daemon serves, with a base URL that reaches it from this machine.
  void (*ready)(void *context, const char *url);
  void *context;
} ServerOptions;

// Call before anything else starts a thread, so that a signal during start-up waits for the server.
void server_hold_signals(void);
// Serves until SIGTERM or SIGINT. When it returns, the contest is idle.
bool server_run(const ServerOptions *options, Failure *failure);
