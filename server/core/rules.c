#include "core/rules.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>

#include "proto/encoding.h"
#include "proto/memory.h"

enum { RULES_FORMAT = 1 };

static const struct {
  const char *key;
  size_t offset;
} durations[] = {
    {"duration", offsetof(Rules, duration_ns)},
    {"pauseBudget", offsetof(Rules, pause_budget_ns)},
    {"abandonAfter", offsetof(Rules, abandon_after_ns)},
    {"lagAllowance", offsetof(Rules, lag_allowance_ns)},
};

static int64_t *duration_field(Rules *rules, size_t index) {
  return (int64_t *)((char *)rules + durations[index].offset);
}

const GameType *catalog_find(GameCatalog catalog, const char *name, int version) {
  while (*catalog &&
         (strcmp((*catalog)->name, name) != 0 || (version && (*catalog)->version != version)))
    catalog++;
  return *catalog;
}

Rules *rules_new(const GameType *type, const GameSource *source, Failure *failure) {
  Rules *rules = memory_zeroed(sizeof *rules);
  *rules = (Rules){.type = type,
                   .deadline = CLOCK_ACTIVE,
                   .duration_ns = 75 * SECOND_NS,
                   .abandon_after_ns = 600 * SECOND_NS,
                   .ranked = true,
                   .references = 1};
  if (source)
    rules->source = (GameSource){string_copy(source->name),
                                 memory_copy(source->bytes, source->length), source->length};
  if (type->program) {
    rules->program = *type->program;
  } else if (source ? !type->load(&rules->program, &rules->source, failure)
                    : !FAIL(failure, ERROR_BAD_CONFIG, "the game %s needs a file", type->name)) {
    rules->program = (GameProgram){0};
    rules_release(rules);
    return NULL;
  }
  rules->settings = memory_zeroed(rules->program.setting_count * sizeof(SettingValue));
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    const GameSetting *setting = &rules->program.settings[i];
    rules->settings[i] = (SettingValue){setting->initial, string_copy(setting->initial_text)};
  }
  return rules;
}

int rules_find_setting(const Rules *rules, const char *name) {
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    if (strcmp(rules->program.settings[i].name, name) == 0)
      return (int)i;
  }
  return -1;
}

// Base64, because a source need not be UTF-8 and must come back byte for byte.
static void write_source(Buffer *out, const GameSource *source) {
  Buffer encoded = {0};
  base64_add(&encoded, source->bytes, source->length, BASE64_PLAIN);
  json_text(out, "sourceName", source->name);
  json_text(out, "source", buffer_text(&encoded));
  buffer_free(&encoded);
}

static void write_settings(Buffer *out, const Rules *rules) {
  json_open_object(out, "settings");
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    const GameSetting *setting = &rules->program.settings[i];
    if (setting->kind == SETTING_TEXT)
      json_text(out, setting->name, rules->settings[i].text);
    else
      json_number(out, setting->name, rules->settings[i].number);
  }
  json_close_object(out);
}

void rules_seal(Rules *rules) {
  Buffer *out = &rules->json;
  out->length = 0;
  json_open_object(out, NULL);
  json_integer(out, "format", RULES_FORMAT);
  json_text(out, "game", rules->type->name);
  json_integer(out, "version", rules->type->version);
  write_settings(out, rules);
  json_text(out, "deadline", clock_name(rules->deadline));
  for (size_t i = 0; i < COUNT_OF(durations); i++) {
    int64_t *duration_ns = duration_field(rules, i);
    if (*duration_ns >= NEVER_NS) {
      *duration_ns = NEVER_NS;
      json_null(out, durations[i].key);
    } else {
      // Live rounds must use the very number that replay will read back.
      double seconds = round(seconds_from_ns(*duration_ns) * 1e6) / 1e6;
      *duration_ns = ns_from_seconds(seconds);
      json_number(out, durations[i].key, seconds);
    }
  }
  json_bool(out, "ranked", rules->ranked);
  if (rules->source.bytes)
    write_source(out, &rules->source);
  json_close_object(out);
  crypto_hash_sha256(rules->hash, (const uint8_t *)out->bytes, out->length);
}

