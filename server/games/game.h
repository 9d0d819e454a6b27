// All that a game needs. A game is a GameProgram (core/game_type.h): settings, some state, and
// hooks that call the functions below. It says what each viewer sees (core/view.h), with tracks
// (core/track.h) for whatever moves; the engine keeps time, sends changes and records the round.
#pragma once

#include "core/game_type.h"
#include "proto/memory.h"

// Times are in seconds, and run from the round's start whatever hooks the game has. Without
// update_before or update, a game's frames are taken to be 1/60 s each.
typedef struct {
  double scale;
  bool paused;
  double effective_scale; // 0 while paused
  double dt;              // scaled; 0 while paused
  double unscaled_dt;     // at most 0.05
  double fixed_dt;        // 1/60
  double now;             // the simulation clock
  double unscaled_now;    // the sum of unscaled_dt
  int64_t frame;          // paused frames count
} GameTime;

void *game_state(Game *game);
// GameProgram.shared
const void *game_shared(const Game *game);
// `index` is the setting's place in GameProgram.settings.
double game_setting(const Game *game, int index);
const char *game_setting_text(const Game *game, int index);

GameTime game_time(const Game *game);
// A clock's reading in seconds. In update_fixed, the simulation clock is at that step.
double game_clock(const Game *game, ClockKind clock);
double game_deadline_remaining(const Game *game);
// The track's value now.
double game_track_value(const Game *game, const Track *track);
// Zero, negative, NaN and infinity mean 0; the most is 16.
void game_set_scale(Game *game, double scale);

// Chance, from the round's seed. game_random is in [0, 1), game_random_below in [0, bound).
double game_random(Game *game);
uint64_t game_random_below(Game *game, uint64_t bound);
// Secret bits that are fixed for the round, and draw nothing from game_random.
uint32_t game_salt(const Game *game);
// Shuffles `count` items of `size` bytes.
void game_shuffle(Game *game, void *items, size_t count, size_t size);

// Timers call the `timer` hook with `tag`, and die with the round. A repeating one never drifts.
// The shortest is 1 ms. More than LIMIT_TIMERS at once fail the game, and give 0.
typedef uint32_t TimerId;
TimerId game_after(Game *game, ClockKind clock, double seconds, int tag);
TimerId game_every(Game *game, ClockKind clock, double seconds, int tag);
// Returns whether the timer was still set.
bool game_cancel(Game *game, TimerId timer);

// Seats count from 0. Each has a score, an outcome and a seat clock: a bank of time that drains
// with the active clock, but only while the game has it running.
int game_seat_count(const Game *game);
int64_t game_score(const Game *game, int seat);
void game_set_score(Game *game, int seat, int64_t score);
Outcome game_outcome(const Game *game, int seat);
void game_set_seat_clock(Game *game, int seat, double seconds);
void game_run_seat_clock(Game *game, int seat, bool running);
// The seconds left in the bank, for a view or game_track_value.
Track game_seat_clock(const Game *game, int seat);

// In `input`: tells the player why it was turned down. The code is ERROR_BAD_INPUT (it makes no
// sense), ERROR_INPUT_REFUSED (not now) or ERROR_OUT_OF_TURN.
void game_refuse(Game *game, ErrorCode code, const char *message);
// Gives a seat its outcome, once. The round ends when every seat has one.
void game_end_seat(Game *game, int seat, Outcome outcome);
// Gives every seat without an outcome this one.
void game_end(Game *game, Outcome outcome);
// The game is broken: the round is void, its attempts are given back and `fault` is logged.
// No hook but `destroy` runs after this.
void game_fail(Game *game, const char *fault);

extern const GameType gems_game, memory_game;
