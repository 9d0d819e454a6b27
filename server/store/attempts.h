// Attempts as the host sees them. Functions return false only if SQL failed.
#pragma once

#include "store/rounds.h"

typedef struct {
  const char *challenge, *window, *player; // NULL for any; a window needs a challenge
  int64_t after;                           // the `key` last seen, or 0 to begin
  bool newest_first;
  int limit;
} AttemptQuery;

// Its texts last for one call of the visitor. `result.rank` is 0.
typedef struct {
  int64_t key;
  AttemptRow attempt;
  Id session, heat;
  int64_t ordinal;
  int seat;
  const char *challenge, *window;
  bool ranked;
  bool best; // it is the player's entry on the live board
  int64_t started_ms, finished_ms;
} AttemptListing;

// In the order in which they started.
bool attempts_list(Sql *sql, const AttemptQuery *query,
                   void (*visit)(void *context, const AttemptListing *listing), void *context);

typedef enum { VOID_DONE, VOID_NOT_FOUND, VOID_STILL_RUNNING } VoidVerdict;

// Makes a finished attempt void: it is given back, and the board falls back to the next best.
bool attempts_void(Sql *sql, Id attempt, VoidVerdict *verdict);

enum { HISTOGRAM_BINS = 20, HISTOGRAM_MOST_ATTEMPTS = 20000 };

// Bin i counts the values from `from + i * width` up to the next bin's.
typedef struct {
  int64_t from, width;
  int bin_count;
  int64_t counts[HISTOGRAM_BINS];
} Distribution;

typedef struct {
  int64_t attempts; // finished and not void; of a larger board, the latest
  Distribution scores, ranking_ns;
} AttemptHistograms;

bool attempts_histograms(Sql *sql, const char *challenge, const char *window,
                         AttemptHistograms *histograms);
