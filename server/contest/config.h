// What a config file says, as immutable values shared across threads. cli/ reads the file.
#pragma once

#include "contest/schedule.h"
#include "core/rules.h"

typedef enum { ENTRY_OPEN, ENTRY_CODE, ENTRY_TICKET } EntryKind;

typedef struct {
  char *name, *title, *description;
  Rules *rules; // sealed
  EntryKind entry;
  int attempts; // for each player and window; 0 for any number
  bool shared_seed;
  bool public_names; // strangers see a class list's names whole
  Schedule schedule;
  char *page;    // a folder, or "embedded:PATH"; NULL for the game's own page
  char *webhook; // a URL, or NULL

  int players;           // seats in one session
  int heat;              // the most players in a heat; 0 if the challenge has no heats
  int64_t lobby_wait_ns; // an open lobby starts this long after its first player; or NEVER_NS
  int64_t starts_ms;     // or at this time, if not 0
  int64_t countdown_ns;
  int64_t spectator_delay_ns;
} Challenge;

typedef struct {
  char **items;
  size_t count;
} TextList;

// The [server] section. Flags of `tickd serve` win over it.
typedef struct {
  char *listen; // HOST:PORT
  char *state_dir;
  char *store;           // postgresql://..., or NULL
  char *node;            // this daemon's name in a cluster, or NULL
  int workers;           // 0 for one on each usable core
  int max_sessions;      // further joins get `busy`
  int storage_budget_mb; // see store/budget.h
  TextList origins;      // other sites whose pages may connect; "*" for any
  TextList trusted_proxies;
  char *public_url;
  char *tls_certificate, *tls_key;
} ServerSettings;

typedef struct {
  char *path; // NULL for the demo
  ServerSettings server;
  Challenge *challenges;
  size_t challenge_count;
  atomic_int references;
} Config;

// An empty config with one reference. It owns every string and list that is put in it.
Config *config_new(void);
// Appends a challenge with the defaults, taking over the reference to `rules`.
Challenge *config_add_challenge(Config *config, const char *name, Rules *rules);
// Whether one of its rounds gives away others: by their seed, or by the answers in its source.
bool challenge_is_secret(const Challenge *challenge);
// Whether it is played in heats or shared sessions.
bool challenge_has_lobbies(const Challenge *challenge);
// Returns NULL if there is none.
const Challenge *config_find(const Config *config, const char *name);
Config *config_retain(Config *config);
void config_release(Config *config);
