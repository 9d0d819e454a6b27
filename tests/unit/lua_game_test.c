// Scripts as games: their declarations, their hooks and the `tickd` table.
#include <stdio.h>

#include "games/game.h"
#include "tests/support/sourced.h"
#include "text/file.h"

// A script whose view is the list of what it has noted.
static Rules *noting(const char *body) {
  Buffer source = {0};
  buffer_printf(&source,
                "local game, notes = {max_seats = 4}, {} "
                "local function note(...) for _, v in ipairs{...} do notes[#notes+1] = v end end "
                "function game.view() return {notes = notes} end\n%s\nreturn game",
                body);
  Rules *rules = sourced_rules("lua", buffer_text(&source));
  buffer_free(&source);
  return rules;
}

static void expect_notes(Trial *play, const char *list) {
  char expected[512];
  snprintf(expected, sizeof expected, "{\"notes\":[%s]}", list);
  if (round_fault(play->round))
    fail_msg("%s", round_fault(play->round));
  assert_string_equal(sourced_view(play, 0), expected);
}

static void settings_come_from_the_script(void **state) {
  (void)state;
  Rules *rules = noting("game.settings = {goal = 3, hard = false, name = 'x', rate = 0.5,"
                        " wait = {default = 2, type = 'seconds', max = 9}}"
                        "function game.start() local s = tickd.settings "
                        "note(math.type(s.goal), s.goal, s.hard, s.name, s.rate, s.wait) end");
  static const SettingKind kinds[] = {SETTING_WHOLE, SETTING_FLAG, SETTING_TEXT, SETTING_NUMBER,
                                      SETTING_SECONDS};
  assert_int_equal(rules->program.setting_count, COUNT_OF(kinds));
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    assert_int_equal(rules->program.settings[i].kind, kinds[i]);
  assert_true(rules->program.settings[4].min == 0 && rules->program.settings[4].max == 9);
  const GameHooks *hooks = &rules->program.hooks;
  assert_true(!hooks->update && !hooks->update_fixed && !hooks->update_before && !hooks->input);
  trial_set(rules, "goal", 7);
  trial_set(rules, "hard", 1);
  Trial play = trial_start(rules, 1, 1);
  expect_notes(&play, "\"integer\",7,true,\"x\",0.5,2");
  trial_end(&play);
}

static void bad_scripts_are_refused_with_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"\xef\xbb\xbf\nx = = 1", "test.lua:2: unexpected symbol"},
      {"\x1bLua", "binary chunk"},
      {"", "must end with `return game`"},
      {"return {}", "game.view must be a function"},
      {"\nwhile true do end", "test.lua:2: one call"},
      {"\nlocal x = math.random()", "test.lua:2: there is no round yet"},
      {"local x = tickd.settings.goal", "there is no round yet"},
      {"local g = {}\nfunction g:view() end return g", "test.lua:2: write game.view with a dot"},
      {"local m = {} setmetatable({}, m)\nm.__mode = 'k'", "test.lua:2: __mode is not available"},
      {"return {view = print, strat = print}", "game.strat is not a hook; write game.start"},
      {"return {view = print, updateFixed = print}", "write game.update_fixed"},
      {"return {view = print, max_seats = 17}", "from 1 to 16"},
      {"return {view = print, settings = {a = {}}}", "game.settings.a needs a default"},
      {"return {view = print, settings = {a = {default = 1, min = 2}}}", "outside its min"},
      {"return {view = print, settings = {a = {default = 1, type = 'x'}}}", "not of the type"},
      {"return {view = print, settings = {['a b'] = 1}}", "must be named with"},
      {"return {view = print, inputs = {a = 'int'}}", "game.inputs.a must be a list"},
      {"return {view = print, inputs = {a = {}}}", "must list numbers or strings"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Failure failure;
    assert_null(sourced_try_rules("lua", cases[i][0], &failure));
    assert_contains(failure.message, cases[i][1]);
  }
}

