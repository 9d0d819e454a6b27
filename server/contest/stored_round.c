#include "contest/stored_round.h"

#include <stdlib.h>

#include "contest/hall_state.h"
#include "core/replay.h"
#include "proto/memory.h"
#include "store/journals.h"

struct RulesCache {
  pthread_mutex_t lock;
  Rules *rules[16];
  size_t next;
};

RulesCache *rules_cache_new(void) {
  RulesCache *cache = memory_zeroed(sizeof *cache);
  pthread_mutex_init(&cache->lock, NULL);
  return cache;
}

void rules_cache_free(RulesCache *cache) {
  for (size_t i = 0; i < COUNT_OF(cache->rules); i++)
    rules_release(cache->rules[i]);
  pthread_mutex_destroy(&cache->lock);
  free(cache);
}

static Rules *retain_if_same(Rules *rules, const uint8_t *hash) {
  return rules && memcmp(rules->hash, hash, RULES_HASH_BYTES) == 0 ? rules_retain(rules) : NULL;
}

static Rules *find_loaded(Contest *contest, const uint8_t *hash) {
  Rules *found = NULL;
  Config *config = contest_config(contest);
  for (size_t i = 0; i < config->challenge_count && !found; i++)
    found = retain_if_same(config->challenges[i].rules, hash);
  config_release(config);

  RulesCache *cache = contest->state->rules_cache;
  pthread_mutex_lock(&cache->lock);
  for (size_t i = 0; i < COUNT_OF(cache->rules) && !found; i++)
    found = retain_if_same(cache->rules[i], hash);
  pthread_mutex_unlock(&cache->lock);
  return found;
}

static Rules *read_and_cache(Contest *contest, const Buffer *text) {
  Failure failure;
  cJSON *json = json_parse(text->bytes, text->length, &failure);
  Rules *rules = json ? rules_read(json, contest->catalog, &failure) : NULL;
  cJSON_Delete(json);
  if (!rules)
    return NULL;
  RulesCache *cache = contest->state->rules_cache;
  pthread_mutex_lock(&cache->lock);
  Rules **slot = &cache->rules[cache->next++ % COUNT_OF(cache->rules)];
  rules_release(*slot);
  *slot = rules_retain(rules);
  pthread_mutex_unlock(&cache->lock);
  return rules;
}

bool stored_round_load(Contest *contest, Sql *sql, StoredRound *stored) {
  Buffer text = {0};
  bool whole = false;
  stored->rules = find_loaded(contest, stored->row.rules_hash);
  bool ok = (stored->rules || rounds_load_rules(sql, stored->row.rules_hash, &text)) &&
            journals_load(sql, stored->row.number, &stored->journal, &whole);
  if (ok && !stored->rules)
    stored->rules = read_and_cache(contest, &text);
  buffer_free(&text);
  stored->replayable = stored->rules && whole;
  return ok;
}

void stored_round_replay(StoredRound *stored) {
  if (!stored->replayable || stored->round)
    return;
  stored->round = round_new(stored->rules, stored->row.seed, stored->row.seat_count);
  if (!replay_all(stored->round, stored->journal.bytes, stored->journal.length) ||
      row_is_finished(&stored->row))
    round_apply(stored->round, &(Event){EVENT_END, .value = OUTCOME_VOID}, NULL, &(Failure){0});
}

void stored_round_free(StoredRound *stored) {
  round_free(stored->round);
  round_row_free(&stored->row);
  rules_release(stored->rules);
  buffer_free(&stored->journal);
  *stored = (StoredRound){0};
}
