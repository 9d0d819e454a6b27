#include "cli/config_keys.h"

#include "proto/limits.h"
#include "proto/memory.h"
#include "text/words.h"

#define SERVER(member) .offset = offsetof(ServerSettings, member)
#define CHALLENGE(member) .offset = offsetof(Challenge, member)
#define RULES(member) .offset = offsetof(Rules, member), .in_rules = true
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})

#define HOUR_NS (3600 * SECOND_NS)
#define LONGEST_NS (LIMIT_ROUND_HOURS * HOUR_NS)

// word_value stores an int.
_Static_assert(sizeof(ClockKind) == sizeof(int), "enums are as wide as int");

static bool read_seed(const Field *field, const char *text, Failure *failure) {
  int index;
  if (!word_value.read(&(Field){field->key, &index}, text, failure))
    return false;
  *(bool *)field->at = index;
  return true;
}

static void write_seed(const Field *field, Buffer *out) {
  buffer_add_text(out, field->key->words[*(bool *)field->at]);
}

static const ValueKind seed_value = {read_seed, write_seed};

const Key server_keys[] = {
    {"listen", &address_value, SERVER(listen), .guess = "port"},
    {"state", &path_value, SERVER(state_dir)},
    {"store", &database_value, SERVER(store), .guess = "database"},
    {"node", &text_value, SERVER(node)},
    {"workers", &whole_value, SERVER(workers), .max = 256, .guess = "threads"},
    {"max_sessions", &whole_value, SERVER(max_sessions), .min = 1, .max = 10000000},
    {"storage_budget_mb", &whole_value, SERVER(storage_budget_mb), .min = 1, .max = 1000000000,
     .guess = "storage_budget"},
    {"origins", &origins_value, SERVER(origins), .guess = "cors"},
    {"trusted_proxies", &proxies_value, SERVER(trusted_proxies), .guess = "proxy"},
    {"public_url", &url_value, SERVER(public_url)},
    {"tls_certificate", &path_value, SERVER(tls_certificate)},
    {"tls_key", &path_value, SERVER(tls_key)},
    {0},
};

// `game` and `game.*` are read first, by config_game.c.
const Key challenge_keys[] = {
    {"title", &text_value, CHALLENGE(title), .guess = "name"},
    {"description", &text_value, CHALLENGE(description)},
    {"duration", &duration_value, RULES(duration_ns), .min = MILLISECOND_NS, .max = LONGEST_NS,
     .guess = "time_limit"},
    {"deadline", &word_value, RULES(deadline), WORDS("simulation", "active", "wall"),
     .guess = "clock"},
    {"pause_budget", &duration_value, RULES(pause_budget_ns), .max = LONGEST_NS,
     .may_be_unlimited = true},
    {"abandon_after", &duration_value, RULES(abandon_after_ns), .min = MILLISECOND_NS,
     .max = LONGEST_NS},
    {"lag_allowance", &duration_value, RULES(lag_allowance_ns), .max = 5 * SECOND_NS},
    {"ranked", &flag_value, RULES(ranked)},
    {"entry", &word_value, CHALLENGE(entry), WORDS("open", "code", "ticket")},
    {"attempts", &whole_value, CHALLENGE(attempts), .min = 1, .max = 1000000,
     .may_be_unlimited = true, .guess = "tries"},
    {"public_names", &flag_value, CHALLENGE(public_names)},
    {"seed", &seed_value, CHALLENGE(shared_seed), WORDS("per-attempt", "shared")},
    // The zone comes before the dates that are read in it.
    {"timezone", &zone_value, CHALLENGE(schedule.timezone), .guess = "tz"},
    {"opens", &opening_value, CHALLENGE(schedule.opens_ms)},
    {"closes", &date_value, CHALLENGE(schedule.closes_ms), .guess = "ends"},
    {"every", &word_value, CHALLENGE(schedule.every), WORDS("never", "day", "week"),
     .guess = "repeat"},
    {"players", &whole_value, CHALLENGE(players), .min = 1, .max = LIMIT_SEATS, .guess = "seats"},
    {"heat", &whole_value, CHALLENGE(heat), .min = 2, .max = LIMIT_HEAT_SIZE},
    {"lobby_wait", &duration_value, CHALLENGE(lobby_wait_ns), .max = 24 * HOUR_NS,
     .may_be_unlimited = true},
    {"starts", &date_value, CHALLENGE(starts_ms)},
    {"countdown", &duration_value, CHALLENGE(countdown_ns), .max = HOUR_NS},
    {"spectator_delay", &duration_value, CHALLENGE(spectator_delay_ns), .max = HOUR_NS},
    {"page", &page_value, CHALLENGE(page)},
    {"webhook", &private_url_value, CHALLENGE(webhook)},
    {0},
};

const Key *key_find(const Key *keys, const char *name) {
  while (keys->name && !same_word(keys->name, name))
    keys++;
  return keys->name ? keys : NULL;
}

Field key_field(const Key *key, Config *config, Challenge *challenge) {
  void *owner = !challenge      ? (void *)&config->server
                : key->in_rules ? (void *)challenge->rules
                                : challenge;
  return (Field){key, (char *)owner + key->offset, config->path,
                 challenge ? &challenge->schedule : NULL};
}
