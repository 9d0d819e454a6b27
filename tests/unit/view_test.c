#include "core/random.h"
#include "core/view_diff.h"
#include "proto/json.h"
#include "tests/support/expect_text.h"

// Few keys, kinds and values, so that two views have much in common.
static void write_members(View *view, Random *random, int depth, uint32_t most) {
  uint32_t first =
      (uint32_t)random_below(random, 4) == 0 ? (uint32_t)random_below(random, most) : 0;
  for (uint32_t i = 0; i < most; i++) {
    ViewIdKey key = view_id_key((first + i) % most);
    double value = (double)random_below(random, 2);
    Track track = value
                      ? track_motion(CLOCK_WALL, 1, (double)random_below(random, 2), 2)
                      : track_tween(CLOCK_SIMULATION, 1, 0, 1, 2, (Easing)random_below(random, 2));
    switch (random_below(random, depth > 0 ? 8 : 5)) {
    case 0:
      break;
    case 1:
      view_text(view, key.text, value ? "a" : "");
      break;
    case 2:
      view_track(view, key.text, &track);
      break;
    case 3:
      view_open_array(view, key.text);
      view_null(view, NULL);
      view_bool(view, NULL, value);
      view_close(view);
      break;
    case 4:
      view_number(view, key.text, value);
      break;
    default:
      view_open_object(view, key.text);
      write_members(view, random, depth - 1, 4);
      view_close(view);
    }
  }
}

static cJSON *parse(Buffer *text) {
  cJSON *tree = cJSON_Parse(buffer_text(text));
  assert_non_null(tree);
  text->length = 0;
  return tree;
}

static void any_patch_turns_the_old_view_into_the_new(void **state) {
  (void)state;
  Random random = {{3}};
  View view = {0};
  Buffer before = {0}, text = {0};
  cJSON *merged = NULL;
  for (int i = 0; i < 2000; i++) {
    view_reset(&view, NULL);
    write_members(&view, &random, 2, i % 20 < 2 ? 80 : 5);
    view_write_patch(&text, NULL, &before, &view.nodes);
    cJSON *patch = parse(&text);
    merged = json_merge_patch(merged, patch);
    view_write_whole(&text, NULL, &view.nodes);
    cJSON *whole = parse(&text);
    assert_true(cJSON_Compare(merged, whole, true));
    buffer_copy(&before, &view.nodes);
    assert_false(view_write_patch(&text, NULL, &before, &view.nodes));
    text.length = 0;
    cJSON_Delete(patch);
    cJSON_Delete(whole);
  }
  cJSON_Delete(merged);
  buffer_free(&before);
  buffer_free(&text);
  view_free(&view);
}

static void a_view_past_a_limit_says_which(void **state) {
  (void)state;
  View view = {0};
  for (int depth = 0; depth <= 30; depth++) {
    assert_null(view.fault);
    view_open_object(&view, "a");
  }
  assert_contains(view.fault, "deep");
  view_reset(&view, NULL);
  for (uint32_t id = 0; !view.fault; id++)
    view_number(&view, VIEW_ID(id), 1);
  assert_contains(view.fault, "256 KiB");
  assert_in_range(view.nodes.length, LIMIT_VIEW_BYTES - 32, LIMIT_VIEW_BYTES);
  view_free(&view);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_patch_turns_the_old_view_into_the_new),
      cmocka_unit_test(a_view_past_a_limit_says_which),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
