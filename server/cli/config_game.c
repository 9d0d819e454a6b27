#include "cli/config_game.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/config_values.h"
#include "games/catalog.h"
#include "proto/memory.h"
#include "text/embedded.h"
#include "text/file.h"
#include "text/quantity.h"
#include "text/words.h"

#define PREFIX "game."
#define BUNDLED_FOLDER "server/games/bundled/"
#define SCRIPT_GAME "lua"

enum { SOURCE_BYTES = 8 * 1024 * 1024 };

const Line *section_find(const Section *section, const char *key) {
  for (const Line *line = section->heading + 1; line < section->end; line++) {
    if (same_word(line->key, key))
      return line;
  }
  return NULL;
}

// What follows "game.", or NULL.
static const char *setting_name(const char *key) {
  return strncasecmp(key, PREFIX, strlen(PREFIX)) == 0 ? key + strlen(PREFIX) : NULL;
}

bool is_game_key(const char *key) {
  return same_word(key, "game") || setting_name(key);
}

static Rules *load_embedded(const GameType *type, const char *path, Failure *failure) {
  GameSource source = {path_base(path)};
  source.bytes = embedded_file(path, &source.length);
  if (!source.bytes) {
    failure_set(failure, ERROR_NOT_FOUND, "%s is not built in", path);
    return NULL;
  }
  return rules_new(type, &source, failure);
}

// Loads a game from the file that `line` names. The demo's files are built in.
static Rules *load_source(const Lines *file, const Line *line, const GameType *type,
                          Failure *failure) {
  char *path = path_beside(file->path ? file->path : DEMO_CONFIG, line->value);
  Buffer text = {0};
  Rules *rules = NULL;
  if (!file->path)
    rules = load_embedded(type, path, failure);
  else if (file_read(path, SOURCE_BYTES, &text, failure))
    rules =
        rules_new(type, &(GameSource){path_base(path), buffer_text(&text), text.length}, failure);
  if (!rules)
    lines_blame(file, line->number, failure, "%s", failure->message);
  buffer_free(&text);
  free(path);
  return rules;
}

static Rules *load_named(const Section *section, const Line *line, const GameType *type,
                         Failure *failure) {
  if (!type->source_setting)
    return rules_new(type, NULL, failure);
  char key[64];
  snprintf(key, sizeof key, PREFIX "%s", type->source_setting);
  const Line *source = section_find(section, key);
  if (source)
    return load_source(section->file, source, type, failure);
  lines_blame(section->file, line->number, failure, "%s needs a line \"%s = FILE\"", type->name,
              key);
  return NULL;
}

static bool is_script(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ".lua") == 0;
}

static Rules *load_game(const Section *section, const Line *line, Failure *failure) {
  const GameType *script = catalog_find(game_catalog, SCRIPT_GAME, 0);
  if (script && is_script(line->value))
    return load_source(section->file, line, script, failure);
  Nearest nearest = {line->value};
  Buffer known = {0};
  for (GameCatalog type = game_catalog; *type; type++) {
    const char *name = (*type)->name;
    if (*type == script || *type != catalog_find(game_catalog, name, 0))
      continue;
    if (same_word(line->value, name)) {
      buffer_free(&known);
      return load_named(section, line, *type, failure);
    }
    nearest_offer(&nearest, name);
    buffer_printf(&known, "%s, ", name);
  }
  const char *path;
  for (size_t i = 0; script && (path = embedded_path(i)); i++) {
    if (strncmp(path, BUNDLED_FOLDER, strlen(BUNDLED_FOLDER)) != 0 || !is_script(path))
      continue;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(path_base(path), "."), path_base(path));
    if (same_word(line->value, name)) {
      buffer_free(&known);
      return load_embedded(script, path, failure);
    }
    nearest_offer(&nearest, name);
    buffer_printf(&known, "%s, ", name);
  }
  lines_blame(section->file, line->number, failure, "game: \"%.60s\" is not %sor a .lua file%s",
              line->value, buffer_text(&known), nearest.hint);
  buffer_free(&known);
  return NULL;
}

static void write_number(Buffer *out, SettingKind kind, double number) {
  if (kind == SETTING_FLAG)
    buffer_add_text(out, number != 0 ? "true" : "false");
  else if (kind == SETTING_SECONDS)
    buffer_add_text(out, duration_format(ns_from_seconds(number)).text);
  else
    buffer_printf(out, "%.15g", number);
}

