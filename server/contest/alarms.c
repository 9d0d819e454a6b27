#include "contest/alarms.h"

#include <stddef.h>

void alarm_clear(Alarm *alarm) {
  if (!alarm->link)
    return;
  *alarm->link = alarm->next;
  if (alarm->next)
    alarm->next->link = alarm->link;
  alarm->link = NULL;
}

static void wheel_add(Wheel *wheel, Alarm *alarm) {
  alarm_clear(alarm);
  int64_t at_ms =
      max_i64((alarm->at_ns + MILLISECOND_NS - 1) / MILLISECOND_NS, wheel->cursor_ms + 1);
  alarm->link = &wheel->slots[at_ms % ALARM_SLOTS];
  alarm->next = *alarm->link;
  if (alarm->next)
    alarm->next->link = &alarm->next;
  *alarm->link = alarm;
}

void alarm_set(Alarms *alarms, Alarm *alarm, int64_t at_ns, bool urgent) {
  alarm->at_ns = at_ns;
  alarm->urgent = urgent;
  wheel_add(urgent ? &alarms->urgent : &alarms->usual, alarm);
}

void alarm_set_by(Alarms *alarms, Alarm *alarm, int64_t at_ns) {
  if (!alarm->link || at_ns < alarm->at_ns)
    alarm_set(alarms, alarm, at_ns, alarm->link && alarm->urgent);
}

static Alarm *wheel_take(Wheel *wheel, int64_t now_ns) {
  int64_t now_ms = now_ns / MILLISECOND_NS;
  for (;;) {
    Alarm *alarm = wheel->ringing;
    if (alarm && alarm->at_ns <= now_ns) {
      alarm_clear(alarm);
      return alarm;
    }
    if (alarm) {
      wheel_add(wheel, alarm); // for a later turn of the wheel
    } else if (wheel->cursor_ms < now_ms) {
      wheel->cursor_ms = max_i64(wheel->cursor_ms, now_ms - ALARM_SLOTS) + 1;
      Alarm **slot = &wheel->slots[wheel->cursor_ms % ALARM_SLOTS];
      wheel->ringing = *slot;
      *slot = NULL;
      if (wheel->ringing)
        wheel->ringing->link = &wheel->ringing;
    } else {
      return NULL;
    }
  }
}

Alarm *alarms_take(Alarms *alarms, int64_t now_ns, bool urgent_only) {
  Alarm *urgent = wheel_take(&alarms->urgent, now_ns);
  return urgent || urgent_only ? urgent : wheel_take(&alarms->usual, now_ns);
}

static int64_t wheel_next_ns(const Wheel *wheel, int64_t limit_ns) {
  int64_t at_ms = wheel->cursor_ms;
  if (wheel->ringing)
    return at_ms * MILLISECOND_NS;
  for (int i = 0; i < ALARM_SLOTS && ++at_ms * MILLISECOND_NS < limit_ns; i++) {
    if (wheel->slots[at_ms % ALARM_SLOTS])
      return at_ms * MILLISECOND_NS;
  }
  return limit_ns;
}

int64_t alarms_next_ns(const Alarms *alarms, int64_t limit_ns, bool urgent_only) {
  limit_ns = wheel_next_ns(&alarms->urgent, limit_ns);
  return urgent_only ? limit_ns : wheel_next_ns(&alarms->usual, limit_ns);
}
