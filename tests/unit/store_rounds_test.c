// Rounds, journals and recovery.
#include <stdlib.h>

#include "proto/memory.h"
#include "proto/units.h"
#include "store/attempts.h"
#include "store/challenges.h"
#include "store/journals.h"
#include "store/nodes.h"
#include "store/sql.h"
#include "tests/support/store_fixture.h"

static void add_seat(RoundRow *row, const char *player) {
  RoundRow other = fixture_round(player);
  row->attempts = memory_resize(row->attempts, (row->seat_count + 1) * sizeof *row->attempts);
  row->attempts[row->seat_count++] = other.attempts[0];
  other.seat_count = 0;
  round_row_free(&other);
}

static void a_round_reads_back_as_written(void **state) {
  Sql *sql = fixture_begin(((StoreFixture *)*state)->store);
  RoundRow row = fixture_round("ada"), loaded;
  add_seat(&row, "Zoë 李");
  row.heat = 77, row.ordinal = 3, row.origin_ns = -5, row.secret = row.webhook = true;
  row.attempts[1].first_seq = 9, row.attempts[1].extra_ns = 10;
  fixture_start(sql, &row, 0);
  bool running;
  assert_true(rounds_heat_running(sql, 77, &running) && running);
  assert_true(rounds_secret_running(sql, row.number, &running) && running);
  row.attempts[1].result = (AttemptResult){"", 0, 1, 2, 3, 4, 5, 6, 7, 8, 0, string_copy("{}")};
  fixture_set_result(&row, "timeout", INT64_MIN, 9);
  rounds_finish(sql, &row);
  assert_true(rounds_heat_running(sql, 77, &running) && !running);
  assert_true(rounds_secret_running(sql, row.number, &running) && !running);

  assert_true(rounds_load_by_attempt(sql, row.attempts[1].id, &loaded));
  assert_true(loaded.number == row.number && loaded.session == row.session && loaded.heat == 77);
  assert_true(loaded.ordinal == 3 && loaded.origin_ns == -5 && loaded.seat_count == 2);
  assert_true(loaded.ranked && loaded.secret && loaded.webhook && !loaded.guests);
  assert_true(loaded.started_ms == row.started_ms && loaded.finished_ms == row.finished_ms);
  assert_memory_equal(loaded.seed, row.seed, 32);
  const AttemptRow *second = &loaded.attempts[1];
  assert_string_equal(second->name, "Name of Zoë 李");
  assert_true(second->first_seq == 9 && second->extra_ns == 10 && second->result.rank == 1);
  assert_memory_equal(&second->result.score, &row.attempts[1].result.score, 10 * sizeof(int64_t));
  assert_string_equal(second->result.details, "{}");
  assert_null(loaded.attempts[0].result.details);
  Buffer rules = {0};
  rounds_load_rules(sql, loaded.rules_hash, &rules);
  assert_string_equal(buffer_text(&rules), "{}");
  buffer_free(&rules);
  round_row_free(&loaded);

  RoundRow next = fixture_round("ada");
  next.session = row.session;
  fixture_start(sql, &next, 0);
  rounds_load_latest(sql, row.session, &loaded);
  assert_true(loaded.number == next.number && next.number > row.number);
  round_row_free(&loaded);
  assert_true(rounds_load_latest(sql, 12345, &loaded) && !loaded.number);
  fixture_commit(sql);
  round_row_free(&row);
  round_row_free(&next);
}

static void attempts_are_spent_for_all_seats_or_none(void **state) {
  Sql *sql = fixture_begin(((StoreFixture *)*state)->store);
  RoundRow first = fixture_round("ada"), pair = fixture_round("bob");
  add_seat(&pair, "ada");
  assert_int_equal(fixture_start(sql, &first, 1).kind, START_OK);
  int64_t number = first.number;
  assert_true(fixture_start(sql, &first, 1).kind == START_OK && first.number == number);

  StartVerdict verdict = fixture_start(sql, &pair, 1);
  assert_true(verdict.kind == START_ALREADY_RUNNING && verdict.seat == 1);
  assert_true(verdict.running_session == first.session);
  fixture_set_result(&first, "lost", 1, 1);
  rounds_finish(sql, &first);
  assert_int_equal(fixture_start(sql, &pair, 1).kind, START_NO_ATTEMPTS_LEFT);
  rounds_may_start(sql, "c", "", "bob", 1, &verdict);
  assert_true(verdict.kind == START_OK);
  rounds_may_start(sql, "c", "2027-03-02", "ada", 1, &verdict);
  assert_int_equal(verdict.kind, START_OK);

  VoidVerdict voided;
  attempts_void(sql, first.attempts[0].id, &voided);
  challenges_set_paused(sql, "c", true);
  verdict = fixture_start(sql, &pair, 1);
  assert_true(voided == VOID_DONE && verdict.kind == START_OK && verdict.held);
  assert_true(attempts_void(sql, pair.attempts[0].id, &voided) && voided == VOID_STILL_RUNNING);
  assert_true(attempts_void(sql, 5, &voided) && voided == VOID_NOT_FOUND);
  fixture_commit(sql);
  round_row_free(&first);
  round_row_free(&pair);
}

