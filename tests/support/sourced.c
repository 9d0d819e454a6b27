#include "tests/support/sourced.h"

#include "core/view_diff.h"
#include "games/catalog.h"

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

static const char *as_json(View *view) {
  static Buffer texts[2];
  static unsigned turn;
  Buffer *text = &texts[turn++ % 2];
  text->length = 0;
  view_write_whole(text, NULL, &view->nodes);
  view_free(view);
  return buffer_text(text);
}

const char *sourced_view(Trial *trial, int viewer) {
  View view = {0};
  round_view(trial->round, viewer, &view, &trial->journal);
  return as_json(&view);
}

const char *sourced_details(Trial *trial, int seat) {
  View view = {0};
  round_details(trial->round, seat, &view);
  return as_json(&view);
}
