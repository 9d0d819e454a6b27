#include "contest/journal_writer.h"

#include <stdlib.h>

#include "contest/session.h"
#include "proto/memory.h"
#include "store/journals.h"
#include "store/nodes.h"

#define BATCH_PERIOD_NS (50 * MILLISECOND_NS)
// With nothing to journal, only the start of a possible outage needs placing.
#define ALIVE_PERIOD_NS (100 * MILLISECOND_NS)

struct JournalWriter {
  Hall *hall;
  Alarm alarm;
  Buffer batch, promises;
  int batches_under_way;
  int64_t flushed_ns;
  int64_t written_ns; // the store thread's own: this hall's journals are whole up to here
};

typedef struct {
  StoreJob job;
  JournalWriter *writer;
  Buffer batch, promises;
  int64_t gathered_ns;
  bool last; // the hall has no running rounds
} BatchJob;

static bool write_batch(StoreJob *job, Sql *sql) {
  BatchJob *batch = (BatchJob *)job;
  const Contest *contest = batch->writer->hall->contest;
  batch->writer->written_ns = batch->last ? NEVER_NS : batch->gathered_ns;
  // A hall that is behind may have a gap that it has yet to journal.
  int64_t alive_ns = batch->gathered_ns;
  for (int i = 0; i < contest->hall_count; i++)
    alive_ns = min_i64(alive_ns, contest->halls[i]->journal_writer->written_ns);
  return (!batch->batch.length || journals_write(sql, &batch->batch)) &&
         nodes_record_alive(sql, alive_ns);
}

static void keep_promises(StoreJob *job) {
  BatchJob *batch = (BatchJob *)job;
  batch->writer->batches_under_way--;
  const Promise *promises = (const Promise *)batch->promises.bytes;
  for (size_t i = 0; i < batch->promises.length / sizeof(Promise) && !job->failure.code; i++)
    session_note_stored(batch->writer->hall, &promises[i]);
  buffer_free(&batch->batch);
  buffer_free(&batch->promises);
  free(batch);
}

void journal_writer_flush(JournalWriter *writer) {
  Hall *hall = writer->hall;
  bool running = hall->figures.running_rounds > 0;
  if (!running && !writer->batch.length && writer->flushed_ns == 0)
    return;
  BatchJob *batch = memory_zeroed(sizeof *batch);
  *batch = (BatchJob){{.mode = STORE_JOURNAL, .run = write_batch, .done = keep_promises},
                      writer,
                      writer->batch,
                      writer->promises,
                      hall->now_ns,
                      !running};
  writer->batch = writer->promises = (Buffer){0};
  writer->flushed_ns = running ? hall->now_ns : 0;
  writer->batches_under_way++;
  contest_submit(hall, &batch->job);
}

static void ring(Alarm *alarm) {
  JournalWriter *writer = CONTAINER_OF(alarm, JournalWriter, alarm);
  Hall *hall = writer->hall;
  if (hall->stopped)
    return;
  bool due = writer->batch.length ||
             hall->now_ns - writer->flushed_ns > ALIVE_PERIOD_NS - BATCH_PERIOD_NS / 2;
  // While the disk is slow or failing, one batch grows in place of a queue of them.
  if (due && writer->batches_under_way == 0)
    journal_writer_flush(writer);
  if (hall->figures.running_rounds > 0 || writer->flushed_ns || writer->batch.length)
    journal_writer_wake(writer);
}

void journal_writer_wake(JournalWriter *writer) {
  alarm_set_by(&writer->hall->alarms, &writer->alarm, writer->hall->now_ns + BATCH_PERIOD_NS);
}

JournalWriter *journal_writer_new(Hall *hall) {
  JournalWriter *writer = memory_zeroed(sizeof *writer);
  *writer = (JournalWriter){hall, {.ring = ring}, .written_ns = NEVER_NS};
  return writer;
}

void journal_writer_free(JournalWriter *writer) {
  buffer_free(&writer->batch);
  buffer_free(&writer->promises);
  free(writer);
}

void journal_writer_add(JournalWriter *writer, int64_t round_number, size_t offset,
                        const Buffer *records) {
  journal_batch_add(&writer->batch, round_number, offset, records->bytes, records->length);
}

void journal_writer_promise(JournalWriter *writer, Promise promise) {
  buffer_add(&writer->promises, &promise, sizeof promise);
}
