#include "store/attempts.h"

#include "proto/units.h"
#include "store/attempt_columns.h"
#include "store/bests.h"
#include "store/outbox.h"

AttemptRow attempt_read(SqlRows *rows) {
  AttemptRow row = {
      .id = sql_integer(rows, 0),
      .player = (char *)sql_text(rows, 1),
      .name = (char *)sql_text(rows, 2),
      .first_seq = sql_integer(rows, 3),
      .extra_ns = sql_integer(rows, 4),
      .result = {.score = sql_integer(rows, 6),
                 .simulation_ns = sql_integer(rows, 7),
                 .active_ns = sql_integer(rows, 8),
                 .wall_ns = sql_integer(rows, 9),
                 .dropped_ns = sql_integer(rows, 10),
                 .outage_ns = sql_integer(rows, 11),
                 .deadline_remaining_ns = sql_integer(rows, 12),
                 .raw_ns = sql_integer(rows, 13),
                 .lag_credit_ns = sql_integer(rows, 14),
                 .ranking_ns = sql_integer(rows, 15),
                 .details = (char *)sql_value(rows, 16).bytes,
                 .game_failure = (GameFailure)sql_integer(rows, 18)},
      .name_hidden = sql_integer(rows, 17),
  };
  sql_copy_text(rows, 5, row.result.outcome, sizeof row.result.outcome);
  return row;
}

// CROSS JOIN keeps SQLite to this order of tables.
#define LIST(filter, beyond, order)                                                                \
  "SELECT " ATTEMPT_COLUMNS ", key, session, heat, ordinal, attempts.challenge, window_id,"        \
  " ranked, shown, started_ms, finished_ms FROM attempts CROSS JOIN rounds CROSS JOIN boards"      \
  " WHERE number = key / " KEYS_PER_ROUND_SQL " AND boards.id = attempts.board AND " filter beyond \
  " ORDER BY " order " LIMIT $5"
#define BOTH_WAYS(filter, key)                                                                     \
  { LIST(filter, key " > $4", key), LIST(filter, key " < $4", key " DESC") }

static const char *listing_text(const AttemptQuery *query) {
  // One text for each index. A sum keeps the planner from walking every attempt by its key.
  static const char *const texts[][2] = {
      BOTH_WAYS("player = $3 AND ($1 IS NULL OR boards.challenge = $1)"
                " AND ($2 IS NULL OR window_id = $2) AND ",
                "key + 0"),
      BOTH_WAYS("attempts.board <> 0 AND attempts.board = " BOARD_OF_WINDOW " AND ", "key"),
      BOTH_WAYS("attempts.board <> 0 AND attempts.challenge = $1 AND ", "key"),
      BOTH_WAYS("", "key"),
  };
  int index = query->player ? 0 : query->window ? 1 : query->challenge ? 2 : 3;
  return texts[index][query->newest_first];
}

bool attempts_list(Sql *sql, const AttemptQuery *query,
                   void (*visit)(void *context, const AttemptListing *listing), void *context) {
  int64_t after = query->newest_first && !query->after ? INT64_MAX : query->after;
  SqlRows *rows = SQL_QUERY(sql, listing_text(query), TEXT(query->challenge), TEXT(query->window),
                            TEXT(query->player), INT(after), INT(query->limit));
  while (sql_next(rows)) {
    enum { FIRST = ATTEMPT_COLUMN_COUNT };
    AttemptListing listing = {
        .key = sql_integer(rows, FIRST),
        .attempt = attempt_read(rows),
        .session = sql_integer(rows, FIRST + 1),
        .heat = sql_integer(rows, FIRST + 2),
        .ordinal = sql_integer(rows, FIRST + 3),
        .challenge = sql_text(rows, FIRST + 4),
        .window = sql_text(rows, FIRST + 5),
        .ranked = sql_integer(rows, FIRST + 6),
        .best = sql_integer(rows, FIRST + 7) & BOARD_LIVE,
        .started_ms = sql_integer(rows, FIRST + 8),
        .finished_ms = sql_integer(rows, FIRST + 9),
    };
    listing.seat = (int)(listing.key % KEYS_PER_ROUND);
    visit(context, &listing);
  }
  return sql_ok(sql);
}

