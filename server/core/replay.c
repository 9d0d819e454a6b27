#include "core/replay.h"

bool replay_until(Round *round, JournalReader *reader, int64_t until_ns) {
  Event event;
  Failure refusal;
  for (size_t offset = reader->offset; journal_next(reader, &event); offset = reader->offset) {
    if (event.at_ns > until_ns) {
      journal_stop(reader);
      reader->offset = offset;
      return true;
    }
    round_apply(round, &event, NULL, &refusal);
  }
  return false;
}

bool replay_all(Round *round, const char *journal, size_t length) {
  JournalReader reader = {journal, length};
  replay_until(round, &reader, NEVER_NS);
  return !reader.damaged;
}
