// What a game gives the engine. games/game.h has what the engine gives a game.
#pragma once

#include "core/view.h"
#include "proto/json.h"

// A game's handle on its round.
typedef struct Round Game;

// The viewer who has no seat, and must be shown no secret.
#define SPECTATOR (-1)

typedef enum {
  OUTCOME_NONE, // still playing
  OUTCOME_WON,
  OUTCOME_LOST,
  OUTCOME_TIMEOUT,
  OUTCOME_ABANDONED,
  OUTCOME_VOID,
} Outcome;

// Only `view` is required. A hook may depend on nothing but its round: replay calls it again.
typedef struct {
  void (*start)(Game *game);
  // `data` is whatever JSON the player sent. Call game_refuse to turn it down.
  void (*input)(Game *game, int seat, const cJSON *data);
  // Writes all that `viewer` (a seat or SPECTATOR) sees. It changes nothing.
  void (*view)(Game *game, int viewer, View *view);
  // Once, however the round ends, except when the game itself fails. It may still set scores.
  void (*finish)(Game *game);

  // Each frame: update_before, then update_fixed zero or more times, then update.
  // They return whether anyone's view may have changed.
  bool (*update_before)(Game *game, double dt);
  bool (*update_fixed)(Game *game, double dt);
  bool (*update)(Game *game, double dt);

  // Optional, to save work: for how many simulation seconds nobody needs to see what update_fixed
  // does, unless an input comes. The steps still all run, later and in one go.
  double (*quiet_for)(Game *game);

  // A timer is due. `last` is false for one that repeats.
  void (*timer)(Game *game, int tag, bool last);
  // A seat's clock has run out. Without this hook, the seat's outcome is a timeout.
  void (*seat_clock_spent)(Game *game, int seat);
  // Writes figures about a finished round that are kept for the host and never sent to players.
  void (*details)(Game *game, int seat, View *view);
  // Frees whatever the state points to.
  void (*destroy)(Game *game);
} GameHooks;

typedef enum {
  SETTING_NUMBER,
  SETTING_WHOLE,
  SETTING_FLAG,
  SETTING_SECONDS,
  SETTING_TEXT
} SettingKind;

// One `game.NAME` key of the config.
typedef struct {
  const char *name;
  SettingKind kind;
  double initial, min, max;
  const char *initial_text;
} GameSetting;

// A game ready to play, shared read-only by all its rounds on all threads.
typedef struct {
  GameHooks hooks;
  size_t state_size; // zeroed bytes that each round gets
  const GameSetting *settings;
  size_t setting_count;
  int max_seats;            // 0 means 1
  bool update_while_paused; // update_before and update then run in a pause, with dt 0
  bool journal_views;       // `view` is not trusted to change nothing, so replay repeats each call
  bool secret_source;       // the source holds answers
  void *shared;
  void (*free_shared)(void *shared);
} GameProgram;

// A script or a question file.
typedef struct {
  const char *name; // for messages
  const char *bytes;
  size_t length;
} GameSource;

typedef struct {
  const char *name;
  // Raised whenever the same journal would give another result. Old versions stay in the catalog.
  int version;
  // The `game.NAME` key that names the source file, if the game is given one that way.
  const char *source_setting;
  // A built-in game has a `program`; one with a source has `load`. The source outlives the program.
  const GameProgram *program;
  bool (*load)(GameProgram *program, const GameSource *source, Failure *failure);
} GameType;

// The games that this binary has, newest version first, ending with NULL.
typedef const GameType *const *GameCatalog;
