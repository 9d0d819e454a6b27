#include "store/settle.h"

#include <stdlib.h>

#include "proto/memory.h"
#include "proto/units.h"
#include "store/batches.h"
#include "store/journals.h"
#include "store/schema.h"

// A step takes about 2 ms, for which it may keep a worker off their core.
enum { READ_STEP_BATCHES = 16, WRITE_STEP_BYTES = 192 << 10 };
enum { MOST_BYTES_READ = 16 << 20, CHUNK_OVERHEAD_BYTES = 48, PIECES_FETCHED_AHEAD = 8 };

// Where a piece lies among the batches. Rounds 2^32 apart would only be cut into more chunks.
typedef struct {
  uint32_t round, at;
} Mark;

// A stable radix sort, so that each round's pieces stay in the order written.
static void sort_by_round(Buffer *buffer) {
  size_t count = buffer->length / sizeof(Mark);
  Mark *marks = (Mark *)buffer->bytes, *spare = memory_resize(NULL, buffer->length);
  uint32_t differing = 0;
  for (size_t i = 0; i < count; i++)
    differing |= marks[i].round ^ marks[0].round;
  for (int shift = 0; shift < 32 && differing >> shift; shift += 8) {
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(marks[i].round >> shift & 0xff) + 1]++;
    for (int digit = 0; digit < 256; digit++)
      starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
      spare[starts[marks[i].round >> shift & 0xff]++] = marks[i];
    Mark *sorted = spare;
    spare = marks;
    marks = sorted;
  }
  free(spare);
  *buffer = (Buffer){(char *)marks, buffer->length, buffer->length};
}

static bool has_piece(const Settlement *settlement) {
  return settlement->next < settlement->marks.length / sizeof(Mark);
}

static Piece next_piece(const Settlement *settlement) {
  const Mark *mark = (const Mark *)settlement->marks.bytes + settlement->next;
  if (settlement->next + PIECES_FETCHED_AHEAD < settlement->marks.length / sizeof(Mark))
    memory_prefetch(settlement->batches.bytes + mark[PIECES_FETCHED_AHEAD].at, 1);
  size_t at = mark->at;
  Piece piece = {0};
  batch_next(&BYTES(settlement->batches.bytes + at, settlement->batches.length - at), &piece);
  return piece;
}

static bool is_cut_short(const Settlement *settlement) {
  return settlement->batches.length >= MOST_BYTES_READ;
}

static void read_batches(Settlement *settlement, Sql *sql, int64_t node) {
  SqlRows *rows = SQL_QUERY(
      sql,
      "SELECT id, checksum, pieces FROM batches WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3",
      INT(max_i64(batch_first_id(node), settlement->last_batch + 1)), INT(batch_first_id(node + 1)),
      INT(READ_STEP_BATCHES));
  size_t start = settlement->batches.length;
  int count = 0;
  for (; sql_next(rows); count++) {
    settlement->last_batch = sql_integer(rows, 0);
    SqlValue batch = sql_value(rows, 2);
    if (journal_checksum(batch.bytes, batch.length) != sql_integer(rows, 1)) {
      // There is no telling whose inputs it held.
      SQL_RUN(
          sql,
          "UPDATE rounds SET journal = $3 WHERE running = 1 AND node = $1 AND first_batch <= $2",
          INT(node), INT(settlement->last_batch), INT(JOURNAL_DAMAGED));
      continue;
    }
    buffer_add(&settlement->batches, batch.bytes, batch.length);
  }
  size_t end = settlement->batches.length;
  SqlValue fresh = BYTES(end ? settlement->batches.bytes + start : "", end - start);
  Piece piece;
  for (size_t at = start; batch_next(&fresh, &piece); at = end - fresh.length)
    buffer_add(&settlement->marks, &(Mark){(uint32_t)piece.round, (uint32_t)at}, sizeof(Mark));
  settlement->read = is_cut_short(settlement) || count < READ_STEP_BATCHES;
  if (settlement->read)
    sort_by_round(&settlement->marks);
}

static void write_chunks(Settlement *settlement, Sql *sql) {
  size_t written = 0;
  Buffer chunk = {0};
  while (has_piece(settlement) && written < WRITE_STEP_BYTES) {
    const Piece first = next_piece(settlement);
    chunk.length = 0;
    for (; has_piece(settlement); settlement->next++) {
      Piece piece = next_piece(settlement);
      if (piece.round != first.round || piece.offset < first.offset ||
          !piece_append(&piece, first.offset, &chunk))
        break;
    }
    SQL_RUN(sql,
            "INSERT INTO chunks SELECT number, $2, $3, $4 FROM rounds"
            " WHERE number = $1 AND journal = 0 ON CONFLICT (round, start)"
            " DO UPDATE SET checksum = excluded.checksum, bytes = excluded.bytes"
            " WHERE length(excluded.bytes) > length(chunks.bytes)",
            INT(first.round), INT(first.offset), INT(journal_checksum(chunk.bytes, chunk.length)),
            BYTES(chunk.bytes, chunk.length));
    written += chunk.length + CHUNK_OVERHEAD_BYTES;
  }
  buffer_free(&chunk);
  SQL_RUN(sql, "UPDATE counters SET bytes = bytes + $1", INT(written));
}

bool settlement_step(Settlement *settlement, Sql *sql, int64_t node) {
  if (!settlement->read) {
    read_batches(settlement, sql, node);
    return settlement->last_batch && sql_ok(sql);
  }
  if (has_piece(settlement)) {
    write_chunks(settlement, sql);
    return sql_ok(sql);
  }
  SQL_RUN(sql, "DELETE FROM batches WHERE id >= $1 AND id <= $2", INT(batch_first_id(node)),
          INT(settlement->last_batch));
  bool more = is_cut_short(settlement);
  settlement_free(settlement);
  return more && sql_ok(sql);
}

void settlement_free(Settlement *settlement) {
  buffer_free(&settlement->batches);
  buffer_free(&settlement->marks);
  *settlement = (Settlement){0};
}

bool journals_settle(Sql *sql, int64_t node) {
  sql_lock(sql);
  Settlement settlement = {0};
  while (settlement_step(&settlement, sql, node)) {
  }
  settlement_free(&settlement);
  return sql_ok(sql);
}

void chunks_erase(Sql *sql, int64_t round) {
  SQL_RUN(sql, "UPDATE rounds SET journal = $2 WHERE number = $1", INT(round), INT(JOURNAL_ERASED));
  SQL_RUN(sql,
          "UPDATE counters SET bytes = bytes -"
          " (SELECT COALESCE(SUM(length(chunks.bytes) + $2), 0) FROM chunks WHERE round = $1)",
          INT(round), INT(CHUNK_OVERHEAD_BYTES));
  SQL_RUN(sql, "DELETE FROM chunks WHERE round = $1", INT(round));
}

int chunks_sweep(Sql *sql, SqlRows *rows, int64_t *last_round) {
  int64_t chosen[ROUNDS_IN_A_SWEEP];
  int seen = 0, count = 0;
  for (; sql_next(rows); seen++) {
    *last_round = sql_integer(rows, 0);
    if (sql_integer(rows, 1))
      chosen[count++] = *last_round;
  }
  for (int i = 0; i < count; i++)
    chunks_erase(sql, chosen[i]);
  if (seen < ROUNDS_IN_A_SWEEP)
    *last_round = 0;
  return count;
}