bool attempts_void(Sql *sql, Id attempt, VoidVerdict *verdict) {
  sql_lock(sql);
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT outcome, player, attempts.board, webhook FROM attempts"
                            " JOIN rounds ON number = key / " KEYS_PER_ROUND_SQL " WHERE id = $1",
                            INT(attempt));
  *verdict = !sql_next(rows) ? VOID_NOT_FOUND : *sql_text(rows, 0) ? VOID_DONE : VOID_STILL_RUNNING;
  if (*verdict != VOID_DONE)
    return sql_ok(sql);
  if (strcmp(sql_text(rows, 0), "void") == 0) {
    SQL_RUN(sql, "UPDATE attempts SET game_failure = $2 WHERE id = $1 AND game_failure = $3",
            INT(attempt), INT(GAME_FAILURE_EXCUSED), INT(GAME_FAILURE_CHARGED));
    return sql_ok(sql);
  }
  char player[LIMIT_PLAYER_ID_BYTES + 1];
  sql_copy_text(rows, 1, player, sizeof player);
  int64_t board = sql_integer(rows, 2);
  if (sql_integer(rows, 3))
    outbox_queue(sql, attempt, OUTBOX_VOIDED);
  SQL_RUN(sql, "UPDATE attempts SET outcome = 'void' WHERE id = $1", INT(attempt));
  if (*player)
    bests_choose_again(sql, board, player);
  return sql_ok(sql);
}

// Bins are 1, 2 or 5 times a power of ten wide, and begin at a multiple of that.
static void fill_histogram(Distribution *histogram, const Buffer *buffer, int64_t narrowest) {
  const int64_t *values = (const int64_t *)buffer->bytes;
  size_t count = buffer->length / sizeof *values;
  if (!count)
    return;
  int64_t low = values[0], high = values[0], width = narrowest, from;
  for (size_t i = 1; i < count; i++) {
    low = min_i64(low, values[i]);
    high = max_i64(high, values[i]);
  }
  for (int step = 0;; step++) {
    from = low - (low % width + width) % width;
    if ((high - from) / width < HISTOGRAM_BINS)
      break;
    width = step % 3 == 1 ? width / 2 * 5 : width * 2;
  }
  *histogram = (Distribution){from, width, (int)((high - from) / width) + 1};
  for (size_t i = 0; i < count; i++)
    histogram->counts[(values[i] - from) / width]++;
}

bool attempts_histograms(Sql *sql, const char *challenge, const char *window,
                         AttemptHistograms *histograms) {
  SqlRows *rows = SQL_QUERY(sql,
                            "SELECT score, ranking_ns FROM attempts WHERE board = " BOARD_OF_WINDOW
                            " AND board <> 0 AND outcome NOT IN ('', 'void')"
                            " ORDER BY key DESC LIMIT $3",
                            TEXT(challenge), TEXT(window), INT(HISTOGRAM_MOST_ATTEMPTS));
  Buffer columns[2] = {0};
  *histograms = (AttemptHistograms){0};
  for (; sql_next(rows); histograms->attempts++) {
    for (int i = 0; i < 2; i++) {
      // Clamped, so that the range of any two values fits.
      int64_t value = max_i64(-INT64_MAX / 4, min_i64(sql_integer(rows, i), INT64_MAX / 4));
      buffer_add(&columns[i], &value, sizeof value);
    }
  }
  fill_histogram(&histograms->scores, &columns[0], 1);
  fill_histogram(&histograms->ranking_ns, &columns[1], 10 * MILLISECOND_NS);
  buffer_free(&columns[0]);
  buffer_free(&columns[1]);
  return sql_ok(sql);
}
