// What all workers share. The server owns it, and it does not change while they run.
#pragma once

#include "contest/hall.h"
#include "net/tls.h"

typedef struct Site {
  Contest *contest;
  Tls *tls;      // NULL for plain HTTP
  bool loopback; // only this machine can connect
  int64_t started_ms;
  // The main thread's mailbox, and what it runs there to read the config file again.
  Mailbox *main_mailbox;
  bool (*reload)(struct Site *site, Failure *failure);
} Site;

// Whether every worker's loop has turned lately. From any thread.
bool site_is_ticking(const Site *site);
