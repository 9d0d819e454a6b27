#include "cli/game_monkey.h"

static const cJSON *any_child(Random *random, const cJSON *parent) {
  int count = cJSON_GetArraySize(parent);
  return cJSON_GetArrayItem(parent, (int)random_below(random, (uint64_t)count));
}

// What a player would send is often something that the view shows.
static cJSON *copy_from_view(Random *random, const cJSON *view, int type) {
  for (int tries = 0; tries < 8; tries++) {
    const cJSON *node = view;
    while (node && node->child)
      node = any_child(random, node);
    if (node && node->type == type)
      return cJSON_Duplicate(node, false);
  }
  return NULL;
}

static double any_integer(Random *random) {
  static const double edges[] = {-1, 0, 100, 1000000, -1000000};
  return random_below(random, 8) ? (double)random_below(random, 10)
                                 : edges[random_below(random, COUNT_OF(edges))];
}

static cJSON *any_value(Random *random, const InputField *field, const cJSON *view) {
  static const char *const texts[] = {"", " ", "a", "Hello", "42", "%[", "\xc3\xa9\xe4\xb8\x96"};
  cJSON *seen = NULL;
  switch (field->kind) {
  case FIELD_INTEGER:
    return cJSON_CreateNumber(any_integer(random));
  case FIELD_NUMBER:
    seen = random_below(random, 2) ? copy_from_view(random, view, cJSON_Number) : NULL;
    return seen ? seen : cJSON_CreateNumber(any_integer(random) * random_fraction(random));
  case FIELD_BOOLEAN:
    return cJSON_CreateBool(random_below(random, 2));
  case FIELD_STRING:
  case FIELD_TEXT:
    seen = random_below(random, 4) ? copy_from_view(random, view, cJSON_String) : NULL;
    return seen ? seen : cJSON_CreateString(texts[random_below(random, COUNT_OF(texts))]);
  case FIELD_TABLE:
    seen = cJSON_CreateArray();
    for (uint64_t count = random_below(random, 4); count > 0; count--)
      cJSON_AddItemToArray(seen, cJSON_CreateNumber(any_integer(random)));
    return seen;
  default:
    return cJSON_Duplicate(any_child(random, field->choices), false);
  }
}

cJSON *monkey_input(Random *random, const Script *script, const cJSON *view) {
  const cJSON *action = any_child(random, cJSON_GetObjectItemCaseSensitive(view, "actions"));
  const cJSON *offered = cJSON_GetObjectItemCaseSensitive(action, "input");
  if (offered && random_below(random, 4))
    return cJSON_Duplicate(offered, true);
  cJSON *data = cJSON_CreateObject();
  for (size_t i = 0; i < script->field_count; i++) {
    const InputField *field = &script->fields[i];
    if (!field->optional || random_below(random, 2))
      cJSON_AddItemToObject(data, field->name, any_value(random, field, view));
  }
  return data;
}
