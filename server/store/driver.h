// What SQLite and PostgreSQL each provide, and the inside of a connection.
#pragma once

#include "store/sql.h"

enum { MOST_PARAMETERS = 32, STATEMENT_SLOTS = 512 };

struct SqlRows {
  Sql *sql;
  const char *text;
  void *prepared;     // the driver's
  SqlRows *next_open; // among those that have rows in this transaction
  bool open;
};

// Functions report trouble with sql_fail.
typedef struct {
  bool shared; // among nodes
  void (*open)(Sql *sql);
  void (*close)(Sql *sql);
  void (*begin)(Sql *sql, SqlAccess access);
  void (*lock)(Sql *sql);         // only if shared
  void (*evict_frozen)(Sql *sql); // likewise: ends transactions that their nodes have left hanging
  void (*commit)(Sql *sql);
  void (*rollback)(Sql *sql);
  // Takes SQLite's spelling of types and tables.
  void (*script)(Sql *sql, const char *text);
  void (*execute)(SqlRows *rows, const SqlValue *parameters, bool wants_rows);
  bool (*next)(SqlRows *rows);
  SqlValue (*value)(SqlRows *rows, int column);
  void (*reset)(SqlRows *rows);
  void (*release)(SqlRows *rows);
  // The stored format's version, which is 0 in an empty database.
  int64_t (*read_format)(Sql *sql);
  void (*write_format)(Sql *sql, int64_t version);
  // The rest run outside transactions. `accept` follows the checks, which change nothing.
  void (*accept)(Sql *sql);
  // Rewrites the files, so that nothing deleted is left in them.
  void (*compact)(Sql *sql);
} Driver;

extern const Driver sqlite_driver, postgres_driver;

struct Sql {
  const Driver *driver;
  void *connection; // the driver's
  char *location;
  const SystemClock *clock;
  SqlRows statements[STATEMENT_SLOTS], *open_rows;
  bool locked;
  Fault fault;
  Failure failure;
  StoreFault injected;

  // The node on whose behalf this connection works.
  int64_t node;
  int64_t batch_count;
  int64_t budget_bytes;
  int64_t claims_from_ns; // it claims no other node before this
};
