// The real contest and store on one thread and a virtual clock, with clients that keep what they
// hear. There is one at a time.
#pragma once

#include "contest/client.h"
#include "proto/buffer.h"

typedef struct {
  Client *client; // NULL once it has left
  Buffer heard;   // its messages, one a line
  int close_code; // 0 unless the daemon has closed it
} Visit;

Contest *virtual_open(const char *config_text, int64_t calendar_ms);
// Closes the visits too.
void virtual_close(void);
// Moves the clock in turns of the loop of `turn_ms` each, with a turn at both ends.
void virtual_pass(int64_t duration_ms, int64_t turn_ms);

Visit *visit_open(void);
__attribute__((format(printf, 2, 3))) void visit_say(Visit *visit, const char *format, ...);
void visit_leave(Visit *visit);
