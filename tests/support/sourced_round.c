#include "tests/support/sourced_round.h"

#include "core/replay.h"
#include "core/view_diff.h"
#include "games/catalog.h"
#include "tests/support/expect_text.h"

Rules *sourced_try_rules(const char *game, const char *source, Failure *failure) {
  GameSource file = {strcmp(game, "lua") == 0 ? "test.lua" : "test.csv", source, strlen(source)};
  return rules_new(catalog_find(game_catalog, game, 0), &file, failure);
}

Rules *sourced_rules(const char *game, const char *source) {
  Failure failure;
  Rules *rules = sourced_try_rules(game, source, &failure);
  if (!rules)
    fail_msg("%s", failure.message);
  return rules;
}

void sourced_set(Rules *rules, const char *setting, double value) {
  int index = rules_find_setting(rules, setting);
  assert_true(index >= 0);
  rules->settings[index].number = value;
}

Sourced sourced_start(Rules *rules, uint32_t seed, int seats) {
  Sourced play = {.seed = {seed, seed >> 8, seed >> 16}};
  if (!rules->json.length)
    rules_seal(rules);
  play.round = round_new(rules, play.seed, seats);
  rules_release(rules);
  return play;
}

void sourced_end(Sourced *play) {
  int seats = round_seat_count(play->round);
  sourced_event(play, EVENT_END);
  Sourced again = {round_new((Rules *)round_rules(play->round), play->seed, seats)};
  assert_true(replay_all(again.round, play->journal.bytes, play->journal.length));
  for (int seat = 0; seat < seats; seat++) {
    SeatResult live = round_result(play->round, seat), replayed = round_result(again.round, seat);
    assert_int_equal(live.outcome, replayed.outcome);
    assert_int_equal(live.score, replayed.score);
    assert_true(live.raw_ns == replayed.raw_ns || live.outcome == OUTCOME_VOID);
    assert_string_equal(sourced_view(play, seat), sourced_view(&again, seat));
  }
  round_free(again.round);
  round_free(play->round);
  buffer_free(&again.text);
  buffer_free(&play->text);
  buffer_free(&play->journal);
}

bool sourced_event(Sourced *play, EventKind kind) {
  return round_apply(play->round, &(Event){kind, play->now_ns}, &play->journal, &play->refusal);
}

void sourced_wait(Sourced *play, double seconds) {
  play->now_ns += ns_from_seconds(seconds);
  sourced_event(play, EVENT_TICK);
}

bool sourced_input(Sourced *play, int seat, const char *json) {
  cJSON *data = cJSON_Parse(json);
  assert_non_null(data);
  Event event = {EVENT_INPUT, play->now_ns, seat, ++play->seq, data};
  bool accepted = round_apply(play->round, &event, &play->journal, &play->refusal);
  cJSON_Delete(data);
  return accepted;
}

static const char *as_json(Sourced *play, View *view) {
  play->text.length = 0;
  view_write_whole(&play->text, NULL, &view->nodes);
  view_free(view);
  return buffer_text(&play->text);
}

const char *sourced_view(Sourced *play, int viewer) {
  View view = {0};
  round_view(play->round, viewer, &view, &play->journal);
  return as_json(play, &view);
}

const char *sourced_details(Sourced *play, int seat) {
  View view = {0};
  round_details(play->round, seat, &view);
  return as_json(play, &view);
}
