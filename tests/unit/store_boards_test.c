// Boards, and what a host does to attempts.
#include <stdio.h>
#include <stdlib.h>

#include "proto/units.h"
#include "store/attempts.h"
#include "store/audit.h"
#include "store/challenges.h"
#include "store/codes.h"
#include "store/erase.h"
#include "store/outbox.h"
#include "store/sql.h"
#include "tests/support/store_fixture.h"

static Sql *begin(void **state) {
  return fixture_begin(((StoreFixture *)*state)->store);
}

static void void_attempt(Sql *sql, Id attempt) {
  VoidVerdict verdict;
  assert_true(attempts_void(sql, attempt, &verdict) && verdict == VOID_DONE);
}

static void the_best_of_each_player_ranks(void **state) {
  Sql *sql = begin(state);
  Played first = fixture_play(sql, "ada", 5, 100), best = fixture_play(sql, "ada", 9, 100);
  assert_int_equal(fixture_play(sql, "bob", 9, 100).rank, 1);
  assert_int_equal(fixture_play(sql, "cy", 9, 101).rank, 3);
  assert_int_equal(fixture_play(sql, "ada", 1, 1).rank, 1);
  fixture_play(sql, "di", -4, 1);
  RoundRow practice = fixture_round("eve");
  practice.ranked = false;
  fixture_start(sql, &practice, 0);
  fixture_set_result(&practice, "won", 99, 1);
  rounds_finish(sql, &practice);
  assert_int_equal(practice.attempts[0].result.rank, 0);
  round_row_free(&practice);
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:ada:9 1:bob:9 3:cy:9 4:di:-4");

  void_attempt(sql, best.attempt);
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:bob:9 2:cy:9 3:ada:5 4:di:-4");
  void_attempt(sql, first.attempt);
  boards_hide_name(sql, "bob", true);
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1::9 2:cy:9 3:ada:1 4:di:-4");
  assert_string_equal(fixture_board(sql, BOARD_LIVE), "1:bob:9 2:cy:9 3:ada:1 4:di:-4");
  RoundRow next = fixture_round("bob");
  assert_true(fixture_start(sql, &next, 0).kind == START_OK && next.attempts[0].name_hidden);
  round_row_free(&next);
  fixture_commit(sql);
}

static void a_frozen_board_gives_nothing_away(void **state) {
  Sql *sql = begin(state);
  fixture_play(sql, "ada", 1, 1);
  Played second = fixture_play(sql, "ada", 2, 1);
  challenges_set_frozen(sql, "c", true);
  assert_int_equal(fixture_play(sql, "ada", 8, 1).rank, 0);
  challenges_set_frozen(sql, "c", true);
  Played late = fixture_play(sql, "bob", 9, 1);
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:ada:2");
  RoundRow row;
  assert_true(rounds_load_by_attempt(sql, late.attempt, &row) && row.attempts[0].result.rank == 0);
  round_row_free(&row);
  void_attempt(sql, second.attempt);
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:ada:1");
  assert_string_equal(fixture_board(sql, BOARD_LIVE), "1:bob:9 2:ada:8");
  challenges_set_frozen(sql, "c", false);
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:bob:9 2:ada:8");
  fixture_commit(sql);
}

typedef struct {
  int64_t score, ranking_ns;
  Id attempt; // 0 while the player is not on the board
} Best;

static int64_t plain_rank(const Best *bests, int players, int64_t score, int64_t ranking_ns) {
  int64_t rank = 1;
  for (int i = 0; i < players; i++)
    rank += bests[i].attempt && (bests[i].score > score ||
                                 (bests[i].score == score && bests[i].ranking_ns < ranking_ns));
  return rank;
}

static void compare_with_plain_counts(Sql *sql, BoardView view, const Best *bests, int players) {
  int64_t total = plain_rank(bests, players, -1, 0) - 1;
  BoardPage page = {0}, near = {0};
  boards_read(sql, &(BoardQuery){"c", "", view, .limit = players}, &page);
  assert_true(page.total == total && page.entries.length == total * sizeof(BoardEntry));
  const BoardEntry *all = (const BoardEntry *)page.entries.bytes;
  for (int64_t at = 2; at < total - 3; at += total / 37) {
    assert_int_equal(all[at].rank, plain_rank(bests, players, all[at].score, all[at].ranking_ns));
    boards_read(sql, &(BoardQuery){"c", "", view, at, 3, all[at].attempt, 2}, &near);
    assert_true(near.own == 2 && near.around.length == 5 * sizeof *all);
    const BoardEntry *entries = (BoardEntry *)near.entries.bytes;
    const BoardEntry *around = (BoardEntry *)near.around.bytes;
    for (int i = 0; i < 3; i++) {
      assert_true(entries[i].attempt == all[at + i].attempt && entries[i].rank == all[at + i].rank);
      assert_true(around[i].attempt == all[at + i - 2].attempt);
      assert_true(around[i].rank == all[at + i - 2].rank);
    }
  }
  board_page_free(&page);
  board_page_free(&near);
}

