#include "store/ranking.h"

enum { TOP_LEVEL = 2, SCAN_ROWS = 128 };

// The most live entries in a block of each level. Level 0 is the entries themselves.
static const int64_t block_capacity[TOP_LEVEL + 1] = {1, 192, 12000};
static const Place first_place = {INT64_MIN, INT64_MIN, INT64_MIN};

// A block, or an entry as a block of one.
typedef struct {
  Place place;
  int64_t live, published;
} Block;

#define BLOCK_COLUMNS PLACE_COLUMNS ", live, published"
#define IN_LEVEL " FROM blocks WHERE board = $1 AND level = $2 AND "
#define FROM_PLACE "(" PLACE_COLUMNS ") >= ($3, $4, $5)"

Place place_read(SqlRows *rows, int column) {
  return (Place){sql_integer(rows, column), sql_integer(rows, column + 1),
                 sql_integer(rows, column + 2)};
}

static Block block_read(SqlRows *rows) {
  return (Block){place_read(rows, 0), sql_integer(rows, 3), sql_integer(rows, 4)};
}

static int64_t block_count(const Block *block, BoardView view) {
  return view == BOARD_LIVE ? block->live : block->published;
}

static void block_write(Sql *sql, int64_t board, int level, const Block *block) {
  SQL_RUN(sql,
          "INSERT INTO blocks VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (board, "
          "level, " PLACE_COLUMNS ") DO UPDATE SET live = $6, published = $7",
          INT(board), INT(level), PLACE_VALUES(block->place), INT(block->live),
          INT(block->published));
}

int64_t ranking_add_board(Sql *sql, const char *challenge, const char *window) {
  int64_t board = SQL_INTEGER(sql, "SELECT MAX(id) FROM boards") + 1;
  SQL_RUN(sql, "INSERT INTO boards VALUES ($1, $2, $3)", INT(board), TEXT(challenge), TEXT(window));
  for (int level = 1; level <= TOP_LEVEL; level++)
    block_write(sql, board, level, &(Block){first_place});
  return board;
}

int64_t ranking_total(Sql *sql, int64_t board, BoardView view) {
  return SQL_INTEGER(sql,
                     "SELECT CAST(SUM(CASE $3 WHEN 1 THEN live ELSE published END) AS BIGINT)"
                     " FROM blocks WHERE board = $1 AND level = $2",
                     INT(board), INT(TOP_LEVEL), INT(view));
}

#define BLOCK_AROUND(level)                                                                        \
  "SELECT * FROM (SELECT " BLOCK_COLUMNS ", level FROM blocks WHERE board = $1 AND level = " level \
  " AND (" PLACE_COLUMNS ") <= ($2, $3, $4)"                                                       \
  " ORDER BY place_score DESC, ranking_ns DESC, place_key DESC LIMIT 1) AS found"

// The block that a place falls in, for each level above the entries.
static void blocks_around(Sql *sql, int64_t board, Place place, Block blocks[TOP_LEVEL + 1]) {
  SqlRows *rows = SQL_QUERY(sql, BLOCK_AROUND("1") " UNION ALL " BLOCK_AROUND("2"), INT(board),
                            PLACE_VALUES(place));
  int found = 0;
  for (; sql_next(rows); found++)
    blocks[sql_integer(rows, 5)] = block_read(rows);
  if (found != TOP_LEVEL)
    sql_fail(sql, FAULT_JOB, "the database is damaged: a board has lost its first block");
}

