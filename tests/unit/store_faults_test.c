// The queue of jobs, when the database or a job fails.
#include <stdio.h>

#include "proto/units.h"
#include "store/journals.h"
#include "store/sql.h"
#include "tests/support/store_fixture.h"

typedef struct {
  StoreJob job;
  RoundRow *row;
  const char *text;
  size_t offset;
  bool broken;
  int finished; // its place among the jobs that are done, from 1
} TestJob;

static Mailbox *replies;
static int finished_count;

static bool start(StoreJob *job, Sql *sql) {
  fixture_start(sql, ((TestJob *)job)->row, 1);
  return sql_ok(sql);
}

static bool write_journal(StoreJob *job, Sql *sql) {
  TestJob *test = (TestJob *)job;
  if (test->broken)
    SQL_RUN(sql, "INSERT INTO no_such_table VALUES (1)");
  fixture_write_journal(sql, test->row->number, test->offset, test->text);
  return sql_ok(sql);
}

static bool finish(StoreJob *job, Sql *sql) {
  return rounds_finish(sql, ((TestJob *)job)->row);
}

static void note_done(StoreJob *job) {
  ((TestJob *)job)->finished = ++finished_count;
}

static void submit(Store *store, TestJob *job, StoreMode mode, bool (*run)(StoreJob *, Sql *)) {
  job->job = (StoreJob){.mode = mode, .run = run, .done = note_done, .reply = replies};
  store_submit(store, &job->job);
}

static void work(Store *store) {
  store_work(store);
  mailbox_drain(replies);
}

// Plays one round through a fault. Returns whether the fault was reached.
static bool play_through(Store *store, StoreFault fault, int *played) {
  char player[16];
  snprintf(player, sizeof player, "p%d", finished_count);
  RoundRow row = fixture_round(player);
  TestJob starting = {.row = &row}, journal = {.row = &row, "abc"}, result = {.row = &row};
  store_inject(store, fault);
  submit(store, &starting, STORE_WRITE, start);
  work(store);
  assert_true(starting.finished);
  bool started = !starting.job.failure.code;
  fixture_set_result(&row, started ? "won" : "void", 1, 1);
  if (started)
    submit(store, &journal, STORE_JOURNAL, write_journal);
  submit(store, &result, STORE_RESULT, finish);
  // Far enough on for the journal to be settled.
  fixture_now_ns += 60 * SECOND_NS;
  for (int step = 0; step < 8; step++)
    work(store);
  bool reached = store_inject(store, (StoreFault){0}) < fault.count;
  work(store);
  assert_true(result.finished && !result.job.failure.code && store_healthy(store, NULL));
  *played += started;
  TRANSACT(store, {
    BoardPage page = {0};
    boards_read(sql, &(BoardQuery){"c", "", BOARD_LIVE, .limit = 1000}, &page);
    assert_int_equal(page.total, *played);
    assert_int_equal(page.entries.length, *played * sizeof(BoardEntry));
    board_page_free(&page);
    assert_int_equal(SQL_INTEGER(sql, "SELECT COUNT(*) FROM attempts WHERE outcome = ''"), 0);
    if (started)
      assert_string_equal(fixture_journal(sql, row.number), "abc");
    journals_settle(sql, store_node(store));
  });
  round_row_free(&row);
  return reached;
}

static void each_operation_fails_in_turn(void **state) {
  Store *store = ((StoreFixture *)*state)->store;
  const StoreFault kinds[] = {
      {.count = 1}, {.count = 3}, {.count = 2, .commits_only = true, .commit_lands = true}};
  int played = 0;
  for (int kind = 0; kind < 3; kind++) {
    StoreFault fault = kinds[kind];
    while (play_through(store, fault, &played))
      fault.after++;
    assert_true(fault.after > (fault.commits_only ? 3 : 30));
  }
}

static void kept_jobs_wait_in_order_and_writes_fail_fast(void **state) {
  Store *store = ((StoreFixture *)*state)->store;
  RoundRow row = fixture_round("ada"), other = fixture_round("bob");
  TRANSACT(store, fixture_start(sql, &row, 0));
  fixture_set_result(&row, "won", 3, 1);
  TestJob first = {.row = &row, "ab"}, join = {.row = &other}, second = {.row = &row, "c", 2};
  TestJob result = {.row = &row};
  store_inject(store, (StoreFault){.count = 1000});
  submit(store, &first, STORE_JOURNAL, write_journal);
  submit(store, &join, STORE_WRITE, start);
  submit(store, &second, STORE_JOURNAL, write_journal);
  work(store);
  submit(store, &result, STORE_RESULT, finish);
  work(store);
  Failure failure;
  assert_false(store_healthy(store, &failure));
  assert_true(join.finished && join.job.failure.code == ERROR_STORAGE);
  assert_string_equal(join.job.failure.message, failure.message);
  assert_false(first.finished || second.finished || result.finished);

  store_inject(store, (StoreFault){0});
  work(store);
  assert_true(first.finished && first.finished < second.finished);
  assert_true(second.finished < result.finished && !result.job.failure.code);
  assert_true(store_healthy(store, NULL));
  TRANSACT(store, assert_string_equal(fixture_board(sql, BOARD_LIVE), "1:ada:3"));
  round_row_free(&row);
  round_row_free(&other);
}

static void a_broken_job_spares_its_neighbours(void **state) {
  Store *store = ((StoreFixture *)*state)->store;
  RoundRow row = fixture_round("ada");
  TRANSACT(store, fixture_start(sql, &row, 0));
  TestJob jobs[5];
  for (int i = 0; i < 5; i++) {
    jobs[i] = (TestJob){.row = &row, "x", i / 2, .broken = i % 2};
    submit(store, &jobs[i], i == 1 ? STORE_WRITE : STORE_JOURNAL, write_journal);
  }
  work(store);
  assert_true(jobs[1].finished && strstr(jobs[1].job.failure.message, "no_such_table"));
  assert_true(jobs[4].finished && !jobs[3].finished && !store_healthy(store, NULL));
  TRANSACT(store, assert_string_equal(fixture_journal(sql, row.number), "xxx"));
  store_give_up(store);
  work(store);
  assert_true(jobs[3].finished && jobs[3].job.failure.code == ERROR_STORAGE);
  round_row_free(&row);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(each_operation_fails_in_turn),
      STORE_TEST(kept_jobs_wait_in_order_and_writes_fail_fast),
      STORE_TEST(a_broken_job_spares_its_neighbours),
  };
  replies = mailbox_new();
  int failures = RUN_ON_BOTH_DATABASES(tests);
  mailbox_free(replies);
  return failures;
}
