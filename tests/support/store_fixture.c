#include "tests/support/store_fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "proto/units.h"
#include "store/internal.h"
#include "store/journals.h"
#include "tests/support/remove_tree.h"

int64_t fixture_now_ns;

static int64_t monotonic_ns(void) {
  return fixture_now_ns;
}

static int64_t calendar_ms(void) {
  return INT64_C(1800000000000) + fixture_now_ns / MILLISECOND_NS;
}

const SystemClock fixture_clock = {monotonic_ns, calendar_ms};

StoreOptions fixture_options(const StoreFixture *fixture, const char *node) {
  static char folder[128];
  snprintf(folder, sizeof folder, "%s/%s", fixture->folder, node ? node : "state");
  return (StoreOptions){.state_dir = folder,
                        .url = fixture->url,
                        .clock = &fixture_clock,
                        .daemon = true,
                        .manual = true,
                        .node_name = node};
}

Store *fixture_open(StoreOptions options) {
  Failure failure;
  Store *store = store_open(&options, &failure);
  if (!store)
    fail_msg("%s", failure.message);
  return store;
}

int fixture_up(void **state) {
  StoreFixture *fixture = *state = memory_zeroed(sizeof *fixture);
  snprintf(fixture->folder, sizeof fixture->folder, "/dev/shm/tickd-store-XXXXXX");
  assert_non_null(mkdtemp(fixture->folder));
  fixture_now_ns = SECOND_NS;
  fixture->url = postgres_is_up() ? postgres_new_url() : NULL;
  fixture->store = fixture_open(fixture_options(fixture, NULL));
  return 0;
}

int fixture_down(void **state) {
  StoreFixture *fixture = *state;
  if (fixture->store)
    store_close(fixture->store);
  remove_tree(fixture->folder);
  free(fixture->url);
  free(fixture);
  return 0;
}

void fixture_restart(StoreFixture *fixture) {
  store_crash(fixture->store, NULL);
  fixture->store = fixture_open(fixture_options(fixture, NULL));
}

Sql *fixture_begin(Store *store) {
  chores_begin_write(store, SQL_WRITE);
  return store->writer.sql;
}

void fixture_commit(Sql *sql) {
  Failure failure;
  if (sql_end(sql, &failure))
    fail_msg("%s", failure.message);
}

RoundRow fixture_round(const char *player) {
  static uint64_t count;
  Id id = (Id)(++count * UINT64_C(0x9e3779b97f4a7c15) >> 1);
  Buffer name = {0};
  buffer_printf(&name, "Name of %s", player);
  AttemptRow attempt = {.id = id, .player = string_copy(player), .name = buffer_text(&name)};
  return (RoundRow){.session = id ^ 1,
                    .ordinal = 1,
                    .challenge = string_copy("c"),
                    .window = string_copy(""),
                    .rules_hash = {1},
                    .seed = {2},
                    .ranked = true,
                    .started_ms = calendar_ms(),
                    .seat_count = 1,
                    .attempts = memory_copy(&attempt, sizeof attempt)};
}

void fixture_set_result(RoundRow *row, const char *outcome, int64_t score, int64_t ranking_ns) {
  row->finished_ms = calendar_ms();
  for (int seat = 0; seat < row->seat_count; seat++) {
    AttemptResult *result = &row->attempts[seat].result;
    snprintf(result->outcome, sizeof result->outcome, "%s", outcome);
    result->score = score;
    result->ranking_ns = ranking_ns;
  }
}

StartVerdict fixture_start(Sql *sql, RoundRow *row, int attempts_allowed) {
  StartVerdict verdict;
  rounds_start(sql, row, &(Buffer){"{}", 2}, attempts_allowed, &verdict);
  return verdict;
}

Played fixture_play(Sql *sql, const char *player, int64_t score, int64_t ranking_ns) {
  RoundRow row = fixture_round(player);
  assert_int_equal(fixture_start(sql, &row, 0).kind, START_OK);
  fixture_set_result(&row, "won", score, ranking_ns);
  rounds_finish(sql, &row);
  Played played = {row.attempts[0].id, row.number, row.attempts[0].result.rank};
  round_row_free(&row);
  return played;
}

const char *fixture_board(Sql *sql, BoardView view) {
  static Buffer text;
  text.length = 0;
  BoardPage page = {0};
  boards_read(sql, &(BoardQuery){"c", "", view, .limit = 100}, &page);
  const BoardEntry *entries = (const BoardEntry *)page.entries.bytes;
  for (size_t i = 0; i < page.entries.length / sizeof *entries; i++) {
    const char *last_word = strrchr(entries[i].name, ' ');
    buffer_printf(&text, "%s%" PRId64 ":%s:%" PRId64, i ? " " : "", entries[i].rank,
                  last_word ? last_word + 1 : entries[i].name, entries[i].score);
  }
  board_page_free(&page);
  return buffer_text(&text);
}

void fixture_write_journal(Sql *sql, int64_t round, size_t offset, const char *text) {
  Buffer batch = {0};
  journal_batch_add(&batch, round, offset, text, strlen(text));
  journals_write(sql, &batch);
  buffer_free(&batch);
}

const char *fixture_journal(Sql *sql, int64_t round) {
  static Buffer journal;
  journal.length = 0;
  bool whole;
  journals_load(sql, round, &journal, &whole);
  return whole ? buffer_text(&journal) : "(broken)";
}
