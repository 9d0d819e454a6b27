#include "store/boards.h"

#include "proto/units.h"
#include "store/bests.h"
#include "store/challenges.h"

static void read_entries(Sql *sql, int64_t board, BoardView view, int64_t position, int64_t count,
                         Buffer *entries) {
  if (count <= 0)
    return;
  Place first = ranking_seek(sql, board, view, position);
  BoardEntry entry = {ranking_rank(sql, board, view, first), ~first.score, first.ranking_ns};
  SqlRows *rows =
      SQL_QUERY(sql,
                "SELECT score, ranking_ns, id, name,"
                " (SELECT COUNT(*) FROM hidden_names WHERE hidden_names.player = attempts.player),"
                " player"
                " FROM attempts WHERE board = $1 AND shown > 0 AND shown & $2 <> 0"
                " AND (" PLACE_COLUMNS ") >= ($3, $4, $5) ORDER BY " PLACE_COLUMNS " LIMIT $6",
                INT(board), INT(view), PLACE_VALUES(first), INT(count));
  for (; sql_next(rows); position++) {
    int64_t score = sql_integer(rows, 0), ranking_ns = sql_integer(rows, 1);
    bool tied = score == entry.score && ranking_ns == entry.ranking_ns;
    entry = (BoardEntry){tied ? entry.rank : position + 1, score, ranking_ns, sql_integer(rows, 2),
                         sql_integer(rows, 4)};
    if (!entry.name_hidden || view == BOARD_LIVE)
      sql_copy_text(rows, 3, entry.name, sizeof entry.name);
    sql_copy_text(rows, 5, entry.player, sizeof entry.player);
    buffer_add(entries, &entry, sizeof entry);
  }
}

static void read_around(Sql *sql, int64_t board, const BoardQuery *query, BoardPage *page) {
  SqlRows *rows =
      SQL_QUERY(sql, "SELECT player, challenge FROM attempts WHERE id = $1", INT(query->attempt));
  // An attempt at another challenge must not show that the same person played here.
  if (!sql_next(rows) || strcmp(sql_text(rows, 1), query->challenge) != 0)
    return;
  Bests bests = bests_load(sql, board, sql_text(rows, 0));
  Place own = query->view == BOARD_LIVE ? bests.live : bests.published;
  if (!own.key)
    return;
  int64_t position = ranking_position(sql, board, query->view, own);
  int64_t above = min_i64(position, query->neighbours);
  page->own = (size_t)above;
  read_entries(sql, board, query->view, position - above, above + 1 + query->neighbours,
               &page->around);
}

bool boards_read(Sql *sql, const BoardQuery *query, BoardPage *page) {
  board_page_free(page);
  ChallengeFlags flags;
  challenges_load_flags(sql, query->challenge, &flags);
  page->frozen = flags.frozen;
  int64_t board =
      SQL_INTEGER(sql, "SELECT " BOARD_OF_WINDOW, TEXT(query->challenge), TEXT(query->window));
  page->total = ranking_total(sql, board, query->view);
  read_entries(sql, board, query->view, query->offset,
               min_i64(query->limit, page->total - query->offset), &page->entries);
  if (query->attempt)
    read_around(sql, board, query, page);
  return sql_ok(sql);
}

void board_page_free(BoardPage *page) {
  buffer_free(&page->entries);
  buffer_free(&page->around);
  *page = (BoardPage){0};
}

bool boards_list_windows(Sql *sql, const char *challenge, BoardView view, const char *before,
                         int limit, Buffer *windows) {
  // Windows are dates, and "~" sorts after every digit.
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT id, window_id FROM boards WHERE challenge = $1"
                            " AND window_id < $2 ORDER BY window_id DESC LIMIT $3",
                            TEXT(challenge), TEXT(before ? before : "~"), INT(limit));
  windows->length = 0;
  while (sql_next(rows)) {
    BoardWindow window = {.players = ranking_total(sql, sql_integer(rows, 0), view)};
    sql_copy_text(rows, 1, window.id, sizeof window.id);
    buffer_add(windows, &window, sizeof window);
  }
  return sql_ok(sql);
}

bool boards_hide_name(Sql *sql, const char *player, bool hidden) {
  sql_lock(sql);
  SQL_RUN(sql,
          hidden ? "INSERT INTO hidden_names VALUES ($1) ON CONFLICT DO NOTHING"
                 : "DELETE FROM hidden_names WHERE player = $1",
          TEXT(player));
  return sql_ok(sql);
}
