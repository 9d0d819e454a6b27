// Times the store alone, as a board grows and under the journals of many sessions.
// A run that is broken off while it fills the board goes on from there with the same folder.
// usage: store-bench STATE_DIR [ATTEMPTS [postgresql://...]]
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "proto/units.h"
#include "store/boards.h"
#include "store/journals.h"
#include "store/rounds.h"

enum {
  GROUP = 250,
  SAMPLE = 10000,
  READS = 2000,
  SESSIONS = 6000,
  BATCH_MS = 50,
  JOURNAL_SECONDS = 22
};

static Store *store;
static RoundRow rounds[SESSIONS];
static AttemptRow attempts[SESSIONS];
static int64_t attempt_count;
static int first_round; // of the group that a job works on
static BoardQuery query;
static Buffer batch;

static double read_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// Returns the milliseconds that it took.
static double timed(StoreMode mode, bool (*run)(StoreJob *, Sql *)) {
  StoreJob job = {.mode = mode, .run = run};
  double began_ms = read_ms(CLOCK_MONOTONIC);
  if (!store_run(store, &job)) {
    fprintf(stderr, "%s\n", job.failure.message);
    exit(EXIT_FAILURE);
  }
  return read_ms(CLOCK_MONOTONIC) - began_ms;
}

static Id scattered_id(int64_t number) {
  return (Id)((uint64_t)number * UINT64_C(0x9e3779b97f4a7c15) >> 1);
}

// Every attempt is another player's, and half of them tie on time.
static bool start_group(StoreJob *job, Sql *sql) {
  (void)job;
  static IdText players[SESSIONS];
  bool done = true;
  for (int i = first_round; i < first_round + GROUP; i++) {
    Id id = scattered_id(++attempt_count);
    players[i] = id_format(scattered_id(id));
    attempts[i] = (AttemptRow){
        id, players[i].text, "A player",
        .result = {"won", random() % 40, .ranking_ns = 75 * SECOND_NS - random() % 2 * random()}};
    rounds[i] = (RoundRow){.session = scattered_id(~id),
                           .challenge = "c",
                           .ranked = true,
                           .started_ms = 1,
                           .seat_count = 1,
                           .attempts = &attempts[i]};
    done = rounds_start(sql, &rounds[i], &(Buffer){"{}", 2}, 3, &(StartVerdict){0});
  }
  return done;
}

static bool finish_group(StoreJob *job, Sql *sql) {
  (void)job;
  bool done = true;
  for (int i = 0; i < GROUP; i++)
    done = rounds_finish(sql, &rounds[i]);
  return done;
}

static bool play_group(StoreJob *job, Sql *sql) {
  return start_group(job, sql) && finish_group(job, sql);
}

static bool count_board(StoreJob *job, Sql *sql) {
  (void)job;
  BoardPage page = {0};
  bool done = boards_read(sql, &(BoardQuery){"c", "", BOARD_PUBLIC}, &page);
  attempt_count = page.total;
  return done;
}

static bool read_board(StoreJob *job, Sql *sql) {
  (void)job;
  BoardPage page = {0};
  bool done = boards_read(sql, &query, &page) && page.entries.length + page.around.length;
  board_page_free(&page);
  return done;
}

