#include "core/journal.h"

#include "proto/leb128.h"

// What a record has after its kind and instant.
enum { HAS_SEAT = 1, HAS_VALUE = 2, HAS_DATA = 4 };
static const uint8_t record_parts[EVENT_KIND_END] = {
    [EVENT_INPUT] = HAS_SEAT | HAS_VALUE | HAS_DATA,
    [EVENT_SCALE] = HAS_VALUE,
    [EVENT_LEAVE] = HAS_SEAT,
    [EVENT_RETURN] = HAS_SEAT,
    [EVENT_STALL] = HAS_VALUE,
    [EVENT_OUTAGE] = HAS_VALUE,
    [EVENT_RECOVERY] = HAS_VALUE,
    [EVENT_HOST_SCALE] = HAS_VALUE,
    [EVENT_ADD_TIME] = HAS_VALUE,
    [EVENT_CLOSES] = HAS_VALUE,
    [EVENT_LAG] = HAS_SEAT | HAS_VALUE,
    [EVENT_END] = HAS_VALUE,
    [EVENT_VIEW] = HAS_SEAT | HAS_VALUE,
};

void journal_add(Buffer *journal, const Event *event) {
  unsigned parts = record_parts[event->kind];
  leb128_add(journal, event->kind);
  leb128_add(journal, event->at_ns);
  if (parts & HAS_SEAT)
    leb128_add(journal, event->seat + 1);
  if (parts & HAS_VALUE)
    leb128_add(journal, event->value);
  if (parts & HAS_DATA) {
    // JSON as we write it has no raw newline, and the first one tells the writer to add no comma.
    buffer_add_byte(journal, '\n');
    if (event->data)
      json_tree(journal, NULL, event->data);
    buffer_add_byte(journal, '\n');
  }
}

static int64_t read_number(JournalReader *reader, int64_t max) {
  uint64_t number;
  if (leb128_read(reader->bytes, reader->length, &reader->offset, &number) &&
      number <= (uint64_t)max)
    return (int64_t)number;
  reader->damaged = true;
  return 0;
}

static void read_data(JournalReader *reader) {
  const char *start = reader->bytes + reader->offset, *end = NULL;
  size_t left = reader->length - reader->offset;
  if (left >= 2 && *start++ == '\n')
    end = memchr(start, '\n', left - 1);
  if (!end) {
    reader->damaged = true;
    return;
  }
  reader->offset = (size_t)(end + 1 - reader->bytes);
  if (end > start && !reader->skip_data) {
    Failure failure;
    reader->data = json_parse(start, (size_t)(end - start), &failure);
    reader->damaged |= !reader->data;
  }
}

bool journal_next(JournalReader *reader, Event *event) {
  journal_stop(reader);
  if (reader->damaged || reader->offset == reader->length)
    return false;
  *event = (Event){.kind = (EventKind)read_number(reader, EVENT_KIND_END - 1)};
  reader->damaged |= event->kind < EVENT_TICK;
  unsigned parts = record_parts[event->kind];
  event->at_ns = read_number(reader, NEVER_NS - 1);
  if (parts & HAS_SEAT)
    event->seat = (int)read_number(reader, LIMIT_SEATS) - 1;
  if (parts & HAS_VALUE)
    event->value = read_number(reader, NEVER_NS);
  if ((parts & HAS_DATA) && !reader->damaged)
    read_data(reader);
  event->data = reader->data;
  return !reader->damaged;
}

void journal_stop(JournalReader *reader) {
  cJSON_Delete(reader->data);
  reader->data = NULL;
}
