// When a round would give away what others have yet to play.
#include "contest/contest.h"

// An attempt that began just before its window ended is still being played after it.
static int64_t longest_overhang_ms(const Rules *rules) {
  const int64_t for_extra_time_ns = 3600 * SECOND_NS, a_day_ns = 86400 * SECOND_NS;
  int64_t own_ns = rules->duration_ns + rules->pause_budget_ns;
  return min_i64(own_ns + min_i64(own_ns, for_extra_time_ns), a_day_ns) / MILLISECOND_NS;
}

static bool seed_is_in_use(const Challenge *challenge, const char *window_id, int64_t now_ms) {
  Window window = schedule_window(&challenge->schedule, now_ms);
  Window earlier =
      schedule_window(&challenge->schedule, now_ms - longest_overhang_ms(challenge->rules));
  return challenge->shared_seed && window.state != WINDOW_CLOSED &&
         (strcmp(window.id, window_id) == 0 || strcmp(earlier.id, window_id) == 0);
}

// `own` is the round's challenge as it is now, if it still exists. A question file that was edited
// keeps most of its answers, so without proof that it differs, it counts as the same.
static bool may_share_questions(const Challenge *other, const Challenge *own,
                                const uint8_t rules_hash[RULES_HASH_BYTES]) {
  if (!other->rules->program.secret_source)
    return false;
  if (!own || other == own || memcmp(own->rules->hash, rules_hash, RULES_HASH_BYTES) != 0)
    return true;
  const GameSource *a = &own->rules->source, *b = &other->rules->source;
  return a->bytes && (strcmp(a->name, b->name) == 0 ||
                      (a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0));
}

bool contest_keeps_secret(Contest *contest, const char *challenge, const char *window,
                          const uint8_t rules_hash[RULES_HASH_BYTES]) {
  Config *config = contest_config(contest);
  const Challenge *own = config_find(config, challenge);
  int64_t now_ms = contest->clock->calendar_ms();
  bool secret = own && seed_is_in_use(own, window, now_ms);
  for (size_t i = 0; i < config->challenge_count && !secret; i++) {
    const Challenge *other = &config->challenges[i];
    secret = may_share_questions(other, own, rules_hash) &&
             schedule_window(&other->schedule, now_ms).state != WINDOW_CLOSED;
  }
  config_release(config);
  return secret;
}
