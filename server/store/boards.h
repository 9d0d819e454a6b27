// Leaderboards: each player's best attempt, for each challenge and window. A higher score comes
// first, then less time, and exact ties share a rank. Functions return false only if SQL failed.
#pragma once

#include "proto/buffer.h"
#include "proto/ids.h"
#include "proto/limits.h"
#include "store/store.h"

#define HIDDEN_NAME "(hidden)"

// The two differ only while the challenge is frozen, and in that the public sees no hidden name.
typedef enum { BOARD_LIVE = 1, BOARD_PUBLIC = 2 } BoardView;

typedef struct {
  int64_t rank, score, ranking_ns;
  Id attempt;
  bool name_hidden;
  char name[LIMIT_NAME_BYTES + 1], player[LIMIT_PLAYER_ID_BYTES + 1];
} BoardEntry;

typedef struct {
  const char *challenge, *window;
  BoardView view;
  int64_t offset;
  int limit;
  Id attempt;     // or 0. Asks for the entry of this attempt's player,
  int neighbours; // and this many on either side
} BoardQuery;

// Owns its buffers of BoardEntry values: see board_page_free.
typedef struct {
  int64_t total;
  bool frozen;
  Buffer entries;
  Buffer around; // empty if the player is not on the board
  size_t own;    // the player's index in `around`
} BoardPage;

bool boards_read(Sql *sql, const BoardQuery *query, BoardPage *page);
void board_page_free(BoardPage *page);

typedef struct {
  char id[32];
  int64_t players;
} BoardWindow;

// Sets `windows` to at most `limit` BoardWindow values, newest first, older than `before` if given.
bool boards_list_windows(Sql *sql, const char *challenge, BoardView view, const char *before,
                         int limit, Buffer *windows);
// Hides a player's name on every public board, or shows it again.
bool boards_hide_name(Sql *sql, const char *player, bool hidden);