// Large enough for blocks to split, on SQLite on both levels. Most entries tie.
static void ranks_agree_with_a_plain_count(void **state) {
  int players = ((StoreFixture *)*state)->url ? 300 : 12100, plays = players + 150;
  Best *live = calloc(players, sizeof *live), *published = calloc(players, sizeof *live);
  unsigned seed = 1;
  Sql *sql = begin(state);
  for (int play = 0; play < plays; play++) {
    if (play == plays - 250) {
      challenges_set_frozen(sql, "c", true);
      memcpy(published, live, players * sizeof *live);
    }
    int player = play < players ? play : rand_r(&seed) % players;
    int64_t score = rand_r(&seed) % 3, ranking_ns = rand_r(&seed) % 4 ? 75 : rand_r(&seed) % 75;
    char name[16];
    snprintf(name, sizeof name, "p%d", player);
    Played played = fixture_play(sql, name, score, ranking_ns);
    Best *best = &live[player];
    if (plain_rank(&(Best){score, ranking_ns, 1}, 1, best->score, best->ranking_ns) == 2 ||
        !best->attempt)
      *best = (Best){score, ranking_ns, played.attempt};
    if (play % 97 == 0 && play < plays - 250)
      assert_int_equal(played.rank, plain_rank(live, players, best->score, best->ranking_ns));
  }
  assert_true(SQL_INTEGER(sql, "SELECT COUNT(*) FROM blocks WHERE level = $1",
                          INT(players > 300 ? 2 : 1)) > 1);
  compare_with_plain_counts(sql, BOARD_LIVE, live, players);
  compare_with_plain_counts(sql, BOARD_PUBLIC, published, players);
  challenges_set_frozen(sql, "c", false);
  compare_with_plain_counts(sql, BOARD_PUBLIC, live, players);
  fixture_commit(sql);
  free(live);
  free(published);
}

static void note_attempt(void *text, const AttemptListing *listing) {
  buffer_printf(text, "%s%d%s ", listing->attempt.player, (int)listing->attempt.result.score,
                listing->best ? "*" : "");
}

static void expect_listing(Sql *sql, AttemptQuery query, const char *expected) {
  Buffer text = {0};
  assert_true(attempts_list(sql, &query, note_attempt, &text));
  assert_string_equal(buffer_text(&text), expected);
  buffer_free(&text);
}

static void attempts_are_listed_and_charted(void **state) {
  Sql *sql = begin(state);
  fixture_play(sql, "a", -3, SECOND_NS);
  Played second = fixture_play(sql, "b", 40, 2 * SECOND_NS);
  fixture_play(sql, "a", 41, 75 * SECOND_NS);
  expect_listing(sql, (AttemptQuery){.limit = 9}, "a-3 b40* a41* ");
  expect_listing(sql, (AttemptQuery){"c", .newest_first = true, .limit = 2}, "a41* b40* ");
  expect_listing(sql, (AttemptQuery){"c", "", .after = second.round * 256, .limit = 9}, "a41* ");
  expect_listing(sql, (AttemptQuery){.player = "a", .newest_first = true, .limit = 9}, "a41* a-3 ");
  expect_listing(sql, (AttemptQuery){"other", .player = "a", .limit = 9}, "");
  AttemptHistograms charts;
  attempts_histograms(sql, "c", "", &charts);
  assert_true(charts.attempts == 3 && charts.scores.from == -5 && charts.scores.width == 5);
  assert_true(charts.scores.bin_count == 10 && charts.scores.counts[9] == 2);
  assert_true(charts.ranking_ns.width == 5 * SECOND_NS && charts.ranking_ns.counts[0] == 2);
  Buffer windows = {0};
  boards_list_windows(sql, "c", BOARD_PUBLIC, NULL, 5, &windows);
  assert_true(windows.length == sizeof(BoardWindow) &&
              ((BoardWindow *)windows.bytes)->players == 2);
  buffer_free(&windows);
  fixture_commit(sql);
}

