#include "tests/support/trial.h"

#include <stdio.h>

#include "core/replay.h"
#include "core/view_diff.h"

Rules *trial_rules(const GameType *type) {
  Failure failure;
  Rules *rules = rules_new(type, NULL, &failure);
  assert_non_null(rules);
  return rules;
}

void trial_set(Rules *rules, const char *setting, double value) {
  int index = rules_find_setting(rules, setting);
  assert_true(index >= 0);
  rules->settings[index].number = value;
}

Trial trial_start(Rules *rules, uint64_t seed, int seats) {
  Trial trial = {rules};
  memcpy(trial.seed, &seed, sizeof seed);
  rules_seal(rules);
  trial.round = round_new(rules, trial.seed, seats);
  return trial;
}

bool trial_event(Trial *trial, EventKind kind, int64_t value) {
  return round_apply(trial->round, &(Event){kind, trial->now_ns, .value = value}, &trial->journal,
                     &trial->refusal);
}

void trial_wait(Trial *trial, int64_t duration_ns) {
  trial->now_ns += duration_ns;
  trial_event(trial, EVENT_TICK, 0);
}

void trial_gap(Trial *trial, int64_t gap_ns) {
  trial->now_ns += gap_ns;
  Event event = gap_event(gap_ns);
  trial_event(trial, event.kind, event.value);
}

bool trial_input(Trial *trial, int seat, const char *format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  cJSON *data = json_parse(text, strlen(text), &trial->refusal);
  assert_non_null(data);
  Event event = {EVENT_INPUT, trial->now_ns, seat, round_seq(trial->round, seat) + 1, data};
  bool taken = round_apply(trial->round, &event, &trial->journal, &trial->refusal);
  cJSON_Delete(data);
  return taken;
}

static Buffer view_text_of(Round *round, int viewer, Buffer *journal) {
  Readings readings = round_status(round).readings;
  View view = {0};
  view_reset(&view, &readings);
  round_view(round, viewer, &view, journal);
  Buffer text = {0};
  view_write_whole(&text, NULL, &view.nodes);
  view_free(&view);
  return text;
}

cJSON *trial_view(Trial *trial, int viewer) {
  Buffer text = view_text_of(trial->round, viewer, &trial->journal);
  cJSON *view = cJSON_Parse(buffer_text(&text));
  buffer_free(&text);
  return view;
}

double trial_view_number(Trial *trial, const char *key) {
  cJSON *view = trial_view(trial, 0);
  double number = json_get_number(view, key);
  cJSON_Delete(view);
  return number;
}

int64_t trial_clock(const Trial *trial, ClockKind clock) {
  return round_status(trial->round).readings.ns[clock];
}

void trial_end(Trial *trial) {
  trial_event(trial, EVENT_END, OUTCOME_ABANDONED);
  Round *replayed = round_new(trial->rules, trial->seed, round_seat_count(trial->round));
  assert_true(replay_all(replayed, trial->journal.bytes, trial->journal.length));
  assert_true(round_ended(replayed));
  for (int seat = 0; seat < round_seat_count(replayed); seat++) {
    SeatResult live = round_result(trial->round, seat), again = round_result(replayed, seat);
    assert_int_equal(again.outcome, live.outcome);
    assert_int_equal(again.score, live.score);
    assert_int_equal(again.ranking_ns, live.ranking_ns);
    assert_memory_equal(&again.readings, &live.readings, sizeof live.readings);
    Buffer live_view = view_text_of(trial->round, seat, NULL);
    Buffer replayed_view = view_text_of(replayed, seat, NULL);
    if (live.outcome != OUTCOME_VOID)
      assert_string_equal(buffer_text(&replayed_view), buffer_text(&live_view));
    buffer_free(&live_view);
    buffer_free(&replayed_view);
  }
  round_free(replayed);
  round_free(trial->round);
  rules_release(trial->rules);
  buffer_free(&trial->journal);
}
