#include "contest/config.h"

#include <stdlib.h>

#include "proto/memory.h"

Config *config_new(void) {
  Config *config = memory_zeroed(sizeof *config);
  config->server.max_sessions = 100000;
  config->server.storage_budget_mb = 10240;
  config->references = 1;
  return config;
}

Challenge *config_add_challenge(Config *config, const char *name, Rules *rules) {
  config->challenges =
      memory_resize(config->challenges, (config->challenge_count + 1) * sizeof(Challenge));
  Challenge *challenge = &config->challenges[config->challenge_count++];
  *challenge = (Challenge){.name = string_copy(name),
                           .rules = rules,
                           .players = 1,
                           .lobby_wait_ns = 30 * SECOND_NS,
                           .countdown_ns = 3 * SECOND_NS};
  return challenge;
}

bool challenge_is_secret(const Challenge *challenge) {
  return challenge->shared_seed || challenge->rules->program.secret_source;
}

bool challenge_has_lobbies(const Challenge *challenge) {
  return challenge->heat > 0 || challenge->players > 1;
}

const Challenge *config_find(const Config *config, const char *name) {
  for (size_t i = 0; i < config->challenge_count; i++) {
    if (strcmp(config->challenges[i].name, name) == 0)
      return &config->challenges[i];
  }
  return NULL;
}

Config *config_retain(Config *config) {
  config->references++;
  return config;
}

static void free_list(TextList *list) {
  for (size_t i = 0; i < list->count; i++)
    free(list->items[i]);
  free(list->items);
}

static void free_server(ServerSettings *server) {
  free(server->listen);
  free(server->state_dir);
  free(server->store);
  free(server->node);
  free_list(&server->origins);
  free_list(&server->trusted_proxies);
  free(server->public_url);
  free(server->tls_certificate);
  free(server->tls_key);
}

static void free_challenge(Challenge *challenge) {
  free(challenge->name);
  free(challenge->title);
  free(challenge->description);
  free(challenge->page);
  free(challenge->webhook);
  rules_release(challenge->rules);
}

void config_release(Config *config) {
  if (!config || --config->references > 0)
    return;
  for (size_t i = 0; i < config->challenge_count; i++)
    free_challenge(&config->challenges[i]);
  free(config->challenges);
  free_server(&config->server);
  free(config->path);
  free(config);
}