static int compare_ms(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_spread(const char *what, double *ms, size_t count) {
  qsort(ms, count, sizeof *ms, compare_ms);
  printf("  %s: median %.2f ms, p99 %.2f ms, most %.2f ms\n", what, ms[count / 2],
         ms[count * 99 / 100], ms[count - 1]);
}

// Times the last attempts before the board has `size`, and then reads it.
static void grow_board(int64_t size) {
  while (attempt_count < size - SAMPLE)
    timed(STORE_RESULT, play_group);
  double start_ms = 0, finish_ms = 0, finish_cpu_ms = 0, start_cpu_ms = 0;
  double added = SAMPLE;
  for (int group = 0; group < SAMPLE / GROUP; group++) {
    double cpu_ms = read_ms(CLOCK_PROCESS_CPUTIME_ID);
    start_ms += timed(STORE_WRITE, start_group);
    double between_ms = read_ms(CLOCK_PROCESS_CPUTIME_ID);
    finish_ms += timed(STORE_RESULT, finish_group);
    start_cpu_ms += between_ms - cpu_ms;
    finish_cpu_ms += read_ms(CLOCK_PROCESS_CPUTIME_ID) - between_ms;
  }
  printf("at %ld attempts\n  start: %.0f a second, %.0f us of CPU\n"
         "  finish: %.0f a second, %.0f us of CPU\n",
         (long)attempt_count, added / start_ms * 1e3, start_cpu_ms / added * 1e3,
         added / finish_ms * 1e3, finish_cpu_ms / added * 1e3);
  double pages[READS], ranks[READS];
  for (int i = 0; i < READS; i++) {
    query = (BoardQuery){"c", "", BOARD_PUBLIC, random() % size, 25};
    pages[i] = timed(STORE_READ, read_board);
    query = (BoardQuery){"c", "", BOARD_PUBLIC, 0, 0, scattered_id(1 + random() % size), 2};
    ranks[i] = timed(STORE_READ, read_board);
  }
  print_spread("a page at any depth", pages, READS);
  print_spread("a rank with neighbours", ranks, READS);
  fflush(stdout);
}

static bool write_batch(StoreJob *job, Sql *sql) {
  (void)job;
  return journals_write(sql, &batch);
}

static bool settle(StoreJob *job, Sql *sql) {
  (void)job;
  return journals_settle(sql, store_node(store));
}

static bool load_journals(StoreJob *job, Sql *sql) {
  (void)job;
  bool whole = true;
  for (int i = 0; i < SESSIONS && whole; i++) {
    batch.length = 0;
    whole = journals_load(sql, rounds[i].number, &batch, &whole) && whole && batch.length;
  }
  return whole;
}

// Each session adds 25 bytes four times a second.
static void write_journals(void) {
  enum { BATCHES = JOURNAL_SECONDS * 1000 / BATCH_MS, TURNS = 5 };
  static const char input[25] = "an input";
  for (first_round = 0; first_round < SESSIONS; first_round += GROUP)
    timed(STORE_WRITE, start_group);
  double waits[BATCHES], cpu_ms = read_ms(CLOCK_PROCESS_CPUTIME_ID);
  for (int turn = 0; turn < BATCHES; turn++) {
    batch.length = 0;
    for (int i = turn % TURNS; i < SESSIONS; i += TURNS)
      journal_batch_add(&batch, rounds[i].number, turn / TURNS * sizeof input, input, sizeof input);
    waits[turn] = timed(STORE_JOURNAL, write_batch);
    usleep(waits[turn] < BATCH_MS ? (useconds_t)((BATCH_MS - waits[turn]) * 1000) : 0);
  }
  printf("journals of %d sessions: %.1f%% of a core\n", SESSIONS,
         (read_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_ms) / JOURNAL_SECONDS / 10);
  print_spread("a batch is stored", waits, BATCHES);
  double load_ms = timed(STORE_WRITE, settle);
  printf("  settling and loading them all: %.0f ms\n", load_ms + timed(STORE_READ, load_journals));
}

int main(int argc, char **argv) {
  Failure failure = {.message = "usage: store-bench STATE_DIR [ATTEMPTS [postgresql://...]]"};
  if (argc < 2 || !(store = store_open(&(StoreOptions){argv[1], argc > 3 ? argv[3] : NULL,
                                                       &real_clock, .daemon = true},
                                       &failure))) {
    fprintf(stderr, "%s\n", failure.message);
    return EXIT_FAILURE;
  }
  int64_t most = argc > 2 ? strtoll(argv[2], NULL, 10) : 1000000;
  timed(STORE_READ, count_board);
  for (int64_t size = SAMPLE; size <= most; size *= 10) {
    if (attempt_count < 2 * size)
      grow_board(size);
  }
  write_journals();
  store_close(store);
  buffer_free(&batch);
  return EXIT_SUCCESS;
}
