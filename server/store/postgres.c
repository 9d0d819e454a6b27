// The PostgreSQL driver. Statements are pipelined: it waits only for those that give rows.
#include <endian.h>
#include <inttypes.h>
#include <libpq-fe.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "proto/units.h"
#include "store/driver.h"
#include "store/nodes.h"

enum { TYPE_BYTEA = 17, TYPE_BIGINT = 20, TYPE_TEXT = 25, BINARY = 1, MOST_UNANSWERED = 1000 };

// A node that freezes in a transaction must not keep its locks. Every statement here is written for
// its index and its order of tables, which the planner cannot tell while tables are new.
static const char session_settings[] =
    "SELECT set_config('idle_in_transaction_session_timeout', '2s', false),"
    " set_config('lock_timeout', '3s', false), set_config('jit', 'off', false),"
    " set_config('enable_seqscan', 'off', false), set_config('enable_bitmapscan', 'off', false),"
    " set_config('enable_sort', 'off', false), set_config('enable_hashjoin', 'off', false),"
    " set_config('enable_mergejoin', 'off', false), set_config('join_collapse_limit', '1', false),"
    " set_config('plan_cache_mode', 'force_generic_plan', false)";

typedef struct {
  PGconn *link;
  int64_t generation; // of the link; statements are prepared anew on each
  int unanswered;
  bool lock_timed_out;
} Connection;

typedef struct {
  char name[8];
  int64_t generation;
  PGresult *result;
  int row;
} Prepared;

static PGconn *link_of(Sql *sql) {
  return ((Connection *)sql->connection)->link;
}

static void fail_link(Sql *sql) {
  const char *message = PQerrorMessage(link_of(sql));
  sql_fail(sql, FAULT_DATABASE, "PostgreSQL cannot be reached: %.*s", (int)strcspn(message, "\n"),
           message);
}