static void a_round_has_one_result(void **state) {
  Sql *sql = fixture_begin(((StoreFixture *)*state)->store);
  RoundRow row = fixture_round("ada"), never_started = fixture_round("bob");
  fixture_start(sql, &row, 0);
  never_started.number = row.number;
  fixture_set_result(&never_started, "void", 0, 0);
  assert_true(rounds_finish(sql, &never_started));
  fixture_set_result(&row, "won", 5, 1);
  rounds_finish(sql, &row);
  fixture_play(sql, "bob", 7, 1);
  fixture_set_result(&row, "won", 9, 1);
  rounds_finish(sql, &row);
  assert_int_equal(row.attempts[0].result.rank, 2);
  assert_string_equal(fixture_board(sql, BOARD_LIVE), "1:bob:7 2:ada:5");
  fixture_commit(sql);
  round_row_free(&row);
  round_row_free(&never_started);
}

static int64_t start_round(Sql *sql, const char *player) {
  RoundRow row = fixture_round(player);
  fixture_start(sql, &row, 0);
  int64_t number = row.number;
  round_row_free(&row);
  return number;
}

static void journals_load_the_same_settled_or_not(void **state) {
  Store *store = ((StoreFixture *)*state)->store;
  Sql *sql = fixture_begin(store);
  int64_t one = start_round(sql, "ada"), two = start_round(sql, "bob");
  assert_string_equal(fixture_journal(sql, one), "");
  fixture_write_journal(sql, one, 0, "abc");
  fixture_write_journal(sql, two, 0, "12");
  fixture_write_journal(sql, one, 0, "abc");
  fixture_write_journal(sql, one, 2, "cde");
  assert_string_equal(fixture_journal(sql, one), "abcde");
  journals_settle(sql, store_node(store));
  assert_int_equal(SQL_INTEGER(sql, "SELECT COUNT(*) FROM batches"), 0);
  fixture_write_journal(sql, one, 0, "ab");
  fixture_write_journal(sql, one, 5, "f");
  fixture_write_journal(sql, two, 3, "4");
  for (int pass = 0; pass < 2; pass++) {
    assert_string_equal(fixture_journal(sql, one), "abcdef");
    assert_string_equal(fixture_journal(sql, two), "(broken)");
    journals_settle(sql, store_node(store));
  }
  assert_string_equal(fixture_journal(sql, 999), "(broken)");
  fixture_commit(sql);
}

static void changed_bytes_are_noticed(void **state) {
  Store *store = ((StoreFixture *)*state)->store;
  Sql *sql = fixture_begin(store);
  int64_t one = start_round(sql, "ada");
  fixture_write_journal(sql, one, 0, "abc");
  journals_settle(sql, store_node(store));
  SQL_RUN(sql, "UPDATE chunks SET bytes = $1", BYTES("abd", 3));
  assert_string_equal(fixture_journal(sql, one), "(broken)");

  int64_t two = start_round(sql, "bob");
  fixture_write_journal(sql, two, 0, "abc");
  SQL_RUN(sql, "UPDATE batches SET pieces = $1", BYTES("\x09\x00\x01x", 4));
  assert_string_equal(fixture_journal(sql, two), "(broken)");
  journals_settle(sql, store_node(store));
  assert_string_equal(fixture_journal(sql, two), "(broken)");
  fixture_commit(sql);
}

