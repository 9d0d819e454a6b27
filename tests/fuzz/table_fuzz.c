// CSV, as a class list and as a quiz's questions.
#include "cli/class_list.h"
#include "core/rules.h"
#include "games/catalog.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  GameSource source = {"fuzz.csv", (const char *)bytes, length};
  ClassList list;
  Failure failure;
  if (!class_list_parse(&list, source.name, source.bytes, length, &failure))
    assert(strstr(failure.message, source.name));
  else if (list.count > 1)
    assert(strcmp(list.people[0].player, list.people[list.count - 1].player) != 0);
  class_list_free(&list);

  Rules *rules = rules_new(catalog_find(game_catalog, "quiz", 0), &source, &failure);
  if (rules)
    rules_release(rules);
  else
    assert(strstr(failure.message, source.name));
  return 0;
}
