#include "games/game.h"

#include <assert.h>

#include "core/round_state.h"

void *game_state(Game *game) {
  return game->state;
}

const void *game_shared(const Game *game) {
  return game->rules->program.shared;
}

double game_setting(const Game *game, int index) {
  return game->rules->settings[index].number;
}

const char *game_setting_text(const Game *game, int index) {
  return game->rules->settings[index].text;
}

static int64_t reading_ns(const Game *game, ClockKind clock) {
  return game->stepping && clock == CLOCK_SIMULATION ? step_reading_ns(game->steps)
                                                     : round_readings(game).ns[clock];
}

double game_clock(const Game *game, ClockKind clock) {
  return seconds_from_ns(reading_ns(game, clock));
}

GameTime game_time(const Game *game) {
  int64_t unscaled_ns = round_readings(game).unscaled_ns;
  GameTime values = {
      .scale = (double)game->clock.scale_millionths / SCALE_ONE,
      .paused = game->clock.holders != 0,
      .fixed_dt = 1.0 / STEPS_PER_SECOND,
      .now = game_clock(game, CLOCK_SIMULATION),
      .unscaled_now = seconds_from_ns(unscaled_ns),
      .frame = game->frames + (unscaled_ns - game->framed_ns) * STEPS_PER_SECOND / SECOND_NS,
  };
  values.effective_scale = values.paused ? 0 : values.scale;
  if (round_has_frame_hooks(game)) {
    values.unscaled_dt = seconds_from_ns(game->frame_unscaled_ns);
    values.dt = values.paused ? 0 : seconds_from_ns(game->frame_simulation_ns);
  } else {
    values.unscaled_dt = values.fixed_dt;
    values.dt = values.fixed_dt * values.effective_scale;
  }
  return values;
}

double game_deadline_remaining(const Game *game) {
  return seconds_from_ns(round_status(game).deadline_remaining_ns);
}

double game_track_value(const Game *game, const Track *track) {
  return track_value(track, game_clock(game, track->clock));
}

void game_set_scale(Game *game, double scale) {
  round_set_scale(game, scale_to_millionths(scale));
}

double game_random(Game *game) {
  return random_fraction(&game->random);
}

uint64_t game_random_below(Game *game, uint64_t bound) {
  return random_below(&game->random, bound);
}

uint32_t game_salt(const Game *game) {
  // No round draws this far along the stream.
  Random far = game->random;
  far.drawn = UINT64_C(1) << 63;
  return (uint32_t)random_next(&far);
}

void game_shuffle(Game *game, void *items, size_t count, size_t size) {
  for (; count > 1; count--) {
    char *last = (char *)items + (count - 1) * size;
    char *drawn = (char *)items + game_random_below(game, count) * size;
    for (size_t i = 0; i < size; i++) {
      char byte = last[i];
      last[i] = drawn[i];
      drawn[i] = byte;
    }
  }
}

static TimerId set_timer(Game *game, ClockKind clock, double seconds, int tag, bool repeats) {
  int64_t delay_ns = max_i64(ns_from_seconds(seconds), MILLISECOND_NS);
  Timer timer = {.clock = clock,
                 .tag = tag,
                 .due_ns = reading_ns(game, clock) + delay_ns,
                 .period_ns = repeats ? delay_ns : 0};
  // Or a chain of short timers would have to be played through a whole outage.
  if (clock == CLOCK_WALL)
    timer.due_ns = max_i64(timer.due_ns, game->outage_ends_ns);
  game->rescheduled = true;
  TimerId id = timers_add(&game->timers, timer);
  if (!id)
    game_fail(game, "the game has more than 1024 timers at once");
  return id;
}

TimerId game_after(Game *game, ClockKind clock, double seconds, int tag) {
  return set_timer(game, clock, seconds, tag, false);
}

TimerId game_every(Game *game, ClockKind clock, double seconds, int tag) {
  return set_timer(game, clock, seconds, tag, true);
}

bool game_cancel(Game *game, TimerId timer) {
  return timers_remove(&game->timers, timer);
}

int game_seat_count(const Game *game) {
  return game->seat_count;
}

static int checked(const Game *game, int seat) {
  assert(seat >= 0 && seat < game->seat_count);
  return seat;
}

int64_t game_score(const Game *game, int seat) {
  return game->seats[checked(game, seat)].score;
}

void game_set_score(Game *game, int seat, int64_t score) {
  const int64_t exact_in_json = (INT64_C(1) << 53) - 1;
  if (game->ended || score == game_score(game, seat))
    return;
  game->seats[seat].score = max_i64(-exact_in_json, min_i64(score, exact_in_json));
  game->changes |= CHANGED_SCORE | CHANGED_VIEW;
}

Outcome game_outcome(const Game *game, int seat) {
  return game->seats[checked(game, seat)].outcome;
}

void game_set_seat_clock(Game *game, int seat, double seconds) {
  RoundSeat *own = &game->seats[checked(game, seat)];
  // A bank of nothing would let `seat_clock_spent` be called for ever at one instant.
  own->bank_ns = max_i64(ns_from_seconds(seconds), MILLISECOND_NS) +
                 (own->bank_running ? reading_ns(game, CLOCK_ACTIVE) : 0);
  game->rescheduled = true;
}

void game_run_seat_clock(Game *game, int seat, bool running) {
  RoundSeat *own = &game->seats[checked(game, seat)];
  if (own->bank_running == running || own->outcome != OUTCOME_NONE)
    return;
  int64_t active_ns = reading_ns(game, CLOCK_ACTIVE);
  own->bank_ns = running ? max_i64(own->bank_ns, MILLISECOND_NS) + active_ns
                         : max_i64(own->bank_ns - active_ns, 0);
  own->bank_running = running;
  game->rescheduled = true;
}

Track game_seat_clock(const Game *game, int seat) {
  const RoundSeat *own = &game->seats[checked(game, seat)];
  Track left =
      track_motion(CLOCK_ACTIVE, 0, seconds_from_ns(own->bank_ns), own->bank_running ? -1 : 0);
  left.motion.min = 0;
  return left;
}

void game_refuse(Game *game, ErrorCode code, const char *message) {
  if (game->refusal)
    failure_set(game->refusal, code, "%s", message);
}

void game_end_seat(Game *game, int seat, Outcome outcome) {
  round_end_seat(game, checked(game, seat), outcome);
}

void game_end(Game *game, Outcome outcome) {
  if (!game->ended)
    round_end_all(game, outcome);
}

void game_fail(Game *game, const char *fault) {
  round_fail(game, fault);
}