static void the_store_settles_in_steps_while_writing_goes_on(void **state) {
  Store *store = ((StoreFixture *)*state)->store;
  enum { ROUNDS = 300, PIECE_BYTES = 4000 };
  static char piece[PIECE_BYTES + 1];
  memset(piece, 'x', PIECE_BYTES);
  TRANSACT(
      store, for (int i = 0; i < ROUNDS; i++) {
        char player[] = {(char)('a' + i % 26), (char)('a' + i / 26), 0};
        fixture_write_journal(sql, start_round(sql, player), 0, piece);
      });
  fixture_now_ns += 10 * SECOND_NS;
  size_t steps = 0;
  for (int64_t batches = ROUNDS; batches >= ROUNDS; steps++) {
    assert_true(steps < 40);
    store_work(store);
    TRANSACT(store, {
      fixture_write_journal(sql, ROUNDS, PIECE_BYTES + steps, "y");
      assert_int_equal(strlen(fixture_journal(sql, ROUNDS)), PIECE_BYTES + steps + 1);
      assert_string_equal(fixture_journal(sql, 257), piece);
      batches = SQL_INTEGER(sql, "SELECT COUNT(*) FROM batches");
    });
  }
  assert_true(steps >= 4);
}

static void the_next_run_takes_over(void **state) {
  StoreFixture *fixture = *state;
  int64_t first_node = store_node(fixture->store), round;
  TRANSACT(fixture->store, {
    fixture_play(sql, "bob", 1, 1);
    fixture_write_journal(sql, round = start_round(sql, "ada"), 0, "abc");
    fixture_now_ns += 20 * SECOND_NS;
    nodes_record_alive(sql, SECOND_NS);
  });
  // The first to claim it stops before it has adopted anything.
  DeadNode dead;
  fixture_restart(fixture);
  TRANSACT(fixture->store, nodes_claim_dead(sql, &dead));
  fixture_restart(fixture);

  Sql *sql = fixture_begin(fixture->store);
  nodes_claim_dead(sql, &dead);
  assert_true(dead.id == first_node && dead.alive_ns == SECOND_NS);
  assert_in_range(dead.down_ns, 20 * SECOND_NS, fixture->url ? 80 * SECOND_NS : 20 * SECOND_NS);
  assert_true(nodes_claim_dead(sql, &dead) && dead.id == first_node);
  Buffer rows = {0};
  rounds_load_running(sql, dead.id, &rows);
  assert_int_equal(rows.length, sizeof(RoundRow));
  RoundRow *row = (RoundRow *)rows.bytes;
  rounds_adopt(sql, row);
  nodes_forget(sql, dead.id);
  fixture_write_journal(sql, round, 3, "d");
  assert_string_equal(fixture_journal(sql, round), "abcd");
  NodeRow owner;
  assert_true(nodes_find_by_session(sql, row->session, &owner) && owner.self && owner.live);
  assert_true(nodes_claim_dead(sql, &dead) && dead.id && nodes_forget(sql, dead.id));
  assert_true(nodes_claim_dead(sql, &dead) && !dead.id);
  fixture_commit(sql);
  round_row_free(row);
  buffer_free(&rows);
}

static void guests_stay_within_the_budget(void **state) {
  StoreFixture *fixture = *state;
  StoreOptions options = fixture_options(fixture, NULL);
  options.budget_bytes = 6000;
  store_close(fixture->store);
  Store *store = fixture->store = fixture_open(options);
  static char journal[1001];
  memset(journal, 'x', 1000);
  const int64_t scores[] = {1, 3, 2, 0};
  TRANSACT(
      store, for (int i = 0; i < 4; i++) {
        RoundRow row = fixture_round("guest");
        row.guests = i < 3;
        fixture_start(sql, &row, 0);
        fixture_write_journal(sql, row.number, 0, journal);
        fixture_set_result(&row, "won", scores[i], 1);
        rounds_finish(sql, &row);
        round_row_free(&row);
      });
  for (int step = 0; step < 6; step++)
    store_work(store);
  Sql *sql = fixture_begin(store);
  for (int round = 1; round <= 4; round++)
    assert_string_equal(fixture_journal(sql, round), round % 2 ? "(broken)" : journal);
  int started = 0;
  for (bool room = true; room; started += room) {
    RoundRow row = fixture_round((char[]){(char)('a' + started), 0});
    row.guests = true;
    room = fixture_start(sql, &row, 0).kind != START_STORE_FULL && started < 20;
    round_row_free(&row);
  }
  assert_in_range(started, 1, 5);
  fixture_play(sql, "ticket holder", 1, 1);
  fixture_commit(sql);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(a_round_reads_back_as_written),
      STORE_TEST(attempts_are_spent_for_all_seats_or_none),
      STORE_TEST(a_round_has_one_result),
      STORE_TEST(journals_load_the_same_settled_or_not),
      STORE_TEST(changed_bytes_are_noticed),
      STORE_TEST(the_store_settles_in_steps_while_writing_goes_on),
      STORE_TEST(the_next_run_takes_over),
      STORE_TEST(guests_stay_within_the_budget),
  };
  return RUN_ON_BOTH_DATABASES(tests);
}
