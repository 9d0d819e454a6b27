// The cases of proto/vectors.json, which tests/sdk/vectors.test.js runs through the SDK.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/view_diff.h"
#include "proto/json.h"
#include "text/file.h"

static const cJSON *member(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}

static double number_or(const cJSON *object, const char *key, double fallback) {
  return member(object, key) ? json_get_number(object, key) : fallback;
}

static void expect_number(const cJSON *vector, const cJSON *expected, const char *key, double got) {
  if (!(fabs(got - json_get_number(expected, key)) <= 1e-9))
    fail_msg("%s: %s is %.12g", json_get_text(vector, "name"), key, got);
}

static void view_members(View *view, const cJSON *parent) {
  for (const cJSON *item = parent->child; item; item = item->next) {
    if (cJSON_IsObject(item) || cJSON_IsArray(item)) {
      (cJSON_IsObject(item) ? view_open_object : view_open_array)(view, item->string);
      view_members(view, item);
      view_close(view);
    } else if (cJSON_IsString(item)) {
      view_text(view, item->string, item->valuestring);
    } else if (cJSON_IsBool(item)) {
      view_bool(view, item->string, cJSON_IsTrue(item));
    } else {
      view_number(view, item->string, cJSON_GetNumberValue(item));
    }
  }
}

static View view_of(const cJSON *object) {
  View view = {0};
  view_reset(&view, NULL);
  view_members(&view, object);
  return view;
}

static void test_patches(void **state) {
  assert_true(cJSON_GetArraySize(member(*state, "patches")) > 0);
  for (const cJSON *vector = member(*state, "patches")->child; vector; vector = vector->next) {
    View before = view_of(member(vector, "before")), after = view_of(member(vector, "after"));
    Buffer text = {0};
    view_write_patch(&text, NULL, &before.nodes, &after.nodes);
    cJSON *patch = cJSON_ParseWithLength(text.bytes, text.length);
    if (!cJSON_Compare(patch, member(vector, "patch"), true))
      fail_msg("%s: got %.*s", json_get_text(vector, "name"), (int)text.length, text.bytes);
    cJSON_Delete(patch);
    buffer_free(&text);
    view_free(&before);
    view_free(&after);
  }
}

static Track track_of(const cJSON *json) {
  const char *name = json_get_text(json, "clock"), *easing = json_get_text(json, "easing");
  ClockKind clock = name ? clock_named(name) : CLOCK_SIMULATION;
  double at = json_get_number(json, "at");
  if (strcmp(json_get_text(json, "$track"), "tween") == 0)
    return track_tween(clock, at, json_get_number(json, "from"), json_get_number(json, "to"),
                       json_get_number(json, "duration"),
                       easing ? easing_named(easing) : EASE_LINEAR);
  Track track =
      track_motion(clock, at, json_get_number(json, "start"), json_get_number(json, "rate"));
  track.motion.acceleration = number_or(json, "acceleration", 0);
  track.motion.min = number_or(json, "min", -INFINITY);
  track.motion.max = number_or(json, "max", INFINITY);
  return track;
}

static const char *const reading_keys[] = {"simulationSeconds", "activeSeconds", "wallSeconds"};

static void test_tracks(void **state) {
  assert_true(cJSON_GetArraySize(member(*state, "tracks")) > 0);
  for (const cJSON *vector = member(*state, "tracks")->child; vector; vector = vector->next) {
    Track track = track_of(member(vector, "track"));
    double seconds = json_get_number(member(vector, "clocks"), reading_keys[track.clock]);
    expect_number(vector, vector, "value", track_value(&track, seconds));
  }
}

static int64_t ns_of(const cJSON *object, const char *key) {
  return ns_from_seconds(json_get_number(object, key));
}

static Clock clock_of(const cJSON *base, const cJSON *changes) {
  // In the order of the Holder bits.
  static const char *const holder_names[] = {"player", "away", "host", "outage"};
  Clock clock = clock_start();
  for (ClockKind kind = 0; kind < CLOCK_KIND_COUNT; kind++)
    clock.anchor.ns[kind] = ns_of(base, reading_keys[kind]);
  clock.anchor.unscaled_ns = ns_of(base, "unscaledSeconds");

  unsigned holders = 0;
  const cJSON *names = member(changes, "holders"), *name;
  cJSON_ArrayForEach(name, names) {
    for (unsigned bit = 0; bit < 4; bit++)
      holders |= (unsigned)(strcmp(name->valuestring, holder_names[bit]) == 0) << bit;
  }
  int64_t at_ns = clock.anchor.ns[CLOCK_WALL];
  clock_set_holders(&clock, at_ns, holders);
  clock_set_scale(&clock, at_ns, scale_to_millionths(number_or(changes, "scale", 1)));
  return clock;
}

static void test_clocks(void **state) {
  const cJSON *base = member(*state, "baseClock");
  assert_true(cJSON_GetArraySize(member(*state, "clocks")) > 0);
  for (const cJSON *vector = member(*state, "clocks")->child; vector; vector = vector->next) {
    const cJSON *changes = member(vector, "clock"), *expected = member(vector, "readings");
    Clock clock = clock_of(base, changes);
    ClockKind deadline =
        clock_named(json_get_text(member(changes, "deadline") ? changes : base, "deadline"));
    int64_t deadline_ns = clock.anchor.ns[deadline] + ns_of(base, "deadlineRemaining");
    int64_t at_ns = min_i64(clock.anchor.ns[CLOCK_WALL] + ns_of(vector, "elapsedSeconds"),
                            clock_instant_of(&clock, deadline, deadline_ns));
    Readings got = clock_read(&clock, at_ns);
    for (ClockKind kind = 0; kind < CLOCK_KIND_COUNT; kind++)
      expect_number(vector, expected, reading_keys[kind], seconds_from_ns(got.ns[kind]));
    expect_number(vector, expected, "unscaledSeconds", seconds_from_ns(got.unscaled_ns));
    expect_number(vector, expected, "deadlineRemaining",
                  seconds_from_ns(deadline_ns - got.ns[deadline]));
    expect_number(vector, expected, "pauseRemaining",
                  seconds_from_ns(ns_of(base, "pauseRemaining") - got.pause_used_ns));
  }
}

static int load_vectors(void **state) {
  Buffer text = {0};
  Failure failure = {0};
  if (file_read(TICKD_SOURCE_DIR "/proto/vectors.json", 1 << 20, &text, &failure))
    *state = json_parse(text.bytes, text.length, &failure);
  buffer_free(&text);
  return *state == NULL;
}

static int free_vectors(void **state) {
  cJSON_Delete(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_patches),
      cmocka_unit_test(test_tracks),
      cmocka_unit_test(test_clocks),
  };
  return cmocka_run_group_tests(tests, load_vectors, free_vectors);
}
