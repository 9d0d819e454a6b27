#include "net/host_reports.h"

#include "store/attempts.h"
#include "store/boards.h"
#include "store/challenges.h"
#include "text/calendar.h"

enum { MOST_WINDOWS = 400 };

static bool write_challenge(HostCall *call, Sql *sql, const char *name) {
  Buffer *out = &call->reply, windows = {0}, link = {0};
  ChallengeFlags flags = {0};
  bool ok = challenges_load_flags(sql, name, &flags) &&
            boards_list_windows(sql, name, BOARD_LIVE, NULL, MOST_WINDOWS, &windows);
  json_open_object(out, NULL);
  json_text(out, "name", name);
  json_bool(out, "paused", flags.paused);
  json_bool(out, "frozen", flags.frozen);
  json_open_array(out, "windows");
  for (size_t i = 0; i < windows.length / sizeof(BoardWindow); i++)
    json_text(out, NULL, ((BoardWindow *)windows.bytes)[i].id);
  json_close_array(out);
  if (call->config->server.public_url) {
    buffer_printf(&link, "%s/play/%s", call->config->server.public_url, name);
    json_text(out, "link", buffer_text(&link));
  }
  json_close_object(out);
  buffer_free(&windows);
  buffer_free(&link);
  return ok;
}

static bool query_challenges(HostCall *call, Sql *sql) {
  bool ok = true;
  json_open_array(&call->reply, "challenges");
  for (size_t i = 0; i < call->config->challenge_count && ok; i++)
    ok = write_challenge(call, sql, call->config->challenges[i].name);
  json_close_array(&call->reply);
  return ok;
}

void host_list_challenges(HostCall *call) {
  host_query(call, STORE_READ, query_challenges, host_answer);
}

// The window that was asked for, or else the present one.
static void query_one_window(HostCall *call, HostQuery *query) {
  const Challenge *challenge = config_find(call->config, call->texts[FIELD_CHALLENGE]);
  if (challenge)
    call->window = schedule_window(&challenge->schedule,
                                   request_site(call->request)->contest->clock->calendar_ms());
  if (!call->texts[FIELD_WINDOW])
    call->texts[FIELD_WINDOW] = call->window.id;
  host_query(call, STORE_READ, query, host_answer);
}

static bool query_board(HostCall *call, Sql *sql) {
  BoardQuery query = {call->texts[FIELD_CHALLENGE], call->texts[FIELD_WINDOW], BOARD_LIVE,
                      .limit = host_limit(call)};
  BoardPage page = {0};
  bool ok = boards_read(sql, &query, &page);
  Buffer *out = &call->reply;
  json_text(out, "window", query.window);
  json_integer(out, "total", page.total);
  json_open_array(out, "entries");
  for (size_t i = 0; i < page.entries.length / sizeof(BoardEntry); i++) {
    const BoardEntry *entry = (BoardEntry *)page.entries.bytes + i;
    json_open_object(out, NULL);
    json_integer(out, "rank", entry->rank);
    json_text(out, "name", entry->name);
    json_bool(out, "hidden", entry->name_hidden);
    json_integer(out, "score", entry->score);
    json_seconds(out, "seconds", entry->ranking_ns);
    json_text(out, "attempt", id_format(entry->attempt).text);
    json_close_object(out);
  }
  json_close_array(out);
  board_page_free(&page);
  return ok;
}

void host_board(HostCall *call) {
  query_one_window(call, query_board);
}

static void write_bins(Buffer *out, const char *key, const Distribution *spread,
                       void (*write_value)(Buffer *, const char *, int64_t)) {
  json_open_array(out, key);
  for (int i = 0; i < spread->bin_count; i++) {
    json_open_object(out, NULL);
    write_value(out, "from", spread->from + i * spread->width);
    json_integer(out, "count", spread->counts[i]);
    json_close_object(out);
  }
  json_close_array(out);
}

static bool query_charts(HostCall *call, Sql *sql) {
  AttemptHistograms charts;
  if (!attempts_histograms(sql, call->texts[FIELD_CHALLENGE], call->texts[FIELD_WINDOW], &charts))
    return false;
  json_integer(&call->reply, "attempts", charts.attempts);
  write_bins(&call->reply, "scores", &charts.scores, json_integer);
  write_bins(&call->reply, "seconds", &charts.ranking_ns, json_seconds);
  return true;
}

void host_charts(HostCall *call) {
  query_one_window(call, query_charts);
}

static void write_attempt(void *page, const AttemptListing *listing) {
  Buffer *out = host_page_row(page, listing->key);
  if (!out)
    return;
  const AttemptRow *attempt = &listing->attempt;
  json_open_object(out, NULL);
  json_text(out, "attempt", id_format(attempt->id).text);
  json_text(out, "challenge", listing->challenge);
  json_text(out, "window", listing->window);
  json_text(out, "player", attempt->player);
  json_text(out, "name", attempt->name);
  json_bool(out, "hidden", attempt->name_hidden);
  json_text(out, "started", date_format_iso(listing->started_ms).text);
  json_text(out, "outcome", *attempt->result.outcome ? attempt->result.outcome : NULL);
  if (attempt->result.game_failure == GAME_FAILURE_CHARGED)
    json_bool(out, "charged", true);
  if (*attempt->result.outcome) {
    json_integer(out, "score", attempt->result.score);
    json_seconds(out, "seconds", attempt->result.ranking_ns);
  }
  json_close_object(out);
}

static bool query_attempts(HostCall *call, Sql *sql) {
  AttemptQuery query = {call->texts[FIELD_CHALLENGE], call->texts[FIELD_WINDOW],
                        call->texts[FIELD_PLAYER],    call->before,
                        .newest_first = true,         .limit = host_limit(call) + 1};
  HostPage page = host_page_open(call);
  bool ok = attempts_list(sql, &query, write_attempt, &page);
  host_page_close(&page);
  return ok;
}

void host_list_attempts(HostCall *call) {
  host_query(call, STORE_READ, query_attempts, host_answer);
}