int64_t ranking_position(Sql *sql, int64_t board, BoardView view, Place place) {
  Block blocks[TOP_LEVEL + 1] = {0};
  blocks_around(sql, board, place, blocks);
  Place upper = blocks[2].place, lower = blocks[1].place;
#define SUM_OF_LEVEL                                                                               \
  "(SELECT COALESCE(SUM(CASE $2 WHEN 1 THEN live ELSE published END), 0) FROM blocks"              \
  " WHERE board = $1 AND level = "
#define PLACE " AND (" PLACE_COLUMNS ")"
  return SQL_INTEGER(sql,
                     "SELECT CAST(" SUM_OF_LEVEL "2" PLACE " < ($3, $4, $5)) + " SUM_OF_LEVEL
                     "1" PLACE " >= ($3, $4, $5)" PLACE " < ($6, $7, $8)) + (SELECT COUNT(*)"
                     " FROM attempts WHERE board = $1 AND shown > 0 AND shown & $2 <> 0" PLACE
                     " >= ($6, $7, $8)" PLACE " < ($9, $10, $11)) AS BIGINT)",
                     INT(board), INT(view), PLACE_VALUES(upper), PLACE_VALUES(lower),
                     PLACE_VALUES(place));
}

int64_t ranking_rank(Sql *sql, int64_t board, BoardView view, Place place) {
  place.key = INT64_MIN;
  return ranking_position(sql, board, view, place) + 1;
}

// Walks a level from `from`, and stops at the block that holds the entry `position` entries on.
// Returns that block's place, with the counts of all that it passed.
static Block walk(Sql *sql, int64_t board, int level, BoardView view, Place from,
                  int64_t position) {
  const char *text = level ? "SELECT " BLOCK_COLUMNS IN_LEVEL FROM_PLACE " ORDER BY " PLACE_COLUMNS
                             " LIMIT $6"
                           : "SELECT " PLACE_COLUMNS ", shown & 1, shown / 2 FROM attempts"
                             " WHERE board = $1 AND shown > 0 AND " FROM_PLACE
                             " ORDER BY " PLACE_COLUMNS " LIMIT $6";
  Block passed = {from};
  for (int seen = SCAN_ROWS; seen == SCAN_ROWS; passed.place.key++) {
    SqlRows *rows =
        SQL_QUERY(sql, text, INT(board), INT(level), PLACE_VALUES(passed.place), INT(SCAN_ROWS));
    for (seen = 0; sql_next(rows); seen++) {
      Block block = block_read(rows);
      passed.place = block.place;
      if (block_count(&passed, view) + block_count(&block, view) > position)
        return passed;
      passed.live += block.live;
      passed.published += block.published;
    }
  }
  sql_fail(sql, FAULT_JOB, "the database is damaged: a board's counts are wrong");
  return passed;
}

Place ranking_seek(Sql *sql, int64_t board, BoardView view, int64_t position) {
  Block found = {first_place};
  for (int level = TOP_LEVEL; level >= 0; level--) {
    found = walk(sql, board, level, view, found.place, position);
    position -= block_count(&found, view);
  }
  return found.place;
}

// Moves the second half of a block into a new one.
static void split(Sql *sql, int64_t board, int level, Block *block) {
  Block half = walk(sql, board, level - 1, BOARD_LIVE, block->place, block->live / 2);
  block_write(sql, board, level,
              &(Block){half.place, block->live - half.live, block->published - half.published});
  block->live = half.live;
  block->published = half.published;
}

void ranking_show(Sql *sql, int64_t board, Place place, int before, int after) {
  if (before == after)
    return;
  SQL_RUN(sql, "UPDATE attempts SET shown = $2 WHERE key = $1", INT(place.key), INT(after));
  Block blocks[TOP_LEVEL + 1] = {0};
  blocks_around(sql, board, place, blocks);
  for (int level = 1; level <= TOP_LEVEL; level++) {
    Block block = blocks[level];
    block.live += !!(after & BOARD_LIVE) - !!(before & BOARD_LIVE);
    block.published += !!(after & BOARD_PUBLIC) - !!(before & BOARD_PUBLIC);
    if (block.live > block_capacity[level])
      split(sql, board, level, &block);
    block_write(sql, board, level, &block);
  }
}

void ranking_publish(Sql *sql, int64_t board) {
  SQL_RUN(sql, "UPDATE attempts SET shown = (shown & 1) * 3 WHERE board = $1 AND shown IN (1, 2)",
          INT(board));
  SQL_RUN(sql, "UPDATE blocks SET published = live WHERE board = $1 AND published <> live",
          INT(board));
}
