// The SQLite driver.
#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "proto/memory.h"
#include "proto/units.h"
#include "store/driver.h"

enum {
  APPLICATION_ID = 0x7469636b, // "tick"
  BUSY_TIMEOUT_MS = 5000,
  CHECKPOINT_PATIENCE_SECONDS = 60,
  FULL_CHECK_BYTES = 8 << 20, // reading more would slow every start
};

typedef struct {
  sqlite3 *database;
  bool durable;
} Connection;

static sqlite3 *database_of(Sql *sql) {
  return ((Connection *)sql->connection)->database;
}

static bool check(Sql *sql, int status) {
  int system_error = errno;
  const char *message = sqlite3_errmsg(database_of(sql));
  switch (status & 0xff) {
  case SQLITE_OK:
  case SQLITE_ROW:
  case SQLITE_DONE:
    return true;
  case SQLITE_FULL:
    return sql_fail(sql, FAULT_DATABASE, "the disk is full");
  case SQLITE_IOERR:
  case SQLITE_CANTOPEN:
    return sql_fail(sql, FAULT_DATABASE, "the disk failed: %s (%s)", message,
                    strerror(system_error));
  case SQLITE_CORRUPT:
  case SQLITE_NOTADB:
    return sql_fail(sql, FAULT_JOB, "the database is damaged: %s", message);
  case SQLITE_ERROR:
  case SQLITE_CONSTRAINT:
  case SQLITE_MISMATCH:
  case SQLITE_TOOBIG:
    return sql_fail(sql, FAULT_JOB, "the database refused a statement: %s", message);
  default:
    return sql_fail(sql, FAULT_DATABASE, "the database failed: %s", message);
  }
}

static void script(Sql *sql, const char *text) {
  check(sql, sqlite3_exec(database_of(sql), text, NULL, NULL, NULL));
}

static void prepare(SqlRows *rows) {
  // To SQLite $1 is a name, and ?1 a position.
  char *text = string_copy(rows->text);
  for (char *mark = text; (mark = strchr(mark, '$'));)
    *mark = '?';
  sqlite3_stmt *statement = NULL;
  check(rows->sql, sqlite3_prepare_v3(database_of(rows->sql), text, -1, SQLITE_PREPARE_PERSISTENT,
                                      &statement, NULL));
  rows->prepared = statement;
  free(text);
}

static int bind(sqlite3_stmt *statement, int index, const SqlValue *value) {
  if (value->type == VALUE_INTEGER)
    return sqlite3_bind_int64(statement, index, value->integer);
  if (value->type == VALUE_TEXT)
    return sqlite3_bind_text64(statement, index, value->bytes, value->length, SQLITE_STATIC,
                               SQLITE_UTF8);
  return sqlite3_bind_blob64(statement, index, value->length ? value->bytes : "", value->length,
                             SQLITE_STATIC);
}

static bool next(SqlRows *rows) {
  int status = sqlite3_step(rows->prepared);
  if (status == SQLITE_ROW)
    return true;
  if (status != SQLITE_DONE)
    check(rows->sql, status);
  sqlite3_reset(rows->prepared);
  return false;
}

static void reset(SqlRows *rows) {
  sqlite3_reset(rows->prepared);
}

static void execute(SqlRows *rows, const SqlValue *parameters, bool wants_rows) {
  if (!rows->prepared)
    prepare(rows);
  if (!rows->prepared)
    return;
  reset(rows);
  int count = sqlite3_bind_parameter_count(rows->prepared);
  for (int i = 0; i < count; i++) {
    int status = bind(rows->prepared, i + 1, &parameters[i]);
    if (status != SQLITE_OK)
      check(rows->sql, status);
  }
  if (!wants_rows && sql_ok(rows->sql) && next(rows))
    reset(rows);
}

static SqlValue value(SqlRows *rows, int column) {
  sqlite3_value *cell = sqlite3_column_value(rows->prepared, column);
  SqlValue result = {VALUE_TEXT};
  switch (sqlite3_value_type(cell)) {
  case SQLITE_INTEGER:
    return INT(sqlite3_value_int64(cell));
  case SQLITE_TEXT:
    result.bytes = (const char *)sqlite3_value_text(cell);
    break;
  case SQLITE_BLOB:
    result = BYTES(sqlite3_value_blob(cell), 0);
    break;
  default:
    return column < sqlite3_column_count(rows->prepared) ? result : (SqlValue){VALUE_END};
  }
  result.length = (size_t)sqlite3_value_bytes(cell);
  return result;
}

static void release(SqlRows *rows) {
  sqlite3_finalize(rows->prepared);
}

