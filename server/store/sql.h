// One connection to a database, for the store's own files. Statements are written once, with $1,
// $2, ... in SQL that SQLite and PostgreSQL both take, and now_ms() is the database's clock.
//
// A failure sticks until the transaction ends: later statements do nothing and give no rows. So a
// function runs its statements in a row and ends with `return sql_ok(sql)`.
#pragma once

#include <stddef.h>

#include "proto/buffer.h"
#include "store/store.h"

typedef struct {
  enum { VALUE_END, VALUE_INTEGER, VALUE_TEXT, VALUE_BYTES } type;
  int64_t integer;
  const char *bytes; // NULL text is SQL's NULL
  size_t length;
} SqlValue;

static inline SqlValue sql_text_value(const char *text) {
  return (SqlValue){VALUE_TEXT, 0, text, text ? strlen(text) : 0};
}

#define INT(value) ((SqlValue){VALUE_INTEGER, (int64_t)(value)})
#define TEXT(text) sql_text_value(text)
#define BYTES(bytes, length) ((SqlValue){VALUE_BYTES, 0, (const char *)(bytes), length})

// A prepared statement and its rows, which last until it runs again or the transaction ends.
typedef struct SqlRows SqlRows;

// Each takes a text and its parameters. Statements are cached by the address of their text, so it
// must outlive the connection. SQL_RUN may not wait for the database: its failure can show later.
#define SQL_RUN(sql, ...) sql_run(sql, SQL_ARGUMENTS(__VA_ARGS__, {VALUE_END}))
#define SQL_QUERY(sql, ...) sql_query(sql, SQL_ARGUMENTS(__VA_ARGS__, {VALUE_END}))
// The first column of the first row, or 0.
#define SQL_INTEGER(sql, ...) sql_first_integer(SQL_QUERY(sql, __VA_ARGS__))
#define SQL_ARGUMENTS(text, ...) text, ((const SqlValue[]){__VA_ARGS__})

void sql_run(Sql *sql, const char *text, const SqlValue *parameters);
SqlRows *sql_query(Sql *sql, const char *text, const SqlValue *parameters);
int64_t sql_first_integer(SqlRows *rows);
// Runs statements that are not worth caching and have no parameters.
void sql_script(Sql *sql, const char *text);

bool sql_next(SqlRows *rows);
// A column of the current row; VALUE_END past the last.
SqlValue sql_value(SqlRows *rows, int column);
int64_t sql_integer(SqlRows *rows, int column);
const char *sql_text(SqlRows *rows, int column);
// Copies a text into `size` bytes, or a blob of exactly that size.
void sql_copy_text(SqlRows *rows, int column, char *text, size_t size);
void sql_copy_bytes(SqlRows *rows, int column, void *bytes, size_t size);

// Keeps other nodes out of all that follows this call, until the transaction ends. Call it before
// reading what a write depends on.
void sql_lock(Sql *sql);

bool sql_ok(const Sql *sql);

typedef enum {
  FAULT_NONE,
  FAULT_JOB,      // this work cannot be done, but other work can
  FAULT_DATABASE, // the disk or the connection: all work must wait
  FAULT_FENCED,
} Fault;

// Fails the transaction, unless it has failed already. Returns false.
__attribute__((format(printf, 3, 4))) bool sql_fail(Sql *sql, Fault fault, const char *format, ...);

typedef enum { SQL_READ, SQL_WRITE, SQL_WRITE_DURABLY } SqlAccess;

void sql_begin(Sql *sql, SqlAccess access);
// Commits, or undoes a transaction that has failed. Sets `failure` unless it returns FAULT_NONE.
Fault sql_end(Sql *sql, Failure *failure);

bool sql_is_url(const char *location);
// `location` is a postgresql:// URL or a file's path.
Sql *sql_open(const char *location, const SystemClock *clock, Failure *failure);
void sql_close(Sql *sql);
