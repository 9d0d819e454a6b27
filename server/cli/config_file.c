#include "cli/config_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/config_game.h"
#include "cli/config_keys.h"
#include "games/quiz/quiz.h"
#include "proto/limits.h"
#include "proto/memory.h"
#include "text/embedded.h"
#include "text/file.h"
#include "text/words.h"

enum { CONFIG_BYTES = 1024 * 1024, MAX_CHALLENGES = 1000, SECTION_LINES = 256 };

// Keys that mean something only where players wait for each other.
static const char *const lobby_keys[] = {"lobby_wait", "starts", "countdown", NULL};

// Blames the line of `key`, which the section must have.
#define REFUSE(key, ...)                                                                           \
  FAIL_AT(section->file, section_find(section, key)->number, failure, __VA_ARGS__)

static bool check_lines(const Section *section, Failure *failure) {
  if (section->end - section->heading > SECTION_LINES)
    return FAIL_AT(section->file, section->heading->number, failure,
                   "a section may have at most %d keys", SECTION_LINES - 1);
  for (const Line *line = section->heading + 1; line < section->end; line++) {
    const Line *first = section_find(section, line->key);
    if (first != line)
      return FAIL_AT(section->file, line->number, failure, "%.60s is set already, on line %d",
                     line->key, first->number);
    if (!*line->value)
      return FAIL_AT(section->file, line->number, failure,
                     "%.60s has no value; give it one or remove the line", line->key);
  }
  return true;
}

static bool refuse_key(const Section *section, const Line *line, const Key *keys,
                       const Rules *rules, Failure *failure) {
  bool in_server = keys == server_keys;
  if (in_server ? is_game_key(line->key) || key_find(challenge_keys, line->key)
                : key_find(server_keys, line->key) != NULL)
    return FAIL_AT(section->file, line->number, failure, "%.60s belongs under %s", line->key,
                   in_server ? "[challenge NAME]" : "[server]");
  Nearest nearest = {line->key};
  for (const Key *key = keys; key->name; key++) {
    nearest_offer(&nearest, key->name);
    if (key->guess)
      nearest_offer_as(&nearest, key->guess, key->name);
  }
  for (size_t i = 0; rules && i < rules->program.setting_count; i++) {
    char key[100];
    snprintf(key, sizeof key, "game.%s", rules->program.settings[i].name);
    nearest_offer(&nearest, key);
    nearest_offer_as(&nearest, rules->program.settings[i].name, key);
  }
  if (!in_server)
    nearest_offer(&nearest, "game");
  return FAIL_AT(section->file, line->number, failure, "unknown key \"%.60s\"%s", line->key,
                 nearest.hint);
}

static bool check_keys(const Section *section, const Key *keys, const Rules *rules,
                       Failure *failure) {
  for (const Line *line = section->heading + 1; line < section->end; line++) {
    if (!key_find(keys, line->key) && (keys == server_keys || !is_game_key(line->key)))
      return refuse_key(section, line, keys, rules, failure);
  }
  return true;
}

static bool read_keys(const Section *section, Config *config, Challenge *challenge,
                      Failure *failure) {
  const Key *keys = challenge ? challenge_keys : server_keys;
  if (!check_keys(section, keys, challenge ? challenge->rules : NULL, failure))
    return false;
  for (const Key *key = keys; key->name; key++) {
    const Line *line = section_find(section, key->name);
    Field field = key_field(key, config, challenge);
    if (line && !key->kind->read(&field, line->value, failure))
      return FAIL_AT(section->file, line->number, failure, "%s: %s", key->name, failure->message);
  }
  return true;
}

static bool read_server(const Section *section, Config *config, Failure *failure) {
  if (!read_keys(section, config, NULL, failure))
    return false;
  const ServerSettings *server = &config->server;
  if (!server->tls_certificate != !server->tls_key)
    return REFUSE(server->tls_key ? "tls_key" : "tls_certificate",
                  "tls_certificate and tls_key go together");
  return true;
}

