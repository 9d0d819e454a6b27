// Several nodes on one PostgreSQL database.
#include <stdlib.h>

#include "proto/units.h"
#include "store/files.h"
#include "store/nodes.h"
#include "store/relay.h"
#include "store/secrets.h"
#include "store/sql.h"
#include "tests/support/store_fixture.h"

// As if the node had been silent for longer than its lease.
static void expire_lease(Store *by, int64_t node) {
  TRANSACT(by, SQL_RUN(sql, "UPDATE nodes SET lease_ms = now_ms() - 1 WHERE id = $1", INT(node)));
}

static void extend_leases(Sql *sql) {
  SQL_RUN(sql, "UPDATE nodes SET lease_ms = now_ms() + 600000 WHERE lease_ms <> 0");
}

static bool play(StoreJob *job, Sql *sql) {
  (void)job;
  fixture_play(sql, "late", 9, 1);
  return sql_ok(sql);
}

static void a_claimed_node_can_write_nothing_more(void **state) {
  StoreFixture *fixture = *state;
  Store *a = fixture->store, *b = fixture_open(fixture_options(fixture, "b"));
  Store *c = fixture_open(fixture_options(fixture, "c"));
  DeadNode dead;
  TRANSACT(a, extend_leases(sql));
  // No node's own clock counts.
  fixture_now_ns += 3600 * SECOND_NS;
  TRANSACT(a, assert_true(nodes_claim_dead(sql, &dead) && !dead.id));
  expire_lease(a, store_node(b));
  Sql *first = fixture_begin(a);
  assert_true(nodes_claim_dead(first, &dead) && dead.id == store_node(b));
  TRANSACT(c, assert_true(nodes_claim_dead(sql, &dead) && !dead.id));
  fixture_commit(first);
  TRANSACT(c, assert_true(nodes_claim_dead(sql, &dead) && !dead.id));

  assert_false(store_run(b, &(StoreJob){.mode = STORE_RESULT, .run = play}));
  assert_true(store_fenced(b) && !store_healthy(b, NULL) && !store_fenced(c));
  TRANSACT(a, nodes_forget(sql, store_node(b)));
  assert_false(store_run(b, &(StoreJob){.mode = STORE_RESULT, .run = play}));
  TRANSACT(a, assert_string_equal(fixture_board(sql, BOARD_LIVE), ""));
  store_close(b);

  int64_t leaver = store_node(c);
  store_close(c);
  TRANSACT(a, assert_true(nodes_claim_dead(sql, &dead) && dead.id == leaver));
}

typedef struct {
  StoreJob job;
  RoundRow row;
  StartVerdict verdict;
} Racer;

static bool finish_last_attempt(StoreJob *job, Sql *sql) {
  Racer *racer = (Racer *)job;
  racer->verdict = fixture_start(sql, &racer->row, 1);
  // Holds the transaction open, so that the two overlap.
  SQL_RUN(sql, "SELECT pg_sleep(0.005)");
  return rounds_finish(sql, &racer->row);
}

static void nothing(StoreJob *job) {
  (void)job;
}

static bool no_work(StoreJob *job, Sql *sql) {
  (void)job;
  return sql_ok(sql);
}

static void a_last_attempt_raced_on_two_nodes_is_spent_once(void **state) {
  Store *stores[2];
  Secrets secrets[2];
  for (int i = 0; i < 2; i++) {
    StoreOptions options = fixture_options(*state, i ? "b" : "c");
    options.manual = false;
    Failure failure;
    assert_true(secrets_load(stores[i] = fixture_open(options), &secrets[i], &failure));
  }
  assert_string_equal(secrets[0].admin_token, secrets[1].admin_token);
  assert_memory_equal(secrets[0].signing_public_key, secrets[1].signing_public_key, 32);
  Mailbox *replies = mailbox_new();
  for (int race = 0; race < 20; race++) {
    Racer racers[2];
    for (int i = 0; i < 2; i++) {
      racers[i] = (Racer){
          {.mode = STORE_WRITE, .run = finish_last_attempt, .done = nothing, .reply = replies},
          fixture_round((char[]){(char)('a' + race), 0})};
      fixture_set_result(&racers[i].row, "won", race, 1);
      store_submit(stores[i], &racers[i].job);
    }
    for (int i = 0; i < 2; i++) {
      assert_true(store_run(stores[i], &(StoreJob){.mode = STORE_WRITE, .run = no_work}));
      assert_int_equal(racers[i].job.failure.code, ERROR_NONE);
      round_row_free(&racers[i].row);
    }
    mailbox_drain(replies);
    assert_int_equal(racers[0].verdict.kind + racers[1].verdict.kind, START_NO_ATTEMPTS_LEFT);
  }
  mailbox_free(replies);
  store_close(stores[0]);
  store_close(stores[1]);
}

static void answer_command(void *sql, Id command, const char *body) {
  assert_string_equal(body, "pause");
  relay_answer(sql, command, "done");
}

