// A timing wheel with a slot for each millisecond: setting and clearing an alarm cost the same
// however many there are. Alarms name an instant, so being late once delays nothing after it.
#pragma once

#include <stdbool.h>

#include "proto/units.h"

// Embedded in whatever it wakes. Zero it and set `ring`.
typedef struct Alarm {
  struct Alarm *next, **link;
  int64_t at_ns;
  void (*ring)(struct Alarm *alarm);
  bool urgent; // it rings before all that are not, however many are overdue
} Alarm;

enum { ALARM_SLOTS = 4096 };

typedef struct {
  int64_t cursor_ms; // the slot being rung
  Alarm *ringing, *slots[ALARM_SLOTS];
} Wheel;

// Zero it.
typedef struct {
  Wheel usual, urgent;
} Alarms;

// Replaces the alarm's earlier setting. One in the past rings within a millisecond.
void alarm_set(Alarms *alarms, Alarm *alarm, int64_t at_ns, bool urgent);
// Sets it, unless it is set for sooner.
void alarm_set_by(Alarms *alarms, Alarm *alarm, int64_t at_ns);
void alarm_clear(Alarm *alarm);
// Clears and returns an alarm that is due, or NULL.
Alarm *alarms_take(Alarms *alarms, int64_t now_ns, bool urgent_only);
// The alarm that is likely to be taken next, or NULL.
static inline const Alarm *alarms_peek(const Alarms *alarms) {
  return alarms->usual.ringing;
}
// The first instant, up to `limit_ns`, at which an alarm (or an urgent one) may be due.
int64_t alarms_next_ns(const Alarms *alarms, int64_t limit_ns, bool urgent_only);
