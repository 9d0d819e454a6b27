#include <stdio.h>

#include "cli/config_file.h"
#include "cli/config_keys.h"
#include "proto/memory.h"
#include "tests/support/expect_text.h"
#include "text/calendar.h"
#include "text/file.h"

#define GEMS "[challenge a]\ngame = gems\n"

static const char clean[] = "[server]\n"
                            "state = data\n"
                            "origins = https://example.org, http://localhost:3000\n"
                            "[challenge daily]\n"
                            "game = gems\n"
                            "game.difficulty = 2\n"
                            "title = Quiz #3;4\n"
                            "duration = 90s\n"
                            "deadline = wall\n"
                            "pause_budget = unlimited\n"
                            "entry = ticket\n"
                            "attempts = 3\n"
                            "seed = shared\n"
                            "opens = 2027-03-01 09:00\n"
                            "closes = 2027-04-01 09:00\n"
                            "every = day\n"
                            "timezone = Europe/Berlin\n";

static Config *parse(const char *text) {
  Failure failure;
  Config *config = config_parse("dir/t.ini", text, strlen(text), &failure);
  if (!config)
    fail_msg("%s", failure.message);
  return config;
}

static Buffer meaning(const char *text) {
  Buffer out = {0};
  Config *config = parse(text);
  config_write(&out, config);
  config_release(config);
  buffer_text(&out);
  return out;
}

static void every_value_reaches_its_field(void **state) {
  (void)state;
  Config *config = parse(clean);
  const Challenge *daily = config_find(config, "daily");
  const Rules *rules = daily->rules;
  assert_string_equal(config->server.state_dir, "dir/data");
  assert_string_equal(config->server.origins.items[1], "http://localhost:3000");
  assert_true(rules->settings[rules_find_setting(rules, "difficulty")].number == 2);
  assert_string_equal(daily->title, "Quiz #3;4");
  assert_int_equal(rules->duration_ns, 90 * SECOND_NS);
  assert_int_equal(rules->deadline, CLOCK_WALL);
  assert_int_equal(rules->pause_budget_ns, NEVER_NS);
  assert_int_equal(daily->entry, ENTRY_TICKET);
  assert_int_equal(daily->attempts, 3);
  assert_true(daily->shared_seed && rules->json.length);
  assert_string_equal(date_format(daily->schedule.opens_ms).text, "2027-03-01 08:00");
  assert_string_equal(date_format(daily->schedule.closes_ms).text, "2027-04-01 07:00");
  assert_int_equal(daily->schedule.every, EVERY_DAY);
  config_release(config);
}

static void an_untidy_file_means_the_same(void **state) {
  (void)state;
  Buffer untidy = {0};
  buffer_printf(
      &untidy,
      "\xef\xbb\xbf; %9000s ranked = false\r\n"
      "[ Challenge \"daily\" ] ; the only one\r\n"
      "  Game.Difficulty = 2.0\r\n"
      "\tTime Zone: europe/berlin\r\n"
      "  GAME\u00a0= Gems\r\n\r\n"
      "  title = \"Quiz #3;4\" ; quoted\r\n"
      "  duration=1 min 30 sec # long enough\r\n"
      "  deadline = WALL\r  pause-budget = Unlimited\r\n"
      "entry = 'ticket'\nattempts = 3 ; each day\nseed = shared\n"
      "opens = 1.3.2027 9:00\ncloses = 2027-04-01T07:00:00Z\nevery = day\n"
      "[SERVER]\nstate = ./data\norigins = HTTPS://Example.org:443/ http://localhost:3000",
      "");
  Buffer expected = meaning(clean), actual = meaning(buffer_text(&untidy));
  assert_string_equal(actual.bytes, expected.bytes);
  buffer_free(&untidy);
  buffer_free(&expected);
  buffer_free(&actual);
}

