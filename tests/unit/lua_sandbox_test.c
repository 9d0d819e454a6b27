// What a script cannot do, and that the rest of Lua still works as in Lua.
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

#include "proto/memory.h"
#include "tests/support/sourced.h"
#include "text/file.h"

// Runs `code` as line 2 of a start hook. What it returns is in the view.
static Trial run_code(const char *code, uint32_t seed) {
  Buffer source = {0};
  buffer_printf(&source,
                "local result local function code()\n%s\nend\n"
                "return {start = function() result = code() end,"
                " view = function() return {result = result} end}",
                code);
  Trial play = trial_start(sourced_rules("lua", buffer_text(&source)), seed, 1);
  buffer_free(&source);
  return play;
}

static void expect_result(const char *code, const char *json) {
  Trial play = run_code(code, 1);
  char expected[512];
  snprintf(expected, sizeof expected, "{\"result\":%s}", json);
  if (round_fault(play.round))
    fail_msg("%s", round_fault(play.round));
  assert_string_equal(sourced_view(&play, 0), expected);
  trial_end(&play);
}

static void nothing_reaches_outside(void **state) {
  (void)state;
  expect_result("return {io, os, require, package, debug, load, loadfile, dofile, coroutine,"
                " collectgarbage, string.dump, string.pack, math.randomseed, warn}",
                "[]");
}

static void order_depends_only_on_values(void **state) {
  (void)state;
  const char *table = "local t, keys = {b=1, a=1, ab=1, [10]=1, [2]=1, [-1.5]=1, [true]=1}, {} ";
  static const char *const walks[] = {"pairs(t)", "next, t"};
  for (size_t i = 0; i < COUNT_OF(walks); i++) {
    char code[300];
    snprintf(code, sizeof code,
             "%s for k in %s do keys[#keys+1] = k t[k], t.ab = nil end return keys", table,
             walks[i]);
    expect_result(code, "[true,-1.5,2,10,\"a\",\"b\"]");
  }
  expect_result("local t, last = {}, '' for i = 1, 2000 do t['k' .. i * 7919 % 2003] = i end "
                "for k in next, t do assert(k > last) last = k end return last",
                "\"k999\"");
  expect_result("local t = {} for i = 1, 500 do t[i] = {i % 3, i} end "
                "table.sort(t, function(a, b) return a[1] < b[1] end) "
                "for i = 2, #t do assert(t[i-1][1] < t[i][1] or t[i-1][2] < t[i][2]) end return #t",
                "500");
  expect_result("return {tostring({}), tostring(print), ('%s %s'):format({}, 0/0),"
                " tostring(setmetatable({}, {__tostring = function() return 'me' end}))}",
                "[\"table\",\"function\",\"table nan\",\"me\"]");
}

// With Lua's own hash seed, these lengths differ from one state to the next.
static void table_layout_is_repeatable(void **state) {
  (void)state;
  const char *code = "local lengths = {} for round = 1, 60 do local t = {} for i = 1, 40 do "
                     "t['k' .. math.random(9)] = math.random(2) == 1 or nil "
                     "t[math.random(9)] = math.random(3) > 1 or nil end "
                     "lengths[round] = #t end return lengths";
  Trial first = run_code(code, 7);
  for (int i = 0; i < 8; i++) {
    Trial other = run_code(code, 7);
    assert_string_equal(sourced_view(&first, 0), sourced_view(&other, 0));
    trial_end(&other);
  }
  trial_end(&first);
}

static void expect_same_text(const char *found, const char *expected) {
  size_t same = 0;
  while (found[same] && found[same] == expected[same])
    same++;
  size_t from = same > 80 ? same - 80 : 0;
  if (found[same] != expected[same])
    fail_msg("%.120s\nis not\n%.120s", found + from, expected + from);
}

