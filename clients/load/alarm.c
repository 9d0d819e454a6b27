#include "clients/load/alarm.h"

#include <stddef.h>

static void insert(Alarm **list, Alarm *alarm) {
  alarm->next = *list;
  alarm->link = list;
  if (alarm->next)
    alarm->next->link = &alarm->next;
  *list = alarm;
}

void alarm_cancel(Alarm *alarm) {
  if (!alarm->link)
    return;
  *alarm->link = alarm->next;
  if (alarm->next)
    alarm->next->link = alarm->link;
  alarm->link = NULL;
}

void alarm_set(Wheel *wheel, Alarm *alarm, int64_t due_ns) {
  alarm_cancel(alarm);
  int64_t due_ms = (due_ns + MILLISECOND_NS - 1) / MILLISECOND_NS;
  alarm->due_ns = due_ms * MILLISECOND_NS;
  insert(&wheel->slots[max_i64(due_ms, wheel->reached_ms + 1) % WHEEL_SLOTS], alarm);
}

bool wheel_turn(Wheel *wheel, int64_t now_ns, int most) {
  while (most > 0) {
    Alarm *alarm = wheel->turning;
    if (alarm && alarm->due_ns > wheel->reached_ms * MILLISECOND_NS) {
      alarm_set(wheel, alarm, alarm->due_ns);
    } else if (alarm) {
      alarm_cancel(alarm);
      alarm->ring(alarm);
      most--;
    } else if (wheel->reached_ms < now_ns / MILLISECOND_NS) {
      Alarm **slot = &wheel->slots[++wheel->reached_ms % WHEEL_SLOTS];
      wheel->turning = *slot;
      *slot = NULL;
      if (wheel->turning)
        wheel->turning->link = &wheel->turning;
    } else {
      return true;
    }
  }
  return false;
}
