// Checks an input against what the script declares. A hook that meets a value it does not expect
// fails, which voids the round.
#include <math.h>

#include "games/lua/script.h"

static bool is_choice(const cJSON *choices, const cJSON *value) {
  for (const cJSON *choice = choices->child; choice; choice = choice->next) {
    if (cJSON_IsString(choice)
            ? cJSON_IsString(value) && strcmp(choice->valuestring, value->valuestring) == 0
            : choice->valuedouble == cJSON_GetNumberValue(value))
      return true;
  }
  return false;
}

// Returns what the value should have been, or NULL if it fits.
static const char *misfit(const InputField *field, const cJSON *value) {
  double number = cJSON_GetNumberValue(value);
  const char *text = cJSON_GetStringValue(value);
  switch (field->kind) {
  case FIELD_INTEGER:
    return fabs(number) < 0x1p53 && number == floor(number) ? NULL : "a whole number";
  case FIELD_NUMBER:
    return cJSON_IsNumber(value) ? NULL : "a number";
  case FIELD_BOOLEAN:
    return cJSON_IsBool(value) ? NULL : "true or false";
  case FIELD_STRING:
    return text && strlen(text) <= LIMIT_SHORT_STRING_BYTES ? NULL : "text of at most 256 bytes";
  case FIELD_TEXT:
    return text ? NULL : "text";
  case FIELD_TABLE:
    return cJSON_IsArray(value) || cJSON_IsObject(value) ? NULL : "an array or an object";
  default:
    return is_choice(field->choices, value) ? NULL : "one of ";
  }
}

// Of two members with one name, the script gets the last.
static const cJSON *last_member(const cJSON *object, const char *name) {
  const cJSON *found = NULL;
  for (const cJSON *member = object->child; member; member = member->next) {
    if (strcmp(member->string, name) == 0)
      found = member;
  }
  return cJSON_IsNull(found) ? NULL : found;
}

bool script_accepts(const Script *script, const cJSON *data, Failure *failure) {
  if (!cJSON_IsObject(data))
    return FAIL(failure, ERROR_BAD_INPUT, "An input's data must be a JSON object.");
  for (size_t i = 0; i < script->field_count; i++) {
    const InputField *field = &script->fields[i];
    const cJSON *value = last_member(data, field->name);
    const char *wanted = value || !field->optional ? misfit(field, value) : NULL;
    if (!wanted)
      continue;
    Buffer choices = {0};
    if (field->choices)
      json_tree(&choices, NULL, field->choices);
    failure_set(failure, ERROR_BAD_INPUT, "\"%s\" must be %s%s.", field->name, wanted,
                buffer_text(&choices));
    buffer_free(&choices);
    return false;
  }
  return true;
}