static void library_agrees_with_plain_lua(void **state) {
  (void)state;
  Buffer fixture = {0}, code = {0}, expected = {0};
  Failure failure;
  assert_true(file_read(TICKD_SOURCE_DIR "/tests/fixtures/library.lua", 9000, &fixture, &failure));
  lua_State *plain = luaL_newstate();
  luaL_openlibs(plain);
  for (int seed = 1; seed <= 100; seed++) {
    code.length = expected.length = 0;
    buffer_printf(&code, "return ((function() %s end)()(%d):gsub('\\0', '@'))",
                  buffer_text(&fixture), seed);
    assert_int_equal(luaL_dostring(plain, buffer_text(&code)), LUA_OK);
    json_open_object(&expected, NULL);
    json_text_sized(&expected, "result", lua_tostring(plain, -1), lua_rawlen(plain, -1));
    json_close_object(&expected);
    lua_settop(plain, 0);
    Trial play = run_code(buffer_text(&code), 1);
    expect_same_text(sourced_view(&play, 0), buffer_text(&expected));
    trial_end(&play);
  }
  lua_close(plain);
  buffer_free(&fixture);
  buffer_free(&code);
  buffer_free(&expected);
}

#define WORK "one call "
#define MEMORY "more than 8 MiB"
#define LONG "longer than 256 KiB"
#define SPIN "function() while true do end end"
#define HUGE_LIST "setmetatable({}, {__len = function() return 1 << 40 end})"

static const struct {
  const char *code, *cause;
} runaways[] = {
    {"while true do end", WORK},
    {"while true do pcall(" SPIN ") end", WORK},
    {"pcall(" SPIN ") return 1", WORK},
    {"while true do xpcall(" SPIN ", " SPIN ") end", WORK},
    {"xpcall(error, " SPIN ")", WORK},
    {"local x <close> = setmetatable({}, {__close = " SPIN "}) while true do end", WORK},
    {"local function f() return f() end f()", WORK},
    {"local function f() return 1 + f() end f()", "test.lua"},
    {"local function f() pcall(f) pcall(f) end f()", WORK},
    {"('a'):rep(100):find('.-.-.-.-.-.-b')", WORK},
    {"('a'):rep(200000):match('a*b')", WORK},
    {"('('):rep(200000):gsub('%b()', '')", WORK},
    {"for _ in ('a'):rep(9999):gmatch('[' .. ('b'):rep(9999) .. ']') do end", WORK},
    {"local s = ('a'):rep(99999) while true do s:find('b', 1, true) end", WORK},
    {"local s = ('a'):rep(99999) while true do s:upper() end", WORK},
    {"local s = ('1'):rep(99999) while true do tonumber(s) utf8.len(s) end", WORK},
    {"(''):rep(1 << 50)", WORK},
    {"table.move({}, 1, 1 << 50, 2)", WORK},
    {"table.unpack({}, 1, 900000)", WORK},
    {"table.concat(" HUGE_LIST ")", WORK},
    {"table.sort(" HUGE_LIST ")", WORK},
    {"table.insert(" HUGE_LIST ", 1, 1)", "__len"},
    {"local t = {} while true do table.insert(t, 1, 0) end", WORK},
    {"local t = {} for i = 1, 9999 do t[i] = i end while true do next(t) end", WORK},
    {"('a'):rep(1 << 30)", LONG},
    {"local s = 'a' while true do s = s .. s end", LONG},
    {"('a'):rep(999):gsub('.', ('b'):rep(999))", LONG},
    {"local t, s = {}, ('a'):rep(200000) for i = 1, 999 do t[i] = s .. i end", MEMORY},
    {"local t, s = {}, ('a'):rep(200000) for i = 1, 999 do pcall(function() t[i] = s .. i end) end",
     MEMORY},
    {"setmetatable({}, {__gc = " SPIN "})", "__gc is not available"},
    {"setmetatable({}, {['__mo' .. 'de'] = 'k'})", "__mode is not available"},
    {"('%5p'):format({})", "%p is not available"},
    {"for _ in pairs({[{}] = 1}) do end", "a table as a key"},
    {"for i = 1, 2000 do tickd.after(9, print) end", "more than 1024 timers"},
    {"error({})", "something other than text"},
    {"local t t.x = 1", "attempt to index a nil value"},
};

static void runaways_void_their_round_and_name_the_line(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(runaways); i++) {
    char code[300];
    snprintf(code, sizeof code, "do local _ = nil; %s end", runaways[i].code);
    Trial play = run_code(code, 1);
    const char *fault = round_fault(play.round);
    if (!fault || !strstr(fault, runaways[i].cause) || strncmp(fault, "test.lua:2: ", 12) != 0 ||
        !strstr(fault, "stack traceback:"))
      fail_msg("%s\ngave %s", runaways[i].code, fault ? fault : "no fault");
    assert_int_equal(round_result(play.round, 0).outcome, OUTCOME_VOID);
    trial_end(&play);
  }
}

