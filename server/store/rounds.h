// Rounds and their attempts, one for each seat. Functions return false only if SQL failed.
#pragma once

#include "proto/buffer.h"
#include "proto/ids.h"
#include "store/store.h"

// A player may have made the game fail to get out of a bad round, so that gives an attempt back
// only once in a window. The store turns each later GAME_FAILURE_EXCUSED into GAME_FAILURE_CHARGED.
typedef enum { GAME_FAILURE_NONE, GAME_FAILURE_EXCUSED, GAME_FAILURE_CHARGED } GameFailure;

typedef struct {
  char outcome[12]; // as on the wire; empty while the attempt runs
  int64_t score;
  int64_t simulation_ns, active_ns, wall_ns, dropped_ns, outage_ns, deadline_remaining_ns;
  int64_t raw_ns, lag_credit_ns, ranking_ns;
  char *details;            // JSON for the host, or NULL
  GameFailure game_failure; // what made it void, after the player had sent an input
  // The player's on the board now; 0 if not on it, or if it is frozen. Set by the store.
  int64_t rank;
} AttemptResult;

typedef struct {
  Id id;
  char *player, *name;
  int64_t first_seq; // the seat's seq when the round began
  int64_t extra_ns;  // the player's extra time
  AttemptResult result;
  bool name_hidden; // by the host: show the name to nobody else. Set by the store
} AttemptRow;

// Owns its strings and attempts: see round_row_free.
typedef struct {
  int64_t number; // set by rounds_start; rises with each round
  Id session, heat;
  int64_t ordinal; // `round` on the wire
  char *challenge;
  char *window; // "" for a challenge with one board
  uint8_t rules_hash[32], seed[32];
  bool ranked;
  bool secret;       // its seed or questions are shared with other players
  bool guests;       // entry is open, so the round falls under the budget (budget.h)
  bool webhook;      // its results go to the outbox
  int64_t origin_ns; // the owning node's monotonic clock at the round's start
  int64_t started_ms, finished_ms;
  int seat_count;
  AttemptRow *attempts;
} RoundRow;

// About what an attempt takes with its round and indexes, but without its journal and details.
enum { ATTEMPT_BYTES = 512 };

#define STORE_FULL_MESSAGE "The server's storage budget is used up, so it takes no new guests."

void round_row_free(RoundRow *row);

typedef struct {
  enum {
    START_OK,
    START_NO_ATTEMPTS_LEFT,
    START_ALREADY_RUNNING,
    START_STORE_FULL,
    START_CODE_GONE
  } kind;
  int seat;           // whose fault it is
  Id running_session; // START_ALREADY_RUNNING: where that player plays,
  int running_seat;   // and in which seat
  bool held;          // START_OK: the host has paused the challenge

  bool name_hidden; // set by rounds_may_start
} StartVerdict;

// Whether `player` may start: has no running attempt at the challenge, and fewer than
// `attempts_allowed` (0 for any number) in the window, not counting those given back.
bool rounds_may_start(Sql *sql, const char *challenge, const char *window, const char *player,
                      int attempts_allowed, StartVerdict *verdict);
// Spends an attempt for every seat, or for none, and gives the round to this node. The rules are
// stored once per hash. Running it again for the same attempts gives START_OK and the same number.
bool rounds_start(Sql *sql, RoundRow *row, const Buffer *rules_json, int attempts_allowed,
                  StartVerdict *verdict);
// Stores each attempt's result, updates the board, queues webhooks and sets each `rank` and
// `game_failure`. Running it again only sets those.
// A start that was reported as failed may have taken effect: finish it as void, with number 0.
bool rounds_finish(Sql *sql, RoundRow *row);

// These leave row->number 0 if there is none.
bool rounds_load_latest(Sql *sql, Id session, RoundRow *row);
bool rounds_load_by_attempt(Sql *sql, Id attempt, RoundRow *row);
// These append RoundRow values to `rows`, in order of number.
bool rounds_load_running(Sql *sql, int64_t node, Buffer *rows);
bool rounds_load_heat(Sql *sql, Id heat, Buffer *rows);
bool rounds_heat_running(Sql *sql, Id heat, bool *running);
// Whether a round of the same challenge and window as round `number` is running, and is `secret`.
bool rounds_secret_running(Sql *sql, int64_t number, bool *running);
// Appends the stored form of the rules, or nothing.
bool rounds_load_rules(Sql *sql, const uint8_t hash[32], Buffer *rules_json);
// Gives a running round to this node, with row->origin_ns on this node's clock.
bool rounds_adopt(Sql *sql, const RoundRow *row);
