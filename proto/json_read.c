#include <ctype.h>
#include <math.h>

#include "proto/json.h"
#include "proto/limits.h"

static bool check_escape(const char *escape, size_t length, Failure *failure) {
  if (length < 2 || escape[1] != 'u')
    return true;
  for (size_t i = 2; i < 6; i++) {
    if (i >= length || !isxdigit((unsigned char)escape[i]))
      return FAIL(failure, ERROR_MALFORMED, "not JSON: \\u needs four hexadecimal digits");
  }
  return memcmp(escape + 2, "0000", 4) != 0 ||
         FAIL(failure, ERROR_MALFORMED, "text may not contain \\u0000");
}

static bool check_text(const char *text, size_t length, Failure *failure) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < length; i++) {
    char c = text[i];
    if ((unsigned char)c < ' ' && (quoted || !isspace((unsigned char)c)))
      return FAIL(failure, ERROR_MALFORMED, "not JSON: a control character at byte %zu", i);
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (c == '\\' && !check_escape(text + i, length - i, failure))
        return false;
      i += c == '\\';
    } else if (c == '}' || c == ']') {
      depth--;
    } else if ((c == '{' || c == '[') && ++depth > LIMIT_JSON_DEPTH) {
      return FAIL(failure, ERROR_TOO_DEEP, "JSON is nested more than %d deep", LIMIT_JSON_DEPTH);
    }
  }
  return true;
}

// JSON has no way to write infinity again, so a journal could not repeat it.
static void make_infinities_null(cJSON *tree) {
  for (cJSON *child = tree->child; child; child = child->next)
    make_infinities_null(child);
  if (!isfinite(tree->valuedouble))
    tree->type = cJSON_NULL;
}

cJSON *json_parse(const char *text, size_t length, Failure *failure) {
  if (!check_text(text, length, failure))
    return NULL;
  const char *end = text;
  cJSON *tree = cJSON_ParseWithLengthOpts(text, length, &end, false);
  size_t at = (size_t)(end - text);
  while (tree && at < length && isspace((unsigned char)text[at]))
    at++;
  if (tree && at == length) {
    make_infinities_null(tree);
    return tree;
  }
  failure_set(failure, ERROR_MALFORMED, "not JSON: unexpected text at byte %zu", at);
  cJSON_Delete(tree);
  return NULL;
}

const char *json_get_text(const cJSON *object, const char *key) {
  return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

double json_get_number(const cJSON *object, const char *key) {
  return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

cJSON *json_merge_patch(cJSON *target, const cJSON *patch) {
  if (!cJSON_IsObject(patch) || !cJSON_IsObject(target)) {
    cJSON_Delete(target);
    if (!cJSON_IsObject(patch))
      return cJSON_Duplicate(patch, true);
    target = cJSON_CreateObject();
  }
  for (const cJSON *member = patch->child; member; member = member->next) {
    cJSON *old = cJSON_DetachItemFromObjectCaseSensitive(target, member->string);
    if (cJSON_IsNull(member))
      cJSON_Delete(old);
    else
      cJSON_AddItemToObject(target, member->string, json_merge_patch(old, member));
  }
  return target;
}
