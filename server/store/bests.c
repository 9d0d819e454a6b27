#include "store/bests.h"

#include "store/schema.h"

Bests bests_load(Sql *sql, int64_t board, const char *player) {
  // With a literal 1, PostgreSQL may go through the whole board by its index.
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT " PLACE_COLUMNS ", shown FROM attempts"
                            " WHERE player = $1 AND board = $2 AND shown >= $3",
                            TEXT(player), INT(board), INT(1));
  Bests bests = {0};
  while (sql_next(rows)) {
    if (sql_integer(rows, 3) & BOARD_LIVE)
      bests.live = place_read(rows, 0);
    if (sql_integer(rows, 3) & BOARD_PUBLIC)
      bests.published = place_read(rows, 0);
  }
  return bests;
}

static int views_showing(const Bests *bests, int64_t key) {
  return (bests->live.key == key ? BOARD_LIVE : 0) |
         (bests->published.key == key ? BOARD_PUBLIC : 0);
}

static void replace(Sql *sql, int64_t board, const Bests *before, const Bests *after) {
  const Place places[] = {before->live, before->published, after->live, after->published};
  for (int i = 0; i < 4; i++) {
    int64_t key = places[i].key;
    bool settled = !key;
    for (int j = 0; j < i; j++)
      settled |= places[j].key == key;
    if (!settled)
      ranking_show(sql, board, places[i], views_showing(before, key), views_showing(after, key));
  }
}

static bool beats(Place place, Place best) {
  return !best.key || place.score < best.score ||
         (place.score == best.score && place.ranking_ns < best.ranking_ns);
}

Place bests_offer(Sql *sql, int64_t board, const char *player, Place place, bool frozen) {
  Bests before = bests_load(sql, board, player);
  if (!beats(place, before.live))
    return before.live;
  replace(sql, board, &before, &(Bests){place, frozen ? before.published : place});
  return place;
}

void bests_choose_again(Sql *sql, int64_t board, const char *player) {
  Bests before = bests_load(sql, board, player), after = {0};
  SqlRows *rows = SQL_QUERY(
      sql,
      "SELECT " PLACE_COLUMNS ", during_freeze <> 0 AND during_freeze ="
      " (SELECT frozen FROM challenges WHERE challenges.name = challenge)"
      " FROM attempts JOIN rounds ON number = key / " KEYS_PER_ROUND_SQL
      " WHERE player = $1 AND attempts.board = $2 AND ranked = 1 AND outcome NOT IN ('', 'void')"
      " ORDER BY " PLACE_COLUMNS,
      TEXT(player), INT(board));
  while (!after.published.key && sql_next(rows)) {
    if (!after.live.key)
      after.live = place_read(rows, 0);
    if (!sql_integer(rows, 3))
      after.published = place_read(rows, 0);
  }
  replace(sql, board, &before, &after);
}

void bests_remove(Sql *sql, int64_t board, const char *player) {
  Bests before = bests_load(sql, board, player);
  replace(sql, board, &before, &(Bests){0});
}