static const char *const errors[][2] = {
    {GEMS "duraton = 5s", "dir/t.ini:3: unknown key \"duraton\"; did you mean \"duration\"?"},
    {GEMS "lives = 5", ":3: unknown key \"lives\"; did you mean \"game.lives\"?"},
    {GEMS "game.live = 5",
     ":3: game.live: this game has no such setting; did you mean \"game.lives\"?"},
    {GEMS "game.lives = -1", ":3: game.lives: -1 is out of range"},
    {GEMS "game.slow_motion = maybe", ":3: game.slow_motion: \"maybe\" is neither true nor false"},
    {GEMS "deadline = actve",
     ":3: deadline: \"actve\" is not simulation, active or wall; did you mean \"active\"?"},
    {GEMS "duration = 0", ":3: duration: 0 is out of range"},
    {GEMS "duration = unlimited", ":3: duration: \"unlimited\" is not a duration"},
    {GEMS "duration =", ":3: duration has no value"},
    {GEMS "duration 5s", ":3: expected \"key = value\""},
    {GEMS "duration = 5s\n\nDuration = 6s", ":5: Duration is set already, on line 3"},
    {GEMS "workers = 2", ":3: workers belongs under [server]"},
    {GEMS "attempts = 3", ":3: attempts cannot be enforced with open entry"},
    {GEMS "entry = code\nattempts = 0", ":4: attempts: 0 is out of range"},
    {GEMS "players = 2", ":3: players: this game seats at most 1"},
    {GEMS "countdown = 3s", ":3: countdown needs heat or players"},
    {GEMS "closes = 2027-03-01", ":3: closes: add the time"},
    {GEMS "closes = 2027-03-01 09:00\nopens = 2027-03-02", ":3: closes must be later than opens"},
    {GEMS "heat = 4\nstarts = 2027-03-01 09:00\nopens = 2027-03-02", ":4: starts must be between"},
    {GEMS "timezone = Europe/Berln", "did you mean \"Europe/Berlin\"?"},
    {GEMS "webhook = file:///tmp/x", ":3: webhook: this must be a URL"},
    {GEMS "page = nowhere", ":3: page: there is no folder \"dir/nowhere\""},
    {GEMS GEMS, ":3: there is a challenge \"a\" already"},
    {GEMS "[challenge b]\n", ":3: this challenge needs a line such as \"game = gems\""},
    {GEMS "[chalenge b]\n",
     ":3: [chalenge b] is neither [server] nor [challenge NAME]; did you mean \"challenge\"?"},
    {GEMS "[server]\ntls_key = k.pem", ":4: tls_certificate and tls_key go together"},
    {GEMS "[server]\nlisten = 7400", ":4: listen: \"7400\" is not HOST:PORT"},
    {GEMS "[server]\norigins = https://a.example/page",
     ":4: origins: \"https://a.example/page\" is not an origin"},
    {"[challenge a]\ngame = memory\nplayers = 2\nheat = 4", ":4: heat (each"},
    {"[challenge a]\ngame = memory\nplayers = 2\nlobby_wait = 5s", ":4: lobby_wait is for heats"},
    {"[challenge a]\ngame = memroy", "did you mean \"memory\"?"},
    {"[challenge a]\ngmae = gems", ":2: unknown key \"gmae\"; did you mean \"game\"?"},
    {"[challenge my quiz]\ngame = gems", ":1: a challenge needs a name for its link"},
    {"[challenge a\ngame = gems", ":1: a heading stands alone"},
    {"game = gems", ":1: game needs a heading above it"},
    {"", ":1: the file has no [challenge NAME] section"},
    {GEMS "title = Zo\xeb", ":3: this is not UTF-8"},
};

static void assert_refused(const char *text, const char *message) {
  Failure failure = {0};
  if (config_parse("dir/t.ini", text, strlen(text), &failure))
    fail_msg("accepted: %s", text);
  assert_int_equal(failure.code, ERROR_BAD_CONFIG);
  assert_contains(failure.message, message);
}

static void an_error_gives_file_line_and_cause(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(errors); i++)
    assert_refused(errors[i][0], errors[i][1]);
}

static void a_long_line_is_never_split(void **state) {
  (void)state;
  Buffer text = {0};
  buffer_printf(&text, GEMS "description = a%7000s = false", "ranked");
  Config *config = parse(buffer_text(&text));
  assert_true(config->challenges->rules->ranked);
  assert_int_equal(strlen(config->challenges->description), 7009);
  config_release(config);
  buffer_printf(&text, "%1000s", "more");
  assert_refused(buffer_text(&text), ":3: the line is longer than 8000 bytes");
  buffer_free(&text);
}

static void passwords_are_not_printed(void **state) {
  (void)state;
  Buffer text = meaning(GEMS "webhook = https://example.org/hook?key=hunter2\n"
                             "[server]\nstore = postgresql://me:hunter2@db/tickd");
  assert_contains(text.bytes, "store = postgresql://db/...");
  assert_null(strstr(text.bytes, "hunter2"));
  buffer_free(&text);
}

static void the_demo_loads(void **state) {
  (void)state;
  Failure failure;
  Config *demo = config_read(NULL, &failure);
  assert_non_null(demo);
  assert_false(config_find(demo, "practice")->rules->ranked);
  config_release(demo);
}

static void every_key_is_documented(void **state) {
  (void)state;
  Buffer page = {0};
  Failure failure;
  assert_true(file_read(TICKD_SOURCE_DIR "/docs/config.md", 1 << 20, &page, &failure));
  const Key *tables[] = {server_keys, challenge_keys};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const Key *key = tables[i]; key->name; key++) {
      char row[80];
      snprintf(row, sizeof row, "| `%s` ", key->name);
      if (!strstr(buffer_text(&page), row))
        fail_msg("docs/config.md has no row for %s", key->name);
    }
  }
  buffer_free(&page);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_value_reaches_its_field),
      cmocka_unit_test(an_untidy_file_means_the_same),
      cmocka_unit_test(an_error_gives_file_line_and_cause),
      cmocka_unit_test(a_long_line_is_never_split),
      cmocka_unit_test(passwords_are_not_printed),
      cmocka_unit_test(the_demo_loads),
      cmocka_unit_test(every_key_is_documented),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
