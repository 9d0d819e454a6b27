#include "store/journals.h"

#include <assert.h>
#include <endian.h>
#include <sodium.h>

#include "proto/leb128.h"
#include "store/batches.h"
#include "store/driver.h"
#include "store/schema.h"

void journal_batch_add(Buffer *batch, int64_t round_number, size_t offset, const char *bytes,
                       size_t length) {
  if (!length)
    return;
  leb128_add(batch, (uint64_t)round_number);
  leb128_add(batch, offset);
  leb128_add(batch, length);
  buffer_add(batch, bytes, length);
}

bool batch_next(SqlValue *batch, Piece *piece) {
  uint64_t round, offset, length;
  size_t at = 0;
  if (!leb128_read(batch->bytes, batch->length, &at, &round) ||
      !leb128_read(batch->bytes, batch->length, &at, &offset) ||
      !leb128_read(batch->bytes, batch->length, &at, &length) || !length ||
      length > batch->length - at)
    return false;
  *piece = (Piece){(int64_t)round, offset, length, batch->bytes + at};
  batch->bytes += at + length;
  batch->length -= at + length;
  return true;
}

int64_t batch_next_id(const Sql *sql) {
  return batch_first_id(sql->node) + sql->batch_count;
}

int64_t journal_checksum(const char *bytes, size_t length) {
  static const uint8_t key[crypto_shorthash_siphash24_KEYBYTES];
  uint64_t hash;
  crypto_shorthash_siphash24((uint8_t *)&hash, (const uint8_t *)(length ? bytes : ""), length, key);
  return (int64_t)le64toh(hash);
}

bool piece_append(const Piece *piece, size_t start, Buffer *bytes) {
  size_t end = start + bytes->length;
  if (piece->offset > end)
    return false;
  size_t known = end - piece->offset;
  if (known < piece->length)
    buffer_add(bytes, piece->bytes + known, piece->length - known);
  return true;
}

bool journals_write(Sql *sql, const Buffer *batch) {
  assert(sql->node);
  if (batch->length) {
    SQL_RUN(sql, "INSERT INTO batches VALUES ($1, $2, $3)", INT(batch_next_id(sql)),
            INT(journal_checksum(batch->bytes, batch->length)), BYTES(batch->bytes, batch->length));
    sql->batch_count++;
  }
  return sql_ok(sql);
}

static bool load_unsettled(Sql *sql, int64_t round, int64_t first_batch, Buffer *journal) {
  int64_t node = first_batch >> BATCH_COUNT_BITS;
  SqlRows *rows =
      SQL_QUERY(sql, "SELECT checksum, pieces FROM batches WHERE id >= $1 AND id < $2 ORDER BY id",
                INT(first_batch), INT(batch_first_id(node + 1)));
  bool whole = true;
  while (whole && sql_next(rows)) {
    SqlValue batch = sql_value(rows, 1);
    whole = journal_checksum(batch.bytes, batch.length) == sql_integer(rows, 0);
    for (Piece piece; whole && batch_next(&batch, &piece);)
      whole = piece.round != round || piece_append(&piece, 0, journal);
  }
  return whole;
}

bool journals_load(Sql *sql, int64_t round_number, Buffer *journal, bool *whole) {
  SqlRows *rows =
      SQL_QUERY(sql,
                "SELECT journal, first_batch, start, checksum, bytes,"
                " (SELECT MAX(id) FROM batches WHERE id < (SELECT (node + 1) * $2 FROM rounds "
                "WHERE number = $1))"
                " FROM rounds LEFT JOIN chunks ON round = number WHERE number = $1 ORDER BY start",
                INT(round_number), INT(batch_first_id(1)));
  Buffer own = {0};
  int64_t first_batch = 0, last_batch = 0;
  *whole = true;
  while (*whole && sql_next(rows)) {
    first_batch = sql_integer(rows, 1);
    last_batch = sql_integer(rows, 5);
    SqlValue chunk = sql_value(rows, 4);
    Piece piece = {round_number, (size_t)sql_integer(rows, 2), chunk.length, chunk.bytes};
    *whole =
        sql_integer(rows, 0) == JOURNAL_KEPT &&
        (!chunk.length || (journal_checksum(chunk.bytes, chunk.length) == sql_integer(rows, 3) &&
                           piece_append(&piece, 0, &own)));
  }
  *whole = *whole && first_batch &&
           (last_batch < first_batch || load_unsettled(sql, round_number, first_batch, &own));
  buffer_add(journal, own.bytes, own.length);
  buffer_free(&own);
  return sql_ok(sql);
}