static void views_that_json_cannot_hold_are_faults(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"local t = {} t.me = {t} return t", "test.lua:4: view.result.me[] contains itself"},
      {"return {f = print}", "view.result.f is a function"},
      {"return {[1.5] = 1}", "neither a string nor an integer"},
      {"return {[5] = 1, ['5'] = 2}", "both as integers and as strings"},
      {"local t = {} for i = 1, 99 do t = {t} end return t", "nested more than 30 deep"},
      {"local t = {} for i = 1, 28 do t = {t, t} end return t", "larger than 256 KiB"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Trial play = run_code(cases[i][0], 1);
    assert_string_equal(sourced_view(&play, 0), "{}");
    assert_contains(round_fault(play.round), cases[i][1]);
    assert_int_equal(round_result(play.round, 0).outcome, OUTCOME_VOID);
    trial_end(&play);
  }
}

static void garbage_is_not_held_against_a_script(void **state) {
  (void)state;
  Trial play = run_code("local kept, s = {}, ('a'):rep(100000) "
                        "for i = 1, 60 do kept[i] = s .. i end "
                        "tickd.every(0.1, function() kept[math.random(60)] = s .. 1 end)",
                        1);
  trial_wait(&play, MS(30000));
  assert_null(round_fault(play.round));
  trial_end(&play);
}

static void cheap_looking_hooks_add_up(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"for i = 1, 1000 do tickd.every(0.001, function() end) end", "work for each second"},
      {"tickd.every(0.001, function() for i = 1, 20000 do end end)", "work for each second"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Trial play = run_code(cases[i][0], 1);
    trial_wait(&play, MS(10000));
    assert_contains(round_fault(play.round), cases[i][1]);
    assert_true(round_result(play.round, 0).raw_ns < SECOND_NS / 5);
    trial_end(&play);
  }
}

// Where this strikes depends on the machine, so it is not replayed.
static void work_that_no_count_sees_meets_the_processor_limit(void **state) {
  (void)state;
  static const char *const cases[] = {
      "local s = ('\\0'):rep(250000) while s <= s do end",
      "local s = ('\\0'):rep(250000) for i = 1, 50 do tickd.every(0.001, function() return s < s "
      "end) end",
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Trial play = run_code(cases[i], 1);
    trial_wait(&play, MS(200));
    assert_non_null(round_fault(play.round));
    assert_contains(round_fault(play.round),
                    "test.lua:2: the script takes too much processor time");
    round_free(play.round);
    rules_release(play.rules);
    buffer_free(&play.journal);
  }
}

static void a_flood_cannot_void_a_round(void **state) {
  (void)state;
  Rules *rules = sourced_rules("lua", "local function busy() for i = 1, 20000 do end return {} end "
                                      "return {input = busy, view = busy, update = busy}");
  Trial play = trial_start(rules, 1, 1);
  int accepted = 0;
  for (int i = 0; i < 300; i++) {
    play.now_ns += 10000;
    accepted += trial_input(&play, 0, "{}");
    sourced_view(&play, 0);
  }
  assert_null(round_fault(play.round));
  assert_in_range(accepted, 10, 50);
  assert_false(trial_input(&play, 0, "{}"));
  assert_int_equal(play.refusal.code, ERROR_TOO_FAST);
  trial_wait(&play, MS(500));
  assert_true(trial_input(&play, 0, "{}"));
  trial_end(&play);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nothing_reaches_outside),
      cmocka_unit_test(order_depends_only_on_values),
      cmocka_unit_test(table_layout_is_repeatable),
      cmocka_unit_test(library_agrees_with_plain_lua),
      cmocka_unit_test(runaways_void_their_round_and_name_the_line),
      cmocka_unit_test(views_that_json_cannot_hold_are_faults),
      cmocka_unit_test(garbage_is_not_held_against_a_script),
      cmocka_unit_test(cheap_looking_hooks_add_up),
      cmocka_unit_test(work_that_no_count_sees_meets_the_processor_limit),
      cmocka_unit_test(a_flood_cannot_void_a_round),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
