// How an AttemptRow is read, wherever attempts are joined with their rounds.
#pragma once

#include "store/rounds.h"
#include "store/schema.h"

#define ATTEMPT_COLUMNS                                                                            \
  "attempts.id, player, name, first_seq, extra_ns, outcome, score, simulation_ns, active_ns,"      \
  " wall_ns, dropped_ns, outage_ns, deadline_remaining_ns, raw_ns, lag_credit_ns, ranking_ns,"     \
  " details, (SELECT COUNT(*) FROM hidden_names WHERE hidden_names.player = attempts.player)"
enum { ATTEMPT_COLUMN_COUNT = 18 };

// Reads the first columns. The texts are those of the row.
AttemptRow attempt_read(SqlRows *rows);