static bool check_entry(const Section *section, const Challenge *challenge, Failure *failure) {
  const Schedule *schedule = &challenge->schedule;
  if (challenge->attempts && challenge->entry == ENTRY_OPEN)
    return REFUSE("attempts",
                  "attempts cannot be enforced with open entry, where anyone can come "
                  "back under another name; add \"entry = code\" or \"entry = ticket\"");
  if (challenge->attempts && !challenge->rules->ranked)
    return REFUSE("attempts", "attempts counts ranked rounds, and this challenge is not ranked");
  if (schedule->closes_ms && schedule->closes_ms <= schedule->opens_ms)
    return REFUSE("closes", "closes must be later than opens");
  return true;
}

static bool check_lobby(const Section *section, const Challenge *challenge, Failure *failure) {
  int seats = challenge->rules->program.max_seats ? challenge->rules->program.max_seats : 1;
  if (challenge->players > seats)
    return REFUSE("players",
                  "players: this game seats at most %d; for a race in which each plays "
                  "their own round, write \"heat = %d\"",
                  seats, challenge->players);
  if (challenge->heat && challenge->players > 1)
    return REFUSE("heat", "heat (each plays their own round) and players (all share one) exclude "
                          "each other");
  for (const char *const *key = lobby_keys; *key; key++) {
    if (!challenge_has_lobbies(challenge) && section_find(section, *key))
      return REFUSE(*key, "%s needs heat or players%s", *key,
                    same_word(*key, "starts") ? "; did you mean \"opens\"?" : "");
  }
  if (!challenge->heat && challenge->lobby_wait_ns != NEVER_NS &&
      section_find(section, "lobby_wait"))
    return REFUSE("lobby_wait",
                  "lobby_wait is for heats; with players, a game starts when every seat is taken");
  if (challenge->starts_ms &&
      schedule_window(&challenge->schedule, challenge->starts_ms).state != WINDOW_OPEN)
    return REFUSE("starts", "starts must be between opens and closes");
  return true;
}

bool config_is_challenge_name(const char *name) {
  size_t length = 0;
  while (isalnum((uint8_t)name[length]) || (length && name[length] && strchr("-_", name[length])))
    length++;
  return length && !name[length] && length <= LIMIT_CHALLENGE_NAME_BYTES;
}

static bool check_name(const Section *section, const Config *config, const char *name,
                       Failure *failure) {
  const Lines *file = section->file;
  int number = section->heading->number;
  if (!config_is_challenge_name(name))
    return FAIL_AT(file, number, failure,
                   "a challenge needs a name for its link, as in [challenge daily-quiz]: up to %d "
                   "ASCII letters, digits, - and _. Any other text can go in \"title\"",
                   LIMIT_CHALLENGE_NAME_BYTES);
  for (size_t i = 0; i < config->challenge_count; i++) {
    if (strcasecmp(config->challenges[i].name, name) == 0)
      return FAIL_AT(file, number, failure, "there is a challenge \"%s\" already", name);
  }
  if (config->challenge_count == MAX_CHALLENGES)
    return FAIL_AT(file, number, failure, "there may be at most %d challenges", MAX_CHALLENGES);
  return true;
}

static bool read_challenge(const Section *section, Config *config, const char *name,
                           Failure *failure) {
  if (!check_name(section, config, name, failure))
    return false;
  // Without a game, a misspelt `game` is the likely cause.
  if (!section_find(section, "game") && !check_keys(section, challenge_keys, NULL, failure))
    return false;
  Rules *rules = config_game_read(section, failure);
  if (!rules)
    return false;
  if (rules->type == &quiz_game)
    rules->duration_ns = max_i64(rules->duration_ns, quiz_ample_duration_ns(rules));
  Challenge *challenge = config_add_challenge(config, name, rules);
  if (!read_keys(section, config, challenge, failure) ||
      !check_entry(section, challenge, failure) || !check_lobby(section, challenge, failure))
    return false;
  if (!challenge->title)
    challenge->title = string_copy(name);
  rules_seal(rules);
  return true;
}

