#include "contest/alarms.h"

#include <stddef.h>

void alarm_clear(Alarms *alarms, Alarm *alarm) {
  if (!alarm->link)
    return;
  *alarm->link = alarm->next;
  if (alarm->next)
    alarm->next->link = alarm->link;
  alarm->link = NULL;
  alarms->urgent_counts[alarm->slot] -= alarm->urgent;
}

void alarm_set(Alarms *alarms, Alarm *alarm, int64_t at_ns, bool urgent) {
  alarm_clear(alarms, alarm);
  int64_t at_ms = max_i64((at_ns + MILLISECOND_NS - 1) / MILLISECOND_NS, alarms->cursor_ms + 1);
  alarm->at_ns = at_ns;
  alarm->urgent = urgent;
  alarm->slot = (uint16_t)(at_ms % ALARM_SLOTS);
  alarm->link = &alarms->slots[alarm->slot];
  alarm->next = *alarm->link;
  if (alarm->next)
    alarm->next->link = &alarm->next;
  *alarm->link = alarm;
  alarms->urgent_counts[alarm->slot] += urgent;
}

void alarm_set_by(Alarms *alarms, Alarm *alarm, int64_t at_ns) {
  if (!alarm->link || at_ns < alarm->at_ns)
    alarm_set(alarms, alarm, at_ns, false);
}

Alarm *alarms_take(Alarms *alarms, int64_t now_ns) {
  int64_t now_ms = now_ns / MILLISECOND_NS;
  for (;;) {
    Alarm *alarm = alarms->ringing;
    if (alarm && alarm->at_ns <= now_ns) {
      alarm_clear(alarms, alarm);
      return alarm;
    }
    if (alarm) {
      alarm_set(alarms, alarm, alarm->at_ns, alarm->urgent); // for a later turn of the wheel
    } else if (alarms->cursor_ms < now_ms) {
      alarms->cursor_ms = max_i64(alarms->cursor_ms, now_ms - ALARM_SLOTS) + 1;
      Alarm **slot = &alarms->slots[alarms->cursor_ms % ALARM_SLOTS];
      alarms->ringing = *slot;
      *slot = NULL;
      if (alarms->ringing)
        alarms->ringing->link = &alarms->ringing;
    } else {
      return NULL;
    }
  }
}

int64_t alarms_next_ns(const Alarms *alarms, int64_t limit_ns, bool urgent_only) {
  int64_t at_ms = alarms->cursor_ms;
  if (alarms->ringing)
    return at_ms * MILLISECOND_NS;
  for (int i = 0; i < ALARM_SLOTS && ++at_ms * MILLISECOND_NS < limit_ns; i++) {
    int64_t slot = at_ms % ALARM_SLOTS;
    if (urgent_only ? alarms->urgent_counts[slot] > 0 : alarms->slots[slot] != NULL)
      return at_ms * MILLISECOND_NS;
  }
  return limit_ns;
}
