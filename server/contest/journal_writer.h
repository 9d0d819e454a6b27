// Gathers the journal records of a hall's rounds into batches, writes one every 50 ms with the
// news that the hall is alive, and tells sessions which inputs are stored.
#pragma once

#include "contest/hall_state.h"

typedef struct JournalWriter JournalWriter;

// An input that will be stored when the present batch is.
typedef struct {
  Id session;
  int seat;
  int64_t seq;
  int64_t notice_ns; // when to say so, if no other message has
} Promise;

JournalWriter *journal_writer_new(Hall *hall);
void journal_writer_free(JournalWriter *writer);
// Call when a round begins: it writes for as long as the hall has running rounds.
void journal_writer_wake(JournalWriter *writer);
void journal_writer_add(JournalWriter *writer, int64_t round_number, size_t offset,
                        const Buffer *records);
void journal_writer_promise(JournalWriter *writer, Promise promise);
// Submits what is gathered, so that it commits before any job submitted later.
void journal_writer_flush(JournalWriter *writer);