static void fail_statement(Sql *sql, const PGresult *result) {
  const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (!state) {
    fail_link(sql);
    return;
  }
  // Classes of error that are the connection's, the server's or another transaction's doing.
  bool passing = strstr("08 25 40 53 55 57 58", (char[]){state[0], state[1], '\0'});
  ((Connection *)sql->connection)->lock_timed_out |= strcmp(state, "55P03") == 0;
  sql_fail(sql, passing ? FAULT_DATABASE : FAULT_JOB, "PostgreSQL says: %s",
           PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
}

// Waits for all that was sent, and returns the last result, or NULL.
static PGresult *await(Sql *sql) {
  Connection *connection = sql->connection;
  PGresult *last = NULL;
  connection->unanswered = 0;
  bool synced = false, sent = PQpipelineSync(connection->link);
  // One NULL follows each statement's result. Two mean that no more will come.
  for (int gaps = 0; sent && !synced && gaps < 2 && PQstatus(connection->link) == CONNECTION_OK;) {
    PGresult *result = PQgetResult(connection->link);
    gaps = result ? 0 : gaps + 1;
    if (!result)
      continue;
    synced = PQresultStatus(result) == PGRES_PIPELINE_SYNC;
    if (PQresultStatus(result) == PGRES_FATAL_ERROR)
      fail_statement(sql, result);
    PQclear(synced ? result : last);
    last = synced ? last : result;
  }
  if (!synced) {
    fail_link(sql);
    PQfinish(connection->link);
    connection->link = NULL;
  }
  return last;
}

static void note_sent(Sql *sql, bool sent) {
  if (!sent)
    fail_link(sql);
  if (!sent || ++((Connection *)sql->connection)->unanswered >= MOST_UNANSWERED)
    PQclear(await(sql));
}

static void run_now(Sql *sql, const char *text) {
  if (!PQsendQueryParams(link_of(sql), text, 0, NULL, NULL, NULL, NULL, BINARY))
    fail_link(sql);
  PQclear(await(sql));
}

static void script(Sql *sql, const char *text) {
  static const char *const spellings[][2] = {{" INTEGER", " BIGINT"},
                                             {" BLOB", " BYTEA"},
                                             {" TEXT", " TEXT COLLATE \"C\""},
                                             {" WITHOUT ROWID", ""}};
  Buffer spelled = {0};
  while (*text) {
    size_t i = 0;
    while (i < COUNT_OF(spellings) && strncmp(text, spellings[i][0], strlen(spellings[i][0])) != 0)
      i++;
    if (i == COUNT_OF(spellings)) {
      buffer_add_byte(&spelled, *text++);
    } else {
      buffer_add_text(&spelled, spellings[i][1]);
      text += strlen(spellings[i][0]);
    }
  }
  run_now(sql, buffer_text(&spelled));
  buffer_free(&spelled);
}

static void reset(SqlRows *rows) {
  Prepared *prepared = rows->prepared;
  PQclear(prepared->result);
  prepared->result = NULL;
  prepared->row = -1;
}

static bool prepare(SqlRows *rows, int count, const Oid *types) {
  Connection *connection = rows->sql->connection;
  if (!rows->prepared)
    rows->prepared = memory_zeroed(sizeof(Prepared));
  Prepared *prepared = rows->prepared;
  if (prepared->generation == connection->generation)
    return true;
  // Alone in its round trip, so that its fate is known.
  PQclear(await(rows->sql));
  if (!sql_ok(rows->sql))
    return false;
  snprintf(prepared->name, sizeof prepared->name, "s%d", (int)(rows - rows->sql->statements));
  if (!PQsendPrepare(connection->link, prepared->name, rows->text, count, types))
    fail_link(rows->sql);
  PQclear(await(rows->sql));
  if (sql_ok(rows->sql))
    prepared->generation = connection->generation;
  return sql_ok(rows->sql);
}

static void execute(SqlRows *rows, const SqlValue *parameters, bool wants_rows) {
  Oid types[MOST_PARAMETERS];
  uint64_t integers[MOST_PARAMETERS];
  const char *values[MOST_PARAMETERS];
  int lengths[MOST_PARAMETERS], formats[MOST_PARAMETERS], count = 0;
  for (; parameters[count].type != VALUE_END; count++) {
    SqlValue value = parameters[count];
    types[count] = value.type == VALUE_INTEGER ? TYPE_BIGINT
                   : value.type == VALUE_TEXT  ? TYPE_TEXT
                                               : TYPE_BYTEA;
    integers[count] = htobe64((uint64_t)value.integer);
    if (value.type == VALUE_INTEGER)
      value = BYTES(&integers[count], sizeof *integers);
    values[count] = value.bytes || value.type == VALUE_TEXT ? value.bytes : "";
    lengths[count] = (int)value.length;
    formats[count] = BINARY;
  }
  if (!prepare(rows, count, types))
    return;
  Prepared *prepared = rows->prepared;
  bool sent = PQsendQueryPrepared(link_of(rows->sql), prepared->name, count, values, lengths,
                                  formats, BINARY);
  reset(rows);
  if (sent && wants_rows)
    prepared->result = await(rows->sql);
  else
    note_sent(rows->sql, sent);
}

static bool next(SqlRows *rows) {
  Prepared *prepared = rows->prepared;
  return ++prepared->row < PQntuples(prepared->result);
}

static SqlValue value(SqlRows *rows, int column) {
  const Prepared *prepared = rows->prepared;
  if (column >= PQnfields(prepared->result))
    return (SqlValue){VALUE_END};
  if (PQgetisnull(prepared->result, prepared->row, column))
    return TEXT(NULL);
  SqlValue cell = BYTES(PQgetvalue(prepared->result, prepared->row, column),
                        (size_t)PQgetlength(prepared->result, prepared->row, column));
  Oid type = PQftype(prepared->result, column);
  if (type == TYPE_TEXT)
    cell.type = VALUE_TEXT;
  if (type == TYPE_TEXT || type == TYPE_BYTEA)
    return cell;
  // The rest are truths and integers, most significant byte first. Only BIGINTs are negative.
  uint64_t integer = 0;
  for (size_t i = 0; i < cell.length; i++)
    integer = integer << 8 | (uint8_t)cell.bytes[i];
  return INT(integer);
}

static void release(SqlRows *rows) {
  reset(rows);
  free(rows->prepared);
}

static void ignore_notice(void *context, const char *message) {
  (void)context, (void)message;
}

static void connect_link(Sql *sql) {
  // The URL comes last, so that it can override all but the name.
  const char *const keys[] = {
      "connect_timeout", "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "dbname",          "client_encoding", "application_name",    NULL};
  const char *const values[] = {"3", "2", "1", "8000", sql->location, "UTF8", "tickd", NULL};
  Connection *connection = sql->connection;
  PQfinish(connection->link);
  connection->link = PQconnectdbParams(keys, values, true);
  if (connection->generation++)
    sql->claims_from_ns = sql->clock->monotonic_ns() + NODE_LEASE_MS * MILLISECOND_NS;
  if (PQstatus(connection->link) != CONNECTION_OK || !PQenterPipelineMode(connection->link)) {
    fail_link(sql);
    return;
  }
  PQsetNoticeProcessor(connection->link, ignore_notice, NULL);
  run_now(sql, session_settings);
}

static void open_database(Sql *sql) {
  sql->connection = memory_zeroed(sizeof(Connection));
  // libpq's own complaint would quote the password.
  PQconninfoOption *options = PQconninfoParse(sql->location, NULL);
  if (options)
    connect_link(sql);
  else
    sql_fail(sql, FAULT_JOB, "the store's URL is not like postgresql://USER:PASSWORD@HOST/NAME");
  PQconninfoFree(options);
}

static void close_database(Sql *sql) {
  PQfinish(link_of(sql));
  free(sql->connection);
}

// Every commit is durable: a crash of the database must not lose what was called stored.
static void begin(Sql *sql, SqlAccess access) {
  if (PQstatus(link_of(sql)) != CONNECTION_OK)
    connect_link(sql);
  SQL_RUN(sql, access == SQL_READ ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                                  : "BEGIN ISOLATION LEVEL READ COMMITTED");
}

static void lock(Sql *sql) {
  SQL_RUN(sql, "SELECT pg_advisory_xact_lock(1953063787)"); // "tick"
}

static void commit(Sql *sql) {
  run_now(sql, "COMMIT");
}

// A node that freezes halfway through sending is not idle, so the server's timeout misses it.
static void evict_frozen(Sql *sql) {
  run_now(sql, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
               " WHERE datname = current_database() AND usename = current_user"
               " AND application_name = 'tickd' AND backend_xid IS NOT NULL"
               " AND wait_event = 'ClientRead' AND state_change < now() - interval '2.5s'");
}

static void rollback(Sql *sql) {
  Connection *connection = sql->connection;
  PQclear(await(sql));
  run_now(sql, "ROLLBACK");
  if (connection->lock_timed_out)
    evict_frozen(sql);
  connection->lock_timed_out = false;
}

static int64_t read_format(Sql *sql) {
  if (!SQL_INTEGER(sql, "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema()"
                        " AND tablename = 'tickd_format'"))
    return 0;
  return SQL_INTEGER(sql, "SELECT version FROM tickd_format");
}

static void write_format(Sql *sql, int64_t version) {
  if (version == 1) {
    sql_script(sql, "CREATE TABLE tickd_format AS SELECT CAST(1 AS BIGINT) AS version");
    sql_script(sql, "CREATE FUNCTION now_ms() RETURNS BIGINT LANGUAGE SQL STABLE AS"
                    " 'SELECT CAST(date_part(''epoch'', statement_timestamp()) * 1000 AS BIGINT)'");
  }
  SQL_RUN(sql, "UPDATE tickd_format SET version = $1", INT(version));
}

static void compact(Sql *sql) {
  run_now(sql, "VACUUM attempts, rounds, chunks, batches, codes, audit, hidden_names");
}

const Driver postgres_driver = {
    .shared = true,
    .open = open_database,
    .close = close_database,
    .begin = begin,
    .lock = lock,
    .evict_frozen = evict_frozen,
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
    .compact = compact,
};