static void inputs_are_checked_before_the_script_sees_them(void **state) {
  (void)state;
  Trial play = trial_start(
      noting("game.inputs = {n = 'integer', way = {'up', 2, optional = true}, say = 'string?'}"
             "function game.input(data, seat) if seat == 2 then "
             "return tickd.refuse('Wait.', 'out_of_turn') end note(data.n + 1, data.more) end"),
      1, 2);
  static const char *const refused[][2] = {
      {"5", "must be a JSON object"},
      {"{}", "\"n\" must be a whole number"},
      {"{\"n\":1.5}", "\"n\" must be a whole number"},
      {"{\"n\":1,\"n\":{}}", "\"n\" must be a whole number"},
      {"{\"n\":1,\"way\":\"2\"}", "one of [\"up\",2]"},
      {"{\"n\":1,\"say\":1}", "\"say\" must be text"},
  };
  for (size_t i = 0; i < COUNT_OF(refused); i++) {
    assert_false(trial_input(&play, 0, "%s", refused[i][0]));
    assert_int_equal(play.refusal.code, ERROR_BAD_INPUT);
    assert_contains(play.refusal.message, refused[i][1]);
  }
  assert_false(trial_input(&play, 1, "{\"n\":1}"));
  assert_int_equal(play.refusal.code, ERROR_OUT_OF_TURN);
  assert_true(trial_input(&play, 0, "{\"n\":1,\"way\":2,\"say\":null,\"more\":[true,\"é\"]}"));
  expect_notes(&play, "2,[true,\"é\"]");
  trial_end(&play);
}

static void frames_run_in_order_with_the_time_values(void **state) {
  (void)state;
  Trial play = trial_start(
      noting("game.update_while_paused = true local time = tickd.time "
             "function game.start() tickd.set_scale(2) end "
             "function game.update_before(dt) note('before', dt) return false end "
             "function game.update_fixed(dt) note(dt == time.fixed_dt) return false end "
             "function game.update() note(time.dt, time.unscaled_dt, time.now, time.unscaled_now,"
             " time.scale, time.effective_scale, time.frame) return time.paused end"),
      1, 1);
  round_take_changes(play.round);
  trial_wait(&play, MS(20));
  assert_false(round_take_changes(play.round) & CHANGED_VIEW);
  trial_event(&play, EVENT_HOST_PAUSE, 0);
  round_take_changes(play.round);
  trial_wait(&play, MS(30));
  assert_true(round_take_changes(play.round) & CHANGED_VIEW);
  expect_notes(&play, "\"before\",0.04,true,true,0.04,0.02,0.04,0.02,2,2,1,"
                      "\"before\",0,0,0.03,0.04,0.05,2,0,2");
  trial_end(&play);
}

static void timers_and_tracks_follow_their_clocks(void **state) {
  (void)state;
  Trial play = trial_start(
      noting(
          "function game.start() tickd.set_scale(0.5) "
          "local fall = tickd.motion{start = 1, rate = 2, acceleration = 2, max = 3.5} "
          "local fade = tickd.tween{from = 0, to = 8, duration = 4, easing = 'in', clock = 'wall'}"
          "local beat = tickd.every(0.75, function() note(tickd.clock('wall')) end, 'active') "
          "tickd.after(1, function() note(tickd.value(fall), tickd.value(fade),"
          " tickd.deadline_remaining(), tickd.cancel(beat), tostring(tickd.cancel(beat))) end) "
          "end"),
      1, 1);
  trial_wait(&play, MS(5000));
  expect_notes(&play, "0.75,1.5,3.5,2,73,true,\"false\"");
  trial_end(&play);
}

static void seats_have_views_scores_outcomes_and_clocks(void **state) {
  (void)state;
  Trial play = trial_start(
      noting("function game.start() tickd.set_seat_clock(2, 2) tickd.run_seat_clock(true, 2) end "
             "function game.view(seat) return {[seat or 'watcher'] ="
             " {tickd.seats(), tickd.value(tickd.seat_clock(2)), tickd.outcome(2)}} end "
             "function game.seat_clock_spent(seat) tickd.finish('lost', seat) end "
             "function game.input(_, seat) tickd.add_score(5, seat) tickd.finish('won') end "
             "function game.finish() tickd.set_score(tickd.score(1) - 9, 2) end "
             "function game.details(seat) return {seat = seat} end"),
      1, 2);
  trial_wait(&play, MS(500));
  assert_string_equal(sourced_view(&play, 1), "{\"2\":[2,1.5]}");
  trial_wait(&play, MS(2000));
  assert_string_equal(sourced_view(&play, SPECTATOR), "{\"watcher\":[2,0,\"lost\"]}");
  trial_input(&play, 0, "{}");
  assert_int_equal(round_result(play.round, 0).outcome, OUTCOME_WON);
  assert_int_equal(round_result(play.round, 1).outcome, OUTCOME_LOST);
  assert_int_equal(round_result(play.round, 1).score, -4);
  assert_string_equal(sourced_details(&play, 1), "{\"seat\":2}");
  trial_end(&play);
}

