#include "contest/heat.h"

#include <stdio.h>
#include <stdlib.h>

#include "contest/cluster.h"
#include "contest/crowd.h"
#include "contest/names.h"
#include "contest/reports.h"
#include "proto/memory.h"

#define STANDINGS_PERIOD_NS SECOND_NS
enum { TOP_PLACES = 10 };

typedef struct {
  Id session;
  int64_t score, ranking_ns;
  Outcome outcome; // once it is stored
  ShownName names[NAMES_COUNT];
} Report;

typedef struct {
  Report report;
  int64_t rank;
  bool stale; // it has not been sent its entry as it is
} Runner;

typedef struct {
  StoreJob job; // loads it
  Hall *hall;
  Id id;
  Alarm alarm;
  bool loading, loaded, changed, final;
  Buffer rows;
  char challenge[LIMIT_CHALLENGE_NAME_BYTES + 1];
  IdMap by_session;
  Runner **runners; // by rank
  size_t count, cursor;
  int64_t ranked_ns, announced_ns, loaded_ns;
  Buffer tops[NAMES_COUNT];
  Crowd watchers[NAMES_COUNT];
} Heat;

static Runner *add_runner(Heat *heat, Id session) {
  Runner *runner = memory_zeroed(sizeof *runner);
  heat->runners = memory_resize(heat->runners, (heat->count + 1) * sizeof(Runner *));
  heat->runners[heat->count++] = runner;
  id_map_put(&heat->by_session, session, runner);
  return runner;
}

static Report report_of(const RoundRow *row, bool finished) {
  Report report = {row->session};
  for (Names names = 0; names < NAMES_COUNT; names++)
    report.names[names] = attempt_name_shown(&row->attempts[0], names);
  if (finished) {
    const AttemptResult *result = &row->attempts[0].result;
    report.score = result->score;
    report.ranking_ns = result->ranking_ns;
    report.outcome = outcome_named(result->outcome);
  }
  return report;
}

// Higher score, then less time; whoever still plays will have taken longer than those who are done.
static int compare_places(const Report *a, const Report *b) {
  if ((a->outcome == OUTCOME_VOID) != (b->outcome == OUTCOME_VOID))
    return a->outcome == OUTCOME_VOID ? 1 : -1;
  if (a->score != b->score)
    return a->score < b->score ? 1 : -1;
  int64_t a_ns = a->outcome ? a->ranking_ns : NEVER_NS,
          b_ns = b->outcome ? b->ranking_ns : NEVER_NS;
  return (a_ns > b_ns) - (a_ns < b_ns);
}

static int compare_runners(const void *left, const void *right) {
  const Report *a = &(*(Runner *const *)left)->report, *b = &(*(Runner *const *)right)->report;
  int order = compare_places(a, b);
  return order ? order : (a->session > b->session) - (a->session < b->session);
}

static void write_entry(Buffer *out, const Runner *runner, Names names) {
  json_open_object(out, NULL);
  json_integer(out, "rank", runner->rank);
  json_text(out, "name", runner->report.names[names].text);
  json_integer(out, "score", runner->report.score);
  json_text(out, "session", id_format(runner->report.session).text);
  if (runner->report.outcome) {
    json_seconds(out, "seconds", runner->report.ranking_ns);
    json_text(out, "outcome", outcome_name(runner->report.outcome));
  }
  json_close_object(out);
}

static const Buffer *encode_standings(Heat *heat, const Runner *runner, Names names) {
  const Buffer *top = &heat->tops[names];
  Buffer *you = &heat->hall->patch;
  you->length = 0;
  if (runner)
    write_entry(you, runner, names);
  return hall_encode(heat->hall,
                     &(Message){.type = MESSAGE_STANDINGS,
                                .heat = heat->id,
                                .players = (int64_t)heat->count,
                                .entries = {.text = top->bytes, top->length},
                                .you = {.text = runner ? you->bytes : NULL, you->length},
                                .final = heat->final});
}

// Returns whether it has changed.
static bool rewrite_top(Buffer *top, const Heat *heat, Names names) {
  Buffer next = {0};
  json_open_array(&next, NULL);
  for (size_t i = 0; i < heat->count && i < TOP_PLACES; i++)
    write_entry(&next, heat->runners[i], names);
  json_close_array(&next);
  bool changed = next.length != top->length || memcmp(next.bytes, top->bytes, next.length) != 0;
  buffer_free(top);
  *top = next;
  return changed;
}

// Returns whether there is news for everyone.
static bool rank_runners(Heat *heat) {
  qsort(heat->runners, heat->count, sizeof(Runner *), compare_runners);
  bool final = true;
  for (size_t i = 0; i < heat->count; i++) {
    Runner *runner = heat->runners[i];
    bool tied = i > 0 && compare_places(&heat->runners[i - 1]->report, &runner->report) == 0;
    int64_t rank = tied ? heat->runners[i - 1]->rank : (int64_t)i + 1;
    runner->stale |= rank != runner->rank;
    runner->rank = rank;
    final &= runner->report.outcome != OUTCOME_NONE;
  }
  bool news =
      rewrite_top(&heat->tops[NAMES_FOR_CLASS], heat, NAMES_FOR_CLASS) || final != heat->final;
  rewrite_top(&heat->tops[NAMES_FOR_STRANGERS], heat,
              names_for_public(heat->hall->contest, heat->challenge));
  heat->final = final;
  for (size_t i = 0; i < heat->count; i++)
    heat->runners[i]->stale |= news;
  return news;
}