static bool read_section(const Section *section, Config *config, bool *seen_server,
                         Failure *failure) {
  const char *heading = section->heading->key;
  int number = section->heading->number;
  if (!check_lines(section, failure))
    return false;
  if (same_word(heading, "server")) {
    if (*seen_server)
      return FAIL_AT(section->file, number, failure, "there is a [server] section already");
    *seen_server = true;
    return read_server(section, config, failure);
  }
  char kind[64];
  size_t length = strcspn(heading, " \t:.");
  snprintf(kind, sizeof kind, "%.*s", (int)length, heading);
  if (!same_word(kind, "challenge")) {
    Nearest nearest = {kind};
    nearest_offer(&nearest, "server");
    nearest_offer(&nearest, "challenge");
    return FAIL_AT(section->file, number, failure,
                   "[%.60s] is neither [server] nor [challenge NAME]%s", heading, nearest.hint);
  }
  const char *start = heading + length + strspn(heading + length, " \t:.\"");
  length = strlen(start);
  char *name = memory_copy(start, length - (length && start[length - 1] == '"'));
  bool valid = read_challenge(section, config, name, failure);
  free(name);
  return valid;
}

static bool read_sections(const Lines *file, Config *config, Failure *failure) {
  if (file->count && file->lines->value)
    return FAIL_AT(file, file->lines->number, failure,
                   "%.60s needs a heading above it: [server] or [challenge NAME]",
                   file->lines->key);
  bool seen_server = false;
  for (size_t start = 0, end = 1; start < file->count; start = end++) {
    while (end < file->count && file->lines[end].value)
      end++;
    Section section = {file, file->lines + start, file->lines + end};
    if (!read_section(&section, config, &seen_server, failure))
      return false;
  }
  return config->challenge_count ||
         FAIL_AT(file, 1, failure, "the file has no [challenge NAME] section");
}

Config *config_parse(const char *path, const char *bytes, size_t length, Failure *failure) {
  Config *config = config_new();
  config->path = string_copy(path);
  Lines file = {path};
  if (!lines_parse(&file, bytes, length, failure) || !read_sections(&file, config, failure)) {
    failure->code = ERROR_BAD_CONFIG;
    config_release(config);
    config = NULL;
  }
  lines_free(&file);
  return config;
}

Config *config_read(const char *path, Failure *failure) {
  if (!path) {
    size_t length = 0;
    const char *demo = embedded_file(DEMO_CONFIG, &length);
    return config_parse(NULL, demo, length, failure);
  }
  Buffer text = {0};
  Config *config = NULL;
  if (file_read(path, CONFIG_BYTES, &text, failure))
    config = config_parse(path, buffer_text(&text), text.length, failure);
  else
    failure->code = ERROR_BAD_CONFIG;
  buffer_free(&text);
  // In the working folder, a start from another one would find no results, codes or spent attempts.
  if (config && !config->server.state_dir)
    config->server.state_dir = path_beside(path, DEFAULT_STATE_DIR);
  return config;
}

static bool is_in_effect(const Key *key, const Challenge *challenge) {
  if (!challenge)
    return true;
  if (!challenge->heat && same_word(key->name, "lobby_wait"))
    return false;
  return challenge_has_lobbies(challenge) || word_index(key->name, lobby_keys) < 0;
}

static void write_keys(Buffer *out, Config *config, Challenge *challenge) {
  Buffer value = {0};
  for (const Key *key = challenge ? challenge_keys : server_keys; key->name; key++) {
    Field field = key_field(key, config, challenge);
    value.length = 0;
    key->kind->write(&field, &value);
    if (value.length && is_in_effect(key, challenge))
      buffer_printf(out, "%s = %s\n", key->name, buffer_text(&value));
  }
  buffer_free(&value);
}

void config_write(Buffer *out, Config *config) {
  buffer_add_text(out, "[server]\n");
  write_keys(out, config, NULL);
  for (size_t i = 0; i < config->challenge_count; i++) {
    Challenge *challenge = &config->challenges[i];
    buffer_printf(out, "\n[challenge %s]\n", challenge->name);
    config_game_write(out, challenge->rules);
    write_keys(out, config, challenge);
  }
}
