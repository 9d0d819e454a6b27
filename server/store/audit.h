// What hosts have done. Functions return false only if SQL failed.
#pragma once

#include "proto/ids.h"
#include "store/store.h"

// No text is NULL when read. NULL is written as "".
typedef struct {
  Id id;                 // random, from the caller: adding an entry twice keeps one
  int64_t number, at_ms; // set by the store
  const char *actor, *action, *challenge;
  const char *player;  // whom it concerns; erasing that player clears this and `details`
  const char *details; // JSON
} AuditEntry;

bool audit_add(Sql *sql, const AuditEntry *entry);
// Newest first, with numbers below `before` (0 for the newest). An entry lasts for one call.
bool audit_list(Sql *sql, int64_t before, int limit,
                void (*visit)(void *context, const AuditEntry *entry), void *context);