static void a_webhook_is_given_to_one_sender_until_done(void **state) {
  Sql *sql = begin(state);
  fixture_play(sql, "without webhook", 1, 1);
  RoundRow row = fixture_round("ada");
  row.webhook = true;
  fixture_start(sql, &row, 0);
  fixture_set_result(&row, "won", 1, 1);
  rounds_finish(sql, &row);
  Buffer found = {0};
  assert_true(outbox_due_challenges(sql, &found) && found.length == 2 && *found.bytes == 'c');
  assert_true(outbox_claim(sql, "c", 9, 60000, &found) && found.length == sizeof(OutboxMessage));
  OutboxMessage message = *(OutboxMessage *)found.bytes;
  assert_true(message.attempt == row.attempts[0].id && message.tries == 1);
  assert_true(outbox_claim(sql, "c", 9, 60000, &found) && !found.length);
  outbox_retry(sql, &message, 0);
  assert_true(outbox_claim(sql, "c", 9, 0, &found) && ((OutboxMessage *)found.bytes)->tries == 2);
  outbox_done(sql, &message);
  rounds_finish(sql, &row);
  assert_true(outbox_due_challenges(sql, &found) && !found.length);
  void_attempt(sql, message.attempt);
  assert_true(outbox_claim(sql, "c", 9, 0, &found) && found.length == sizeof message);
  assert_int_equal(((OutboxMessage *)found.bytes)->event, OUTBOX_VOIDED);
  fixture_commit(sql);
  buffer_free(&found);
  round_row_free(&row);
}

static void note_audit(void *text, const AuditEntry *entry) {
  buffer_printf(text, "%s(%s) ", entry->action, entry->player);
}

static void erasing_takes_one_player_or_old_journals(void **state) {
  Sql *sql = begin(state);
  Played ada = fixture_play(sql, "ada", 9, 1), bob = fixture_play(sql, "bob", 5, 1);
  fixture_write_journal(sql, ada.round, 0, "hers");
  fixture_write_journal(sql, bob.round, 0, "his");
  codes_add(sql, "c", "CODE", &(CodeHolder){"ada", "Ada", 7});
  for (int i = 0; i < 2; i++) {
    audit_add(sql, &(AuditEntry){1, .action = "hide", .player = "ada"});
    audit_add(sql, &(AuditEntry){2, .action = "void", .player = "bob"});
  }
  CodeHolder holder;
  assert_true(codes_find(sql, "c", "CODE", &holder) && holder.extra_ns == 7);
  assert_true(codes_find(sql, "d", "CODE", &holder) && !holder.player[0]);

  ErasedPlayer erased;
  assert_true(erase_player(sql, "ada", &erased) && erased.attempts == 1 && erased.codes == 1);
  assert_true(codes_find(sql, "c", "CODE", &holder) && !holder.player[0]);
  assert_string_equal(holder.name, "erased");
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:bob:5");
  assert_string_equal(fixture_journal(sql, bob.round), "his");
  assert_int_equal(SQL_INTEGER(sql, "SELECT COUNT(*) FROM chunks"), 1);
  Buffer text = {0};
  audit_list(sql, 0, 9, note_audit, &text);
  assert_string_equal(buffer_text(&text), "void(bob) hide() ");
  buffer_free(&text);

  JournalSweep sweep = {0};
  assert_true(erase_journals(sql, fixture_clock.calendar_ms(), &sweep) && sweep.erased == 0);
  assert_true(erase_journals(sql, fixture_clock.calendar_ms() + 1, &sweep) && sweep.erased == 1);
  assert_string_equal(fixture_journal(sql, bob.round), "(broken)");
  assert_string_equal(fixture_board(sql, BOARD_PUBLIC), "1:bob:5");
  fixture_commit(sql);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(the_best_of_each_player_ranks),
      STORE_TEST(a_frozen_board_gives_nothing_away),
      STORE_TEST(ranks_agree_with_a_plain_count),
      STORE_TEST(attempts_are_listed_and_charted),
      STORE_TEST(a_webhook_is_given_to_one_sender_until_done),
      STORE_TEST(erasing_takes_one_player_or_old_journals),
  };
  return RUN_ON_BOTH_DATABASES(tests);
}
