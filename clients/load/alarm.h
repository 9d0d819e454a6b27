// The tester's schedule: alarms on a wheel of milliseconds. An alarm is told when it was due, so
// that a delay of the tester's own is measured and never hidden.
#pragma once

#include <stdbool.h>

#include "proto/units.h"

// Lives inside whatever it wakes. All zero but for `ring` is an alarm that is not set.
typedef struct Alarm Alarm;
struct Alarm {
  Alarm *next, **link;
  int64_t due_ns;
  void (*ring)(Alarm *alarm);
};

enum { WHEEL_SLOTS = 1024 };
typedef struct {
  Alarm *slots[WHEEL_SLOTS];
  Alarm *turning; // what is left of the slot of `reached_ms`
  int64_t reached_ms;
} Wheel;

// `due_ns` is rounded up to a millisecond. One in the past rings at the next turn.
void alarm_set(Wheel *wheel, Alarm *alarm, int64_t due_ns);
void alarm_cancel(Alarm *alarm);
// Rings at most `most` of the alarms that are due. Returns false if more may be.
bool wheel_turn(Wheel *wheel, int64_t now_ns, int most);
