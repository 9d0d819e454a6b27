#include "store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/folder.h"
#include "store/internal.h"
#include "store/schema.h"

bool store_backup(Store *store, const char *path, Failure *failure) {
  if (store_is_shared(store))
    return FAIL(failure, ERROR_STORAGE, "this store is on PostgreSQL: back it up with pg_dump");
  if (access(path, F_OK) == 0)
    return FAIL(failure, ERROR_STORAGE, "%s exists already", path);
  // Under another name until it is whole. A path that begins with "file:" would be a URI.
  Buffer draft = {0};
  buffer_printf(&draft, "%s%s.partial-XXXXXX", *path == '/' ? "" : "./", path);
  int file = mkostemp(buffer_text(&draft), O_CLOEXEC);
  bool done = file >= 0 || folder_cannot("write", path, failure);
  if (done) {
    SQL_RUN(store->writer.sql, "VACUUM INTO $1", TEXT(draft.bytes));
    done = !sql_end(store->writer.sql, failure) &&
           ((fsync(file) == 0 && rename(draft.bytes, path) == 0) ||
            folder_cannot("write", path, failure));
    close(file);
    if (!done)
      unlink(draft.bytes);
  }
  buffer_free(&draft);
  return done;
}

bool store_compact(Store *store, Failure *failure) {
  store->writer.sql->driver->compact(store->writer.sql);
  return !sql_end(store->writer.sql, failure);
}

// Keeps a statement's text, which must outlive the connections.
static const char *keep(Buffer *texts, Buffer *text) {
  char *kept = buffer_text(text);
  buffer_add(texts, &kept, sizeof kept);
  *text = (Buffer){0};
  return kept;
}

static int64_t copy_table(Sql *from, Sql *to, const char *table, Buffer *texts) {
  Buffer text = {0};
  buffer_printf(&text, "SELECT 1 FROM %s LIMIT 1", table);
  if (SQL_INTEGER(to, keep(texts, &text)))
    sql_fail(to, FAULT_JOB, "the PostgreSQL database is in use already: give an empty one");
  buffer_printf(&text, "SELECT * FROM %s", table);
  SqlRows *rows = SQL_QUERY(from, keep(texts, &text));
  const char *insert = NULL;
  int64_t count = 0;
  for (; sql_ok(to) && sql_next(rows); count++) {
    SqlValue values[MOST_PARAMETERS + 1] = {0};
    int width = 0;
    while (width < MOST_PARAMETERS && (values[width] = sql_value(rows, width)).type != VALUE_END)
      width++;
    if (!insert) {
      buffer_printf(&text, "INSERT INTO %s VALUES (", table);
      for (int column = 1; column <= width; column++)
        buffer_printf(&text, "$%d%s", column, column < width ? ", " : ")");
      insert = keep(texts, &text);
    }
    sql_run(to, insert, values);
  }
  return count;
}

static bool copy_all(Sql *from, Sql *to, Buffer *texts, int64_t *row_count, Failure *failure) {
  sql_begin(from, SQL_READ);
  sql_begin(to, SQL_WRITE_DURABLY);
  sql_lock(to);
  SQL_RUN(to, "DELETE FROM counters WHERE round = 0 AND node = 0");
  *row_count = 0;
  for (const char *const *table = schema_tables; *table; table++)
    *row_count += copy_table(from, to, *table, texts);
  // So that the first node to start takes over the rounds that were running.
  SQL_RUN(to, "UPDATE nodes SET lease_ms = 0");
  sql_script(to, "ANALYZE");
  if (sql_end(from, failure))
    sql_fail(to, FAULT_JOB, "%s", failure->message);
  return !sql_end(to, failure);
}

bool store_move(Store *store, const char *url, int64_t *row_count, Failure *failure) {
  if (store_is_shared(store))
    return FAIL(failure, ERROR_STORAGE, "this store is on PostgreSQL already");
  if (!sql_is_url(url))
    return FAIL(failure, ERROR_BAD_FIELD, "the new store must be a postgresql:// URL");
  if ((store->folder_lock = folder_lock(store->state_dir, failure)) < 0)
    return false;
  Sql *from = sql_open(store->writer.sql->location, store->clock, failure);
  Sql *to = from ? sql_open(url, store->clock, failure) : NULL;
  Buffer texts = {0};
  bool moved = to && schema_prepare(to, failure) && copy_all(from, to, &texts, row_count, failure);
  sql_close(from);
  sql_close(to);
  for (size_t i = 0; i < texts.length / sizeof(char *); i++)
    free(((char **)texts.bytes)[i]);
  buffer_free(&texts);
  return moved;
}
