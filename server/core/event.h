// Everything that can change a round.
#pragma once

#include "core/view.h"
#include "proto/json.h"

// These numbers are stored in journals: never change one.
typedef enum {
  EVENT_TICK = 1,      // time has passed
  EVENT_INPUT = 2,     // seat, value: seq, data (NULL if the input only uses up its seq)
  EVENT_PAUSE = 3,     // by the player
  EVENT_RESUME = 4,    // by the player
  EVENT_SCALE = 5,     // by the player; value: millionths
  EVENT_LEAVE = 6,     // seat: its connection is lost
  EVENT_RETURN = 7,    // seat
  EVENT_STALL = 8,     // value: ns, ending at at_ns, that the simulation does not get
  EVENT_OUTAGE = 9,    // value: ns of outage, ending at at_ns
  EVENT_RECOVERY = 10, // like EVENT_OUTAGE, and every connection is gone
  EVENT_HOST_PAUSE = 11,
  EVENT_HOST_RESUME = 12,
  EVENT_HOST_SCALE = 13, // value: millionths
  EVENT_ADD_TIME = 14,   // value: ns, on the deadline's clock
  EVENT_CLOSES = 15,     // value: the wall reading at which the window closes
  EVENT_LAG = 16,        // seat, value: its measured round trip in ns
  EVENT_END = 17,        // value: OUTCOME_ABANDONED or OUTCOME_VOID
  EVENT_VIEW = 18,       // seat: the viewer, value: 1 if plain (see GameProgram.journal_views)
  EVENT_NO_PAUSES = 19,  // the round is in a heat
  EVENT_KIND_END
} EventKind;

typedef struct {
  EventKind kind;
  int64_t at_ns; // since the round began; an instant in the round's past means its present
  int seat;
  int64_t value;
  const cJSON *data;
  View *view; // where EVENT_VIEW writes
} Event;

static inline bool event_is_gap(EventKind kind) {
  return kind == EVENT_STALL || kind == EVENT_OUTAGE || kind == EVENT_RECOVERY;
}

// What it means that the loop has not turned for `gap_ns`. The caller sets at_ns.
static inline Event gap_event(int64_t gap_ns) {
  if (gap_ns > STALL_LIMIT_NS)
    return (Event){EVENT_OUTAGE, .value = gap_ns};
  return gap_ns > GAP_CAP_NS ? (Event){EVENT_STALL, .value = gap_ns - GAP_CAP_NS}
                             : (Event){EVENT_TICK};
}