static bool read_number(SettingKind kind, const char *text, double *number, Failure *failure) {
  if (kind == SETTING_NUMBER || kind == SETTING_WHOLE)
    return (kind == SETTING_WHOLE ? whole_parse : number_parse)(text, number, failure);
  bool flag = false;
  int64_t duration_ns = 0;
  bool valid = kind == SETTING_FLAG ? value_read_flag(text, &flag, failure)
                                    : duration_parse(text, &duration_ns, failure);
  *number = kind == SETTING_FLAG ? flag : seconds_from_ns(duration_ns);
  return valid;
}

static bool read_setting(const GameSetting *setting, const char *text, SettingValue *value,
                         Failure *failure) {
  if (setting->kind == SETTING_TEXT) {
    free(value->text);
    value->text = string_copy(text);
    return true;
  }
  if (!read_number(setting->kind, text, &value->number, failure))
    return false;
  if (setting->kind == SETTING_FLAG ||
      (value->number >= setting->min && value->number <= setting->max))
    return true;
  Buffer range = {0};
  write_number(&range, setting->kind, setting->min);
  buffer_add_text(&range, " to ");
  write_number(&range, setting->kind, setting->max);
  failure_set(failure, ERROR_BAD_CONFIG, "%s is out of range; it may be from %s", text,
              buffer_text(&range));
  buffer_free(&range);
  return false;
}

static bool refuse_setting(const Rules *rules, const char *name, Failure *failure) {
  Nearest nearest = {name};
  Buffer known = {0}, key = {0};
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    const char *setting = rules->program.settings[i].name;
    key.length = 0;
    buffer_printf(&key, PREFIX "%s", setting);
    nearest_offer_as(&nearest, setting, buffer_text(&key));
    buffer_printf(&known, "%s%s", i ? ", " : "; it has ", setting);
  }
  failure_set(failure, ERROR_BAD_CONFIG, "this game has no such setting%s",
              *nearest.hint ? nearest.hint : buffer_text(&known));
  buffer_free(&known);
  buffer_free(&key);
  return false;
}

static bool apply_setting(Rules *rules, const char *name, const char *text, Failure *failure) {
  // The source is in the rules already, and its path is the host's own business.
  if (rules->type->source_setting && same_word(name, rules->type->source_setting))
    return true;
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    if (same_word(name, rules->program.settings[i].name))
      return read_setting(&rules->program.settings[i], text, &rules->settings[i], failure);
  }
  return refuse_setting(rules, name, failure);
}

Rules *config_game_read(const Section *section, Failure *failure) {
  const Line *game = section_find(section, "game");
  if (!game) {
    lines_blame(section->file, section->heading->number, failure,
                "this challenge needs a line such as \"game = gems\"");
    return NULL;
  }
  Rules *rules = load_game(section, game, failure);
  for (const Line *line = section->heading + 1; rules && line < section->end; line++) {
    const char *name = setting_name(line->key);
    if (name && !apply_setting(rules, name, line->value, failure)) {
      lines_blame(section->file, line->number, failure, "%.60s: %s", line->key, failure->message);
      rules_release(rules);
      return NULL;
    }
  }
  return rules;
}

void config_game_write(Buffer *out, const Rules *rules) {
  const GameType *type = rules->type;
  bool script = strcmp(type->name, SCRIPT_GAME) == 0;
  buffer_printf(out, "game = %s\n", script ? rules->source.name : type->name);
  if (type->source_setting)
    buffer_printf(out, PREFIX "%s = %s\n", type->source_setting, rules->source.name);
  for (size_t i = 0; i < rules->program.setting_count; i++) {
    const GameSetting *setting = &rules->program.settings[i];
    const SettingValue *value = &rules->settings[i];
    if (setting->kind == SETTING_TEXT && (!value->text || !*value->text))
      continue;
    buffer_printf(out, PREFIX "%s = ", setting->name);
    if (setting->kind == SETTING_TEXT)
      value_write_text(out, value->text);
    else
      write_number(out, setting->kind, value->number);
    buffer_add_byte(out, '\n');
  }
}
