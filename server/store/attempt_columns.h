// Pieces of SQL about attempts that several of the store's files need.
#pragma once

#include "store/ranking.h"
#include "store/rounds.h"
#include "store/schema.h"

// An AttemptRow, wherever attempts are joined with their rounds.
#define ATTEMPT_COLUMNS                                                                            \
  "attempts.id, player, name, first_seq, extra_ns, outcome, score, simulation_ns, active_ns,"      \
  " wall_ns, dropped_ns, outage_ns, deadline_remaining_ns, raw_ns, lag_credit_ns, ranking_ns,"     \
  " details, (SELECT COUNT(*) FROM hidden_names WHERE hidden_names.player = attempts.player),"     \
  " game_failure"
enum { ATTEMPT_COLUMN_COUNT = 19 };

// Of the challenge $1, the window $2 and the player $3. A void attempt is given back, unless it is
// GAME_FAILURE_CHARGED.
#define COUNT_USED_ATTEMPTS                                                                        \
  "SELECT COUNT(*) FROM attempts WHERE player = $3 AND board = " BOARD_OF_WINDOW                   \
  " AND (outcome <> 'void' OR game_failure = 2)"

// Reads the first columns. The texts are those of the row.
AttemptRow attempt_read(SqlRows *rows);