static bool damaged(Failure *failure, const char *key) {
  return FAIL(failure, ERROR_BAD_FIELD, "the rules have a missing or impossible \"%s\"", key);
}

static Rules *load_game(const cJSON *json, const GameType *type, Failure *failure) {
  const char *encoded = json_get_text(json, "source"), *name = json_get_text(json, "sourceName");
  if (!encoded || !name)
    return rules_new(type, NULL, failure);
  size_t size = strlen(encoded);
  char *bytes = memory_zeroed(size);
  GameSource source = {name, bytes};
  Rules *rules = NULL;
  if (sodium_base642bin((uint8_t *)bytes, size, encoded, size, NULL, &source.length, NULL,
                        BASE64_PLAIN))
    damaged(failure, "source");
  else
    rules = rules_new(type, &source, failure);
  free(bytes);
  return rules;
}

static bool read_settings(Rules *rules, const cJSON *settings, Failure *failure) {
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    const GameSetting *setting = &rules->program.settings[i];
    SettingValue *value = &rules->settings[i];
    if (setting->kind == SETTING_TEXT) {
      free(value->text);
      value->text = string_copy(json_get_text(settings, setting->name));
      continue;
    }
    value->number = json_get_number(settings, setting->name);
    bool in_range = setting->kind == SETTING_FLAG
                        ? value->number == 0 || value->number == 1
                        : value->number >= setting->min && value->number <= setting->max;
    if (!in_range && value->number != setting->initial)
      return damaged(failure, setting->name);
  }
  return true;
}

static bool read_time_rules(Rules *rules, const cJSON *json, Failure *failure) {
  const char *deadline = json_get_text(json, "deadline");
  rules->deadline = clock_named(deadline ? deadline : "");
  if (rules->deadline == CLOCK_KIND_COUNT)
    return damaged(failure, "deadline");
  for (size_t i = 0; i < COUNT_OF(durations); i++) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(json, durations[i].key);
    if (!cJSON_IsNull(value) && !(cJSON_GetNumberValue(value) >= 0))
      return damaged(failure, durations[i].key);
    *duration_field(rules, i) =
        cJSON_IsNull(value) ? NEVER_NS : ns_from_seconds(value->valuedouble);
  }
  rules->ranked = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "ranked"));
  return true;
}

Rules *rules_read(const cJSON *json, GameCatalog catalog, Failure *failure) {
  const char *game = json_get_text(json, "game");
  double format = json_get_number(json, "format"), version = json_get_number(json, "version");
  const GameType *type = format == RULES_FORMAT && game && version >= 1 && version < 1e6
                             ? catalog_find(catalog, game, (int)version)
                             : NULL;
  if (!type) {
    failure_set(failure, ERROR_BAD_FIELD,
                "this tickd does not have version %g of the game \"%s\" in rules format %g",
                version, game ? game : "", format);
    return NULL;
  }
  Rules *rules = load_game(json, type, failure);
  if (rules && read_time_rules(rules, json, failure) &&
      read_settings(rules, cJSON_GetObjectItemCaseSensitive(json, "settings"), failure)) {
    rules_seal(rules);
    return rules;
  }
  rules_release(rules);
  return NULL;
}

Rules *rules_retain(Rules *rules) {
  rules->references++;
  return rules;
}

void rules_release(Rules *rules) {
  if (!rules || --rules->references > 0)
    return;
  for (size_t i = 0; i < rules->program.setting_count; i++)
    free(rules->settings[i].text);
  free(rules->settings);
  if (rules->program.free_shared)
    rules->program.free_shared(rules->program.shared);
  free((char *)rules->source.name);
  free((char *)rules->source.bytes);
  buffer_free(&rules->json);
  free(rules);
}