static void a_view_that_changes_state_replays_and_shares_nothing(void **state) {
  (void)state;
  Rules *rules = noting("function game.view() string.seen = (string.seen or 0) + 1 return {} end "
                        "function game.finish() tickd.set_score(string.seen) end");
  for (int views = 1; views <= 3; views++) {
    Trial play = trial_start(rules_retain(rules), 1, 1);
    for (int i = 0; i < views; i++)
      sourced_view(&play, i == 0 ? SPECTATOR : 0);
    trial_wait(&play, MS(75000));
    assert_int_equal(round_result(play.round, 0).score, views);
    trial_end(&play);
  }
  rules_release(rules);
  Trial play = trial_start(noting("function game.view() return {math.random()} end"), 1, 1);
  sourced_view(&play, SPECTATOR);
  assert_contains(round_fault(play.round), "test.lua:2: game.view and game.details may not");
  trial_end(&play);
}

static void expect_same_view(Trial *lua, Trial *c) {
  const char *lua_text = sourced_view(lua, 0), *c_text = sourced_view(c, 0);
  cJSON *from_lua = cJSON_Parse(lua_text), *from_c = cJSON_Parse(c_text);
  if (!cJSON_Compare(from_lua, from_c, true))
    fail_msg("Lua: %s\nC: %s", lua_text, c_text);
  cJSON_Delete(from_lua);
  cJSON_Delete(from_c);
}

static Outcome play_both(Rules *lua_rules, Rules *c_rules, uint32_t seed) {
  Trial plays[] = {trial_start(rules_retain(lua_rules), seed, 1),
                   trial_start(rules_retain(c_rules), seed, 1)};
  for (uint32_t chance = seed, turn = 0; !round_ended(plays[1].round); turn++) {
    chance = chance * 1664525 + 1013904223;
    for (int i = 0; i < 2; i++) {
      trial_wait(&plays[i], MS(chance >> 22));
      trial_input(&plays[i], 0, "{\"direction\":%d}", (int)(chance >> 8) % 3 - 1);
    }
    if (turn % 16 == 8)
      expect_same_view(&plays[0], &plays[1]);
  }
  SeatResult lua = round_result(plays[0].round, 0), c = round_result(plays[1].round, 0);
  assert_true(lua.outcome == c.outcome && lua.score == c.score);
  assert_memory_equal(&lua.readings, &c.readings, sizeof c.readings);
  trial_end(&plays[0]);
  trial_end(&plays[1]);
  return c.outcome;
}

static void gem_collector_in_lua_equals_the_one_in_c(void **state) {
  (void)state;
  Buffer source = {0};
  Failure failure;
  assert_true(file_read(TICKD_SOURCE_DIR "/tests/fixtures/gems.lua", 9000, &source, &failure));
  int outcomes[OUTCOME_VOID + 1] = {0};
  for (uint32_t variant = 0; variant < 4; variant++) {
    Rules *both[] = {sourced_rules("lua", buffer_text(&source)),
                     rules_new(&gems_game, NULL, &failure)};
    for (int i = 0; i < 2; i++) {
      trial_set(both[i], "difficulty", 1 + 2.5 * variant);
      trial_set(both[i], "slow_motion", variant % 2);
      trial_set(both[i], "goal", 6);
      both[i]->duration_ns = 25 * SECOND_NS;
    }
    for (uint32_t seed = variant * 250; seed < (variant + 1) * 250; seed++)
      outcomes[play_both(both[0], both[1], seed)]++;
    rules_release(both[0]);
    rules_release(both[1]);
  }
  assert_true(outcomes[OUTCOME_WON] > 50 && outcomes[OUTCOME_LOST] > 50 &&
              outcomes[OUTCOME_TIMEOUT] > 50);
  buffer_free(&source);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(settings_come_from_the_script),
      cmocka_unit_test(bad_scripts_are_refused_with_the_cause),
      cmocka_unit_test(inputs_are_checked_before_the_script_sees_them),
      cmocka_unit_test(frames_run_in_order_with_the_time_values),
      cmocka_unit_test(timers_and_tracks_follow_their_clocks),
      cmocka_unit_test(seats_have_views_scores_outcomes_and_clocks),
      cmocka_unit_test(a_view_that_changes_state_replays_and_shares_nothing),
      cmocka_unit_test(gem_collector_in_lua_equals_the_one_in_c),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