static void pass_to_player(Hall *hall, const Errand *errand) {
  const Session *session = id_map_get(&hall->sessions, errand->target);
  if (session && session->seats[0].client)
    deliver(hall, session->seats[0].client, errand->value ? DELIVER_ALWAYS : DELIVER_ANSWER,
            &(Buffer){(char *)errand->bytes, errand->length});
}

static void send_slice(Heat *heat) {
  for (int sent = 0; heat->cursor < heat->count && sent < CROWD_SLICE; heat->cursor++) {
    Runner *runner = heat->runners[heat->cursor];
    if (!runner->stale)
      continue;
    const Buffer *text = encode_standings(heat, runner, NAMES_FOR_CLASS);
    errand_send(heat->hall, hall_of(heat->hall->contest, runner->report.session),
                &(Errand){pass_to_player, NULL, runner->report.session, .value = heat->final,
                          .bytes = text->bytes, .length = text->length});
    runner->stale = false;
    sent++;
  }
}

static void forget_rows(Heat *heat) {
  for (size_t i = 0; i < heat->rows.length / sizeof(RoundRow); i++)
    round_row_free((RoundRow *)heat->rows.bytes + i);
  buffer_free(&heat->rows);
}

static void heat_free(Heat *heat) {
  id_map_remove(&heat->hall->heats, heat->id);
  alarm_clear(&heat->alarm);
  for (Names names = 0; names < NAMES_COUNT; names++) {
    crowd_free(&heat->watchers[names]);
    buffer_free(&heat->tops[names]);
  }
  for (size_t i = 0; i < heat->count; i++)
    free(heat->runners[i]);
  free(heat->runners);
  id_map_free(&heat->by_session);
  free(heat);
}

static void load(Heat *heat);

static void ring(Alarm *alarm) {
  Heat *heat = CONTAINER_OF(alarm, Heat, alarm);
  Hall *hall = heat->hall;
  if (heat->loading)
    return;
  // The host may have voided an attempt whose session has left memory.
  if (hall->now_ns >= heat->loaded_ns + HEARTBEAT_NS && heat->cursor == heat->count) {
    load(heat);
    return;
  }
  bool news = false;
  if (heat->cursor == heat->count && heat->changed &&
      hall->now_ns >= heat->ranked_ns + STANDINGS_PERIOD_NS) {
    news = rank_runners(heat);
    heat->changed = false;
    heat->ranked_ns = hall->now_ns;
    heat->cursor = 0;
  }
  if (news || hall->now_ns >= heat->announced_ns + HEARTBEAT_NS) {
    for (Names names = 0; names < NAMES_COUNT; names++)
      crowd_broadcast(&heat->watchers[names], DELIVER_NEWS, encode_standings(heat, NULL, names));
    heat->announced_ns = hall->now_ns;
  }
  send_slice(heat);
  if (heat->cursor < heat->count)
    alarm_set_by(&hall->alarms, alarm, hall->now_ns + 2 * MILLISECOND_NS);
  else if (heat->changed)
    alarm_set_by(&hall->alarms, alarm, heat->ranked_ns + STANDINGS_PERIOD_NS);
  else if (heat->final && !heat->watchers[NAMES_FOR_CLASS].count &&
           !heat->watchers[NAMES_FOR_STRANGERS].count)
    heat_free(heat);
  else
    alarm_set_by(&hall->alarms, alarm, heat->announced_ns + HEARTBEAT_NS);
}

static void note_change(Heat *heat) {
  heat->changed = true;
  alarm_set_by(&heat->hall->alarms, &heat->alarm, heat->ranked_ns + STANDINGS_PERIOD_NS);
}

static const Buffer *encode_watching(Heat *heat) {
  Config *config = contest_config(heat->hall->contest);
  const Challenge *challenge = config_find(config, heat->challenge);
  GameName game = challenge ? game_name(challenge->rules) : (GameName){""};
  config_release(config);
  return hall_encode(heat->hall, &(Message){.type = MESSAGE_WATCHING,
                                            .challenge = heat->challenge,
                                            .game = game.text,
                                            .heat = heat->id});
}

static bool load_rows(StoreJob *job, Sql *sql) {
  Heat *heat = (Heat *)job;
  forget_rows(heat);
  return rounds_load_heat(sql, heat->id, &heat->rows);
}

