// The order of a board, and counting within it in time that hardly grows with its size.
//
// A board's entries are the attempts that are `shown`, in the order of their places. Blocks count
// runs of a few hundred entries, and blocks of a higher level count runs of those. A block begins
// at a place, and splits when it grows too large. A rank is a short sum on each level.
#pragma once

#include "store/boards.h"
#include "store/sql.h"

// Sorts upwards. No two are equal, so a run of ties splits into blocks like any other.
typedef struct {
  int64_t score; // with its bits inverted
  int64_t ranking_ns;
  int64_t key; // of the attempt
} Place;

#define PLACE_COLUMNS "place_score, ranking_ns, place_key"
#define PLACE_VALUES(place) INT((place).score), INT((place).ranking_ns), INT((place).key)

// For a query whose $1 and $2 are a challenge and a window.
#define BOARD_OF_WINDOW "(SELECT id FROM boards WHERE challenge = $1 AND window_id = $2)"

Place place_read(SqlRows *rows, int column);

// Returns the new board's id.
int64_t ranking_add_board(Sql *sql, const char *challenge, const char *window);
int64_t ranking_total(Sql *sql, int64_t board, BoardView view);
// How many entries come before a place.
int64_t ranking_position(Sql *sql, int64_t board, BoardView view, Place place);
// One more than the entries with a better result.
int64_t ranking_rank(Sql *sql, int64_t board, BoardView view, Place place);
// The place of the entry that has `position` entries before it, which must exist.
Place ranking_seek(Sql *sql, int64_t board, BoardView view, int64_t position);
// Changes the views that list an attempt. Both are sets of BoardView bits.
void ranking_show(Sql *sql, int64_t board, Place place, int before, int after);
// Makes the public view the same as the live one.
void ranking_publish(Sql *sql, int64_t board);
