// A journal is a round's events as bytes, one record after another. docs/results.md has the format.
#pragma once

#include "core/event.h"

#define JOURNAL_FORMAT 1

void journal_add(Buffer *journal, const Event *event);

// Start with `(JournalReader){bytes, length}`.
typedef struct {
  const char *bytes;
  size_t length, offset;
  bool skip_data; // leave inputs' data unparsed
  bool damaged;
  cJSON *data;
} JournalReader;

// Returns false at the end, or at a damaged record. `event` is valid until the next call.
bool journal_next(JournalReader *reader, Event *event);
// Needed only when stopping before journal_next has returned false.
void journal_stop(JournalReader *reader);