static void take_rows(Heat *heat) {
  const RoundRow *rows = (const RoundRow *)heat->rows.bytes;
  for (size_t i = 0; i < heat->rows.length / sizeof(RoundRow); i++) {
    snprintf(heat->challenge, sizeof heat->challenge, "%s", rows[i].challenge);
    Report stored = report_of(&rows[i], true);
    Runner *runner = id_map_get(&heat->by_session, stored.session);
    if (!runner)
      runner = add_runner(heat, stored.session);
    // A session's own report is newer than the store's, but for what the host does.
    if (!runner->report.session || stored.outcome == OUTCOME_VOID)
      runner->report = stored;
    memcpy(runner->report.names, stored.names, sizeof stored.names);
  }
  forget_rows(heat);
}

static void finish_loading(StoreJob *job) {
  Heat *heat = (Heat *)job;
  Hall *hall = heat->hall;
  take_rows(heat);
  // Standings without every runner would be wrong; the next report or watcher tries again.
  if ((job->failure.code && !heat->loaded) || heat->count == 0 || hall->stopped) {
    Failure failure = {ERROR_NOT_FOUND, .message = "There is no such heat."};
    if (job->failure.code)
      explain_storage(&job->failure, &failure);
    for (Names names = 0; names < NAMES_COUNT; names++)
      crowd_turn_away(&heat->watchers[names], &failure);
    heat_free(heat);
    return;
  }
  heat->loading = false;
  heat->cursor = heat->count;
  for (Names names = 0; names < NAMES_COUNT && !heat->loaded; names++)
    crowd_broadcast(&heat->watchers[names], DELIVER_ALWAYS, encode_watching(heat));
  heat->loaded = true;
  note_change(heat);
}

static void load(Heat *heat) {
  heat->loading = true;
  heat->loaded_ns = heat->hall->now_ns;
  contest_submit(heat->hall, &heat->job);
}

static void reload_soon(void *value, void *context) {
  (void)context;
  ((Heat *)value)->loaded_ns = -HEARTBEAT_NS;
  note_change(value);
}

void heats_reload(Hall *hall) {
  id_map_each(&hall->heats, reload_soon, NULL);
}

static Heat *find_or_load(Hall *hall, Id id) {
  Heat *heat = id_map_get(&hall->heats, id);
  if (heat)
    return heat;
  heat = memory_zeroed(sizeof *heat);
  *heat = (Heat){
      {.mode = STORE_READ, .run = load_rows, .done = finish_loading}, hall, id, {.ring = ring}};
  for (Names names = 0; names < NAMES_COUNT; names++)
    crowd_init(&heat->watchers[names], hall);
  id_map_put(&hall->heats, id, heat);
  load(heat);
  return heat;
}

static void on_report(Hall *hall, const Errand *errand) {
  const Report *report = errand->bytes;
  Heat *heat = find_or_load(hall, errand->target);
  Runner *runner = id_map_get(&heat->by_session, report->session);
  if (!runner)
    runner = add_runner(heat, report->session);
  if (runner->report.outcome != OUTCOME_VOID)
    runner->report = *report;
  runner->stale = true;
  note_change(heat);
}

void heat_report(const Session *session) {
  if (!session->row.heat)
    return;
  bool finished = session->phase == PHASE_FINISHED;
  Report report = report_of(&session->row, finished);
  if (!finished)
    report.score = round_result(session->round, 0).score;
  errand_send(
      session->hall, hall_of(session->hall->contest, session->row.heat),
      &(Errand){on_report, NULL, session->row.heat, .bytes = &report, .length = sizeof report});
}

// A watcher's `seat` says which names they see.
static void on_watcher_left(Hall *hall, const Errand *errand) {
  Heat *heat = id_map_get(&hall->heats, errand->target);
  if (heat)
    crowd_remove(&heat->watchers[errand->seat], errand->client);
}

static void on_watcher_caught_up(Hall *hall, const Errand *errand) {
  Heat *heat = id_map_get(&hall->heats, errand->target);
  if (heat && heat->tops[errand->seat].length)
    deliver(hall, errand->client, DELIVER_NEWS, encode_standings(heat, NULL, errand->seat));
}

static const Role watcher_role = {on_watcher_left, on_watcher_caught_up, .watching = true};

static void on_watch(Hall *hall, const Errand *errand) {
  Heat *heat = find_or_load(hall, errand->target);
  client_place(hall, errand->client, &watcher_role, heat->id, errand->seat);
  crowd_add(&heat->watchers[errand->seat], errand->client);
  if (heat->loaded)
    deliver(hall, errand->client, DELIVER_ALWAYS, encode_watching(heat));
  on_watcher_caught_up(hall, errand);
}

static void on_ask(Hall *hall, const Errand *errand) {
  cluster_route(hall, errand, nodes_find_by_heat, on_watch);
}

void heat_watch(Hall *from, Client *client, Id heat, bool host) {
  errand_send(from, hall_of(from->contest, heat),
              &(Errand){on_ask, client, heat, host ? NAMES_FOR_CLASS : NAMES_FOR_STRANGERS});
}

static void stop(void *value, void *context) {
  (void)context;
  if (!((Heat *)value)->loading)
    heat_free(value);
}

void heats_stop(Hall *hall) {
  id_map_each(&hall->heats, stop, NULL);
}
