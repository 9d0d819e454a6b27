// What a host can do. Each action is one row of host_actions.c, which makes it a route at
// /v1/admin/NAME, a verb of `tickd ctl` and, if it changes anything, an entry of the audit log.
#pragma once

#include "contest/control.h"
#include "net/http.h"

// X(constant, name, value's name, help). A field is a query argument, a JSON member and a flag.
#define HOST_FIELDS(X)                                                                             \
  X(SESSION, "session", "ID", "one running session")                                               \
  X(HEAT, "heat", "ID", "every session of a heat")                                                 \
  X(ATTEMPT, "attempt", "ID", "one attempt")                                                       \
  X(LOBBY, "lobby", "CODE", "one lobby")                                                           \
  X(CHALLENGE, "challenge", "NAME", "a challenge")                                                 \
  X(WINDOW, "window", "DATE", "one window of a repeating challenge, such as 2027-03-01")           \
  X(PLAYER, "player", "ID", "one player")                                                          \
  X(SECONDS, "seconds", "DURATION", "the time to add, such as 30 or 1m30s")                        \
  X(VALUE, "value", "SCALE", "the speed, from 0 to 16")                                            \
  X(FORMAT, "format", "FORMAT", "csv (the default) or jsonl")                                      \
  X(LIMIT, "limit", "N", "the most rows to list")                                                  \
  X(BEFORE, "before", "N", "the page that an earlier list gave as `next`")

#define X(constant, name, value_name, help) FIELD_##constant,
typedef enum { HOST_FIELDS(X) FIELD_COUNT } HostField;
#undef X
#define FIELD_BIT(field) (1u << (field))
extern const char *const host_field_names[FIELD_COUNT];

typedef struct HostCall HostCall;

typedef struct {
  const char *name;
  const char *summary;
  void (*run)(HostCall *call);
  // Sets of FIELD_BIT: it needs exactly one of `targets` and all of `required`.
  unsigned targets, required, optional;
  bool changes; // a POST, and audited
  ControlKind control;
  const char *list;    // the member of the reply that has its rows
  const char *columns; // the members of a row that `tickd ctl` prints; NULL for the raw reply
} HostAction;

// Ends with a row of zeroes.
extern const HostAction host_actions[];

// Fails, suggesting a name, if there is no such action.
const HostAction *host_action_find(const char *name, Failure *failure);
// `given` is a set of FIELD_BIT. In a message, `prefix` goes before each field's name.
bool host_action_accepts(const HostAction *action, unsigned given, const char *prefix,
                         Failure *failure);
// Appends the action's fields, such as "(session | heat) seconds [limit]".
void host_action_usage(Buffer *out, const HostAction *action, const char *prefix);
