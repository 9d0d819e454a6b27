#include "contest/reports.h"

#include <stdio.h>

AttemptResult attempt_result(const Round *round, int seat) {
  SeatResult result = round_result(round, seat);
  AttemptResult stored = {
      .score = result.score,
      .simulation_ns = result.readings.ns[CLOCK_SIMULATION],
      .active_ns = result.readings.ns[CLOCK_ACTIVE],
      .wall_ns = result.readings.ns[CLOCK_WALL],
      .dropped_ns = result.readings.dropped_ns,
      .outage_ns = result.readings.outage_ns,
      .deadline_remaining_ns = result.deadline_remaining_ns,
      .raw_ns = result.raw_ns,
      .lag_credit_ns = result.lag_credit_ns,
      .ranking_ns = result.ranking_ns,
  };
  if (result.outcome == OUTCOME_VOID && round_fault(round) && round_seq(round, seat))
    stored.game_failure = GAME_FAILURE_EXCUSED;
  snprintf(stored.outcome, sizeof stored.outcome, "%s", outcome_name(result.outcome));
  return stored;
}

const char *holders_json(unsigned holders) {
#define WITH_PLAYERS(others)                                                                       \
  "[" others "]", "[\"player\"," others "]", "[\"away\"," others "]",                              \
      "[\"player\",\"away\"," others "]"
  static const char *const arrays[] = {"[]",
                                       "[\"player\"]",
                                       "[\"away\"]",
                                       "[\"player\",\"away\"]",
                                       WITH_PLAYERS("\"host\""),
                                       WITH_PLAYERS("\"outage\""),
                                       WITH_PLAYERS("\"host\",\"outage\"")};
  return arrays[holders];
}

Message clock_message(const RoundStatus *status) {
  const char *holders = status->holders ? holders_json(status->holders) : NULL;
  return (Message){
      .type = MESSAGE_CLOCK,
      .simulation_ns = status->readings.ns[CLOCK_SIMULATION],
      .active_ns = status->readings.ns[CLOCK_ACTIVE],
      .wall_ns = status->readings.ns[CLOCK_WALL],
      .unscaled_ns = status->readings.unscaled_ns,
      .dropped_ns = status->readings.dropped_ns,
      .outage_ns = status->readings.outage_ns,
      .deadline = clock_name(status->deadline),
      .deadline_remaining_ns = status->deadline_remaining_ns,
      .pause_remaining_ns = status->pause_remaining_ns,
      .closes_in_ns = status->closes_in_ns == NEVER_NS ? 0 : status->closes_in_ns,
      .paused = status->holders != 0,
      .scale = status->scale,
      .holders = {.text = holders, .length = holders ? strlen(holders) : 0},
      .ended = status->ended,
  };
}

static const char *explain_result(const AttemptResult *result) {
  if (outcome_named(result->outcome) != OUTCOME_VOID)
    return NULL;
  return result->game_failure == GAME_FAILURE_CHARGED
             ? "The game failed again, so this round does not count. Only the host can give the "
               "attempt back."
             : "This round does not count, and the attempt is given back.";
}

Message result_message(const RoundRow *row, int seat, ClockKind deadline) {
  const AttemptResult *result = &row->attempts[seat].result;
  return (Message){
      .type = MESSAGE_RESULT,
      .attempt = row->attempts[seat].id,
      .round = row->ordinal,
      .seat = seat,
      .outcome = result->outcome,
      .score = result->score,
      .simulation_ns = result->simulation_ns,
      .active_ns = result->active_ns,
      .wall_ns = result->wall_ns,
      .dropped_ns = result->dropped_ns,
      .outage_ns = result->outage_ns,
      .deadline = clock_name(deadline),
      .deadline_remaining_ns = result->deadline_remaining_ns,
      .ranking_ns = result->ranking_ns,
      .raw_ns = result->raw_ns,
      .lag_credit_ns = result->lag_credit_ns,
      .rank = result->rank,
      .message = explain_result(result),
  };
}

Message error_message(const Failure *failure) {
  return (Message){.type = MESSAGE_ERROR,
                   .code = error_name(failure->code),
                   .message = failure->message,
                   .retry_after_ns = ns_from_seconds(failure->retry_after_seconds)};
}

GameName game_name(const Rules *rules) {
  GameName name;
  const char *text = rules->type->name;
  if (rules->source.name && !rules->type->source_setting)
    text = basename(rules->source.name);
  snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(text, "."), text);
  return name;
}
