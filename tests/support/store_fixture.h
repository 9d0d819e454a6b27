// Stores on a virtual clock for tests, on SQLite and on PostgreSQL alike.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "store/boards.h"
#include "store/rounds.h"
#include "tests/support/postgres_server.h"

typedef struct {
  char folder[64];
  char *url;    // NULL on SQLite
  Store *store; // a manual daemon
} StoreFixture;

extern int64_t fixture_now_ns;
extern const SystemClock fixture_clock;

// cmocka's set-up and tear-down. The state is a StoreFixture with an empty database.
int fixture_up(void **state);
int fixture_down(void **state);
#define STORE_TEST(function) cmocka_unit_test_setup_teardown(function, fixture_up, fixture_down)

#define RUN_ON_BOTH_DATABASES(tests)                                                               \
  (cmocka_run_group_tests_name("SQLite", tests, NULL, NULL) +                                      \
   cmocka_run_group_tests_name("PostgreSQL", tests, postgres_up, postgres_down))

// Options for the fixture's database, with a state folder of its own if `node` is not NULL.
StoreOptions fixture_options(const StoreFixture *fixture, const char *node);
Store *fixture_open(StoreOptions options);
// Crashes the store, and opens it again.
void fixture_restart(StoreFixture *fixture);

// Runs `...` in a transaction on a manual store, with `sql` in scope, and expects it to commit.
#define TRANSACT(store, ...)                                                                       \
  do {                                                                                             \
    Sql *sql = fixture_begin(store);                                                               \
    __VA_ARGS__;                                                                                   \
    fixture_commit(sql);                                                                           \
  } while (0)
Sql *fixture_begin(Store *store);
void fixture_commit(Sql *sql);

// A ranked round of the challenge "c" for one player, whose name is "Name of " and the id.
RoundRow fixture_round(const char *player);
void fixture_set_result(RoundRow *row, const char *outcome, int64_t score, int64_t ranking_ns);
StartVerdict fixture_start(Sql *sql, RoundRow *row, int attempts_allowed);

typedef struct {
  Id attempt;
  int64_t round, rank;
} Played;

// Starts and wins a round.
Played fixture_play(Sql *sql, const char *player, int64_t score, int64_t ranking_ns);
// The board of "c" as "RANK:NAME:SCORE" words, valid until the next call.
const char *fixture_board(Sql *sql, BoardView view);
void fixture_write_journal(Sql *sql, int64_t round, size_t offset, const char *text);
// The journal as a text, or "(broken)". Valid until the next call.
const char *fixture_journal(Sql *sql, int64_t round);