static void nodes_pass_commands_and_hold_names(void **state) {
  Store *a = ((StoreFixture *)*state)->store, *b = fixture_open(fixture_options(*state, "b"));
  Buffer answers = {0};
  int64_t awaited;
  NodeRow holder;
  TRANSACT(a, extend_leases(sql), relay_send(sql, 7, "pause"));
  TRANSACT(a, assert_true(relay_collect(sql, 7, &answers, &awaited) && awaited == 1));
  TRANSACT(b, relay_receive(sql, answer_command, sql), nodes_hold_name(sql, "ABCD", &holder));
  TRANSACT(a, extend_leases(sql), relay_collect(sql, 7, &answers, &awaited),
           nodes_hold_name(sql, "ABCD", &holder));
  assert_true(awaited == 0 && strcmp(answers.bytes, "done") == 0);
  assert_true(!holder.self && strcmp(holder.name, "b") == 0);
  store_close(b);
  TRANSACT(a, assert_true(nodes_hold_name(sql, "ABCD", &holder) && holder.self));
  buffer_free(&answers);
}

static void a_node_outlives_a_crash_of_the_database(void **state) {
  Store *a = ((StoreFixture *)*state)->store, *b = fixture_open(fixture_options(*state, "b"));
  TRANSACT(a, fixture_play(sql, "early", 1, 1));
  postgres_crash();
  Mailbox *replies = mailbox_new();
  StoreJob kept = {.mode = STORE_RESULT, .run = play, .done = nothing, .reply = replies};
  store_submit(a, &kept);
  StoreJob refused = {.mode = STORE_WRITE, .run = no_work};
  assert_false(store_run(a, &refused) || mailbox_drain(replies) || store_healthy(a, NULL));
  assert_non_null(strstr(refused.failure.message, "PostgreSQL"));

  postgres_start();
  store_work(a);
  assert_true(mailbox_drain(replies) && !kept.failure.code && store_healthy(a, NULL));
  TRANSACT(a, assert_string_equal(fixture_board(sql, BOARD_LIVE), "1:late:9 2:early:1"));
  // The other node could not renew its lease either, and gets the time to.
  expire_lease(a, store_node(b));
  DeadNode dead;
  TRANSACT(a, assert_true(nodes_claim_dead(sql, &dead) && !dead.id));
  fixture_now_ns += NODE_LEASE_MS * MILLISECOND_NS;
  TRANSACT(a, assert_true(nodes_claim_dead(sql, &dead) && dead.id == store_node(b)));
  mailbox_free(replies);
  store_close(b);
}

static void a_node_that_freezes_in_a_transaction_loses_it(void **state) {
  Store *a = ((StoreFixture *)*state)->store, *b = fixture_open(fixture_options(*state, "b"));
  Sql *frozen = fixture_begin(b);
  fixture_play(frozen, "frozen", 1, 1);
  assert_true(store_run(a, &(StoreJob){.mode = STORE_RESULT, .run = play}));
  Failure failure;
  assert_int_equal(sql_end(frozen, &failure), FAULT_DATABASE);
  TRANSACT(b, assert_string_equal(fixture_board(sql, BOARD_LIVE), "1:late:9"));
  store_close(b);
}

static void a_sqlite_state_moves_whole(void **state) {
  StoreFixture *fixture = *state;
  StoreOptions options = fixture_options(fixture, "old");
  options.url = NULL;
  Store *daemon = fixture_open(options);
  Secrets before, after;
  Failure failure;
  secrets_load(daemon, &before, &failure);
  RoundRow row = fixture_round("bob");
  TRANSACT(daemon, fixture_play(sql, "ada", 4, 1), fixture_start(sql, &row, 0),
           fixture_write_journal(sql, row.number, 0, "abc"));
  options.daemon = false;
  Store *source = fixture_open(options);
  char *url = postgres_new_url();
  int64_t rows;
  assert_false(store_move(source, url, &rows, &failure));
  assert_non_null(strstr(failure.message, "already running"));
  store_close(daemon);
  assert_true(store_move(source, url, &rows, &failure));
  store_close(source);
  assert_false(store_move(source = fixture_open(options), url, &rows, &failure));
  assert_non_null(strstr(failure.message, "in use already"));
  store_close(source);

  options = fixture_options(fixture, "new");
  options.url = url;
  Store *node = fixture_open(options);
  assert_true(secrets_load(node, &after, &failure));
  assert_memory_equal(before.signing_secret_key, after.signing_secret_key, 64);
  DeadNode dead;
  TRANSACT(node, {
    assert_true(nodes_claim_dead(sql, &dead) && dead.id == 1);
    assert_string_equal(fixture_journal(sql, row.number), "abc");
    assert_int_equal(fixture_play(sql, "cy", 5, 1).round, 3);
    assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:cy:5 2:ada:4");
  });
  store_close(node);
  round_row_free(&row);
  free(url);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(a_claimed_node_can_write_nothing_more),
      STORE_TEST(a_last_attempt_raced_on_two_nodes_is_spent_once),
      STORE_TEST(nodes_pass_commands_and_hold_names),
      STORE_TEST(a_node_outlives_a_crash_of_the_database),
      STORE_TEST(a_node_that_freezes_in_a_transaction_loses_it),
      STORE_TEST(a_sqlite_state_moves_whole),
  };
  return cmocka_run_group_tests(tests, postgres_up, postgres_down);
}
