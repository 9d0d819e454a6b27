// The public leaderboards.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "contest/names.h"
#include "net/http.h"
#include "proto/memory.h"
#include "store/boards.h"

enum { USUAL_PAGE = 25, LARGEST_PAGE = 200, NEIGHBOURS = 2, WINDOWS_IN_A_PAGE = 100 };

typedef struct {
  StoreJob job;
  Request *request;
  Contest *contest;
  char challenge[LIMIT_CHALLENGE_NAME_BYTES + 1], window[32];
  BoardQuery query;
  Buffer body;
} BoardJob;

static void write_entry(Buffer *out, const char *key, const BoardEntry *entry, Names names) {
  json_open_object(out, key);
  json_integer(out, "rank", entry->rank);
  json_text(out, "name", name_shown(entry->player, entry->name, entry->name_hidden, names).text);
  json_integer(out, "score", entry->score);
  json_seconds(out, "seconds", entry->ranking_ns);
  json_text(out, "attempt", id_format(entry->attempt).text);
  if (entry->name_hidden)
    json_bool(out, "hidden", true);
  json_close_object(out);
}

static void write_entries(Buffer *out, const char *key, const Buffer *entries, Names names) {
  json_open_array(out, key);
  for (size_t i = 0; i < entries->length / sizeof(BoardEntry); i++)
    write_entry(out, NULL, (const BoardEntry *)entries->bytes + i, names);
  json_close_array(out);
}

// As ids, or as objects with the number of players.
static bool write_windows(BoardJob *job, Sql *sql, const char *before, bool counted) {
  Buffer windows = {0}, *out = &job->body;
  bool listed =
      boards_list_windows(sql, job->challenge, BOARD_PUBLIC, before, WINDOWS_IN_A_PAGE, &windows);
  json_open_array(out, "windows");
  for (size_t i = 0; i < windows.length / sizeof(BoardWindow); i++) {
    const BoardWindow *window = (const BoardWindow *)windows.bytes + i;
    if (counted) {
      json_open_object(out, NULL);
      json_text(out, "id", window->id);
      json_integer(out, "players", window->players);
      json_close_object(out);
    } else if (window->id[0]) {
      json_text(out, NULL, window->id);
    }
  }
  json_close_array(out);
  json_close_object(out);
  buffer_free(&windows);
  return listed;
}

static bool read_board(StoreJob *store_job, Sql *sql) {
  BoardJob *job = (BoardJob *)store_job;
  BoardPage page = {0};
  Names names;
  bool read =
      names_for_bearer(job->contest, sql, job->challenge, request_token(job->request), &names) &&
      boards_read(sql, &job->query, &page);
  Buffer *out = &job->body;
  out->length = 0;
  json_open_object(out, NULL);
  write_entries(out, "entries", &page.entries, names);
  json_integer(out, "total", page.total);
  json_text(out, "window", job->window);
  json_bool(out, "frozen", page.frozen);
  if (read && page.around.length) {
    write_entry(out, "you", (const BoardEntry *)page.around.bytes + page.own, names);
    write_entries(out, "around", &page.around, names);
  }
  board_page_free(&page);
  return read && write_windows(job, sql, NULL, false);
}

static bool read_windows(StoreJob *store_job, Sql *sql) {
  BoardJob *job = (BoardJob *)store_job;
  job->body.length = 0;
  json_open_object(&job->body, NULL);
  return write_windows(job, sql, job->window[0] ? job->window : NULL, true);
}

static void answer(StoreJob *store_job) {
  BoardJob *job = (BoardJob *)store_job;
  if (job->job.failure.code)
    respond_failure(job->request, &job->job.failure);
  else
    respond_json(job->request, &job->body);
  buffer_free(&job->body);
  free(job);
}

// These leave their value as it is if the argument is absent or empty.
static bool take_whole(BoardJob *job, const char *name, int64_t max, int64_t *value) {
  const char *text = request_query(job->request, name);
  if (!text || !*text)
    return true;
  *value = strtoll(text, NULL, 10);
  return (!text[strspn(text, "0123456789")] && *value <= max) ||
         FAIL(&job->job.failure, ERROR_BAD_FIELD, "%s must be a whole number from 0 to %" PRId64,
              name, max);
}

static bool take_window(BoardJob *job, const char *name) {
  const char *text = request_query(job->request, name);
  if (!text || !*text)
    return true;
  snprintf(job->window, sizeof job->window, "%s", text);
  return (strspn(text, "0123456789-") == 10 && !text[10]) ||
         FAIL(&job->job.failure, ERROR_BAD_FIELD, "%s must be a date such as 2027-03-01", name);
}

static bool take_attempt(BoardJob *job) {
  const char *text = request_query(job->request, "attempt");
  return !text || !*text || (job->query.attempt = id_parse(text)) ||
         FAIL(&job->job.failure, ERROR_BAD_FIELD, "attempt must be an id of 16 hexadecimal digits");
}

static BoardJob *job_new(Request *request, const Challenge *challenge,
                         bool (*run)(StoreJob *, Sql *)) {
  BoardJob *job = memory_zeroed(sizeof *job);
  job->job = (StoreJob){.mode = STORE_READ, .run = run, .done = answer};
  job->request = request;
  job->contest = request_site(request)->contest;
  snprintf(job->challenge, sizeof job->challenge, "%s", challenge->name);
  return job;
}

static void submit(BoardJob *job, bool valid) {
  if (valid)
    contest_submit(request_hall(job->request), &job->job);
  else
    answer(&job->job);
}

static void ask_for_board(Request *request, const Challenge *challenge) {
  BoardJob *job = job_new(request, challenge, read_board);
  int64_t now_ms = job->contest->clock->calendar_ms(), limit = USUAL_PAGE;
  snprintf(job->window, sizeof job->window, "%s", schedule_window(&challenge->schedule, now_ms).id);
  job->query = (BoardQuery){job->challenge, job->window, BOARD_PUBLIC, .neighbours = NEIGHBOURS};
  bool valid = take_whole(job, "limit", LARGEST_PAGE, &limit) &&
               take_whole(job, "offset", INT32_MAX, &job->query.offset) &&
               take_window(job, "window") && take_attempt(job);
  job->query.limit = (int)limit;
  submit(job, valid);
}

static void ask_for_windows(Request *request, const Challenge *challenge) {
  BoardJob *job = job_new(request, challenge, read_windows);
  submit(job, take_window(job, "before"));
}

static void get_leaderboard(Request *request) {
  with_challenge(request, ask_for_board);
}

static void get_windows(Request *request) {
  with_challenge(request, ask_for_windows);
}

const Route board_routes[] = {
    {"GET", "/v1/challenges/*/leaderboard", get_leaderboard},
    {"GET", "/v1/challenges/*/windows", get_windows},
    {0},
};
