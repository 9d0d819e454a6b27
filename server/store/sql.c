#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "store/driver.h"

bool sql_ok(const Sql *sql) {
  return sql->fault == FAULT_NONE;
}

bool sql_fail(Sql *sql, Fault fault, const char *format, ...) {
  if (!sql_ok(sql))
    return false;
  char cause[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  sql->fault = fault;
  return FAIL(&sql->failure, ERROR_STORAGE, "%s", cause);
}

static bool injected_fault_is_due(Sql *sql, bool commit) {
  StoreFault *fault = &sql->injected;
  if (!fault->count || (fault->commits_only && !commit))
    return false;
  if (fault->after) {
    fault->after--;
    return false;
  }
  fault->count--;
  return true;
}

static void fail_as_injected(Sql *sql) {
  sql_fail(sql, FAULT_DATABASE, "the database failed: injected fault");
}

static SqlRows *find_statement(Sql *sql, const char *text) {
  size_t first = (uintptr_t)text * UINT64_C(0x9e3779b97f4a7c15) >> 40;
  for (size_t i = 0; i < STATEMENT_SLOTS; i++) {
    SqlRows *rows = &sql->statements[(first + i) % STATEMENT_SLOTS];
    if (!rows->text)
      *rows = (SqlRows){sql, text};
    if (rows->text == text)
      return rows;
  }
  abort();
}

static SqlRows *execute(Sql *sql, const char *text, const SqlValue *parameters, bool wants_rows) {
  SqlRows *rows = find_statement(sql, text);
  if (sql_ok(sql) && injected_fault_is_due(sql, false))
    fail_as_injected(sql);
  if (sql_ok(sql))
    sql->driver->execute(rows, parameters, wants_rows);
  return rows;
}

void sql_run(Sql *sql, const char *text, const SqlValue *parameters) {
  execute(sql, text, parameters, false);
}

SqlRows *sql_query(Sql *sql, const char *text, const SqlValue *parameters) {
  SqlRows *rows = execute(sql, text, parameters, true);
  if (!rows->open && rows->prepared) {
    rows->open = true;
    rows->next_open = sql->open_rows;
    sql->open_rows = rows;
  }
  return rows;
}

int64_t sql_first_integer(SqlRows *rows) {
  if (!sql_next(rows))
    return 0;
  int64_t value = sql_integer(rows, 0);
  rows->sql->driver->reset(rows);
  return value;
}

void sql_script(Sql *sql, const char *text) {
  if (sql_ok(sql))
    sql->driver->script(sql, text);
}

bool sql_next(SqlRows *rows) {
  return sql_ok(rows->sql) && rows->sql->driver->next(rows);
}

SqlValue sql_value(SqlRows *rows, int column) {
  return rows->sql->driver->value(rows, column);
}

int64_t sql_integer(SqlRows *rows, int column) {
  return sql_value(rows, column).integer;
}

const char *sql_text(SqlRows *rows, int column) {
  SqlValue value = sql_value(rows, column);
  return value.type == VALUE_TEXT && value.bytes ? value.bytes : "";
}

void sql_copy_text(SqlRows *rows, int column, char *text, size_t size) {
  snprintf(text, size, "%s", sql_text(rows, column));
}

void sql_copy_bytes(SqlRows *rows, int column, void *bytes, size_t size) {
  SqlValue value = sql_value(rows, column);
  if (value.length == size)
    memcpy(bytes, value.bytes, size);
  else
    sql_fail(rows->sql, FAULT_JOB, "the database is damaged: a value has the wrong length");
}

void sql_lock(Sql *sql) {
  if (sql_ok(sql) && !sql->locked && sql->driver->lock)
    sql->driver->lock(sql);
  sql->locked = true;
}

void sql_begin(Sql *sql, SqlAccess access) {
  assert(sql_ok(sql));
  sql->driver->begin(sql, access);
}

Fault sql_end(Sql *sql, Failure *failure) {
  for (; sql->open_rows; sql->open_rows = sql->open_rows->next_open) {
    sql->driver->reset(sql->open_rows);
    sql->open_rows->open = false;
  }
  bool injected = sql_ok(sql) && injected_fault_is_due(sql, true);
  if (sql_ok(sql) && (!injected || sql->injected.commit_lands))
    sql->driver->commit(sql);
  if (injected)
    fail_as_injected(sql);
  Fault fault = sql->fault;
  if (fault) {
    *failure = sql->failure;
    sql->driver->rollback(sql);
  }
  sql->fault = FAULT_NONE;
  sql->locked = false;
  return fault;
}

bool sql_is_url(const char *location) {
  return strncmp(location, "postgresql://", 13) == 0 || strncmp(location, "postgres://", 11) == 0;
}

Sql *sql_open(const char *location, const SystemClock *clock, Failure *failure) {
  Sql *sql = memory_zeroed(sizeof *sql);
  sql->driver = sql_is_url(location) ? &postgres_driver : &sqlite_driver;
  sql->location = string_copy(location);
  sql->clock = clock;
  sql->driver->open(sql);
  if (sql_ok(sql))
    return sql;
  *failure = sql->failure;
  sql_close(sql);
  return NULL;
}

void sql_close(Sql *sql) {
  if (!sql)
    return;
  for (size_t i = 0; i < STATEMENT_SLOTS; i++) {
    if (sql->statements[i].prepared)
      sql->driver->release(&sql->statements[i]);
  }
  sql->driver->close(sql);
  free(sql->location);
  free(sql);
}