static void begin(Sql *sql, SqlAccess access) {
  Connection *connection = sql->connection;
  bool durable = access == SQL_WRITE_DURABLY;
  if (access != SQL_READ && durable != connection->durable) {
    script(sql, durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    if (sql_ok(sql))
      connection->durable = durable;
  }
  SQL_RUN(sql, access == SQL_READ ? "BEGIN" : "BEGIN IMMEDIATE");
}

static void commit(Sql *sql) {
  if (!sqlite3_get_autocommit(database_of(sql)))
    script(sql, "COMMIT");
}

static void rollback(Sql *sql) {
  sqlite3_exec(database_of(sql), "ROLLBACK", NULL, NULL, NULL);
}

static void now_ms(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)count, (void)arguments;
  const SystemClock *clock = sqlite3_user_data(context);
  sqlite3_result_int64(context, clock->calendar_ms());
}

// -1 if there is no such file.
static int64_t file_bytes(const char *path, const char *suffix) {
  Buffer name = {0};
  buffer_printf(&name, "%s%s", path, suffix);
  struct stat status;
  int64_t bytes = stat(buffer_text(&name), &status) == 0 ? status.st_size : -1;
  buffer_free(&name);
  return bytes;
}

static void open_database(Sql *sql) {
  Connection *connection = sql->connection = memory_zeroed(sizeof *connection);
  connection->durable = true;
  int64_t log_bytes = file_bytes(sql->location, "-wal");
  if (log_bytes > 0 && file_bytes(sql->location, "") == 0) {
    sql_fail(sql, FAULT_JOB, "the database is damaged: it is empty, but has a write-ahead log");
    return;
  }
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
  if (!check(sql, sqlite3_open_v2(sql->location, &connection->database, flags, NULL)))
    return;
  sqlite3 *database = connection->database;
  // Closing a database that is then refused must not move its log into it.
  sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, log_bytes >= 0, NULL);
  sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS);
  sqlite3_create_function(database, "now_ms", 0, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          (void *)sql->clock, now_ms, NULL, NULL);
}

static void close_database(Sql *sql) {
  sqlite3_close(database_of(sql));
  free(sql->connection);
}

static void check_every_page(Sql *sql) {
  SqlRows *rows = SQL_QUERY(sql, "PRAGMA quick_check(1)");
  if (sql_next(rows) && strcmp(sql_text(rows, 0), "ok") != 0) {
    const char *last_line = strrchr(sql_text(rows, 0), '\n');
    sql_fail(sql, FAULT_JOB, "the database is damaged: %s",
             last_line ? last_line + 1 : sql_text(rows, 0));
  }
}

// Reads down to the first and last row of each table: the last is where writing goes on.
static void check_table_ends(Sql *sql) {
  SqlRows *rows =
      SQL_QUERY(sql, "SELECT printf('SELECT * FROM \"%w\" LIMIT 1;', name) || iif(wr, '',"
                     " printf('SELECT * FROM \"%w\" ORDER BY rowid DESC LIMIT 1', name))"
                     " FROM pragma_table_list WHERE schema = 'main'");
  while (sql_next(rows))
    script(sql, sql_text(rows, 0));
}

static int64_t read_format(Sql *sql) {
  if (SQL_INTEGER(sql, "SELECT COUNT(*) FROM sqlite_master") == 0)
    return 0;
  if (SQL_INTEGER(sql, "PRAGMA application_id") != APPLICATION_ID)
    sql_fail(sql, FAULT_JOB, "the file is not a tickd database");
  if (file_bytes(sql->location, "") <= FULL_CHECK_BYTES)
    check_every_page(sql);
  else
    check_table_ends(sql);
  return SQL_INTEGER(sql, "PRAGMA user_version");
}

static void write_format(Sql *sql, int64_t version) {
  char text[96];
  snprintf(text, sizeof text, "PRAGMA application_id = %d; PRAGMA user_version = %d",
           APPLICATION_ID, (int)version);
  sql_script(sql, text);
}

static void accept_database(Sql *sql) {
  sqlite3_db_config(database_of(sql), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
  script(sql, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
              "PRAGMA cache_size = -800; PRAGMA journal_size_limit = 16777216");
}

static void compact(Sql *sql) {
  script(sql, "VACUUM");
  // A daemon answers so long a log with a checkpoint of its own, and SQLite does not wait for that.
  int64_t give_up_ns = real_clock.monotonic_ns() + CHECKPOINT_PATIENCE_SECONDS * SECOND_NS;
  while (SQL_INTEGER(sql, "PRAGMA wal_checkpoint(TRUNCATE)")) {
    if (real_clock.monotonic_ns() > give_up_ns)
      sql_fail(sql, FAULT_DATABASE, "another program is reading the database");
    sqlite3_sleep(10);
  }
}

const Driver sqlite_driver = {
    .open = open_database,
    .close = close_database,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .script = script,
    .execute = execute,
    .next = next,
    .value = value,
    .reset = reset,
    .release = release,
    .read_format = read_format,
    .write_format = write_format,
    .accept = accept_database,
    .compact = compact,
};
