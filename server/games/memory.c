// Memory Match: turn cards two at a time to find the pairs. Several players take turns, each with
// a bank of time; a match earns another go.
#include <math.h>

#include "games/game.h"

enum { MAX_PAIRS = 100 };
enum { PAIRS, BANK };
static const GameSetting settings[] = {
    [PAIRS] = {"pairs", SETTING_WHOLE, 8, 1, MAX_PAIRS},
    [BANK] = {"bank", SETTING_SECONDS, 30, 0.1, 86400},
};

static const double MISMATCH_SECONDS = 0.85;

typedef struct {
  int card_count, moves, pairs, turn;
  int selected[2], selected_count;
  double mismatch_since;
  uint8_t faces[2 * MAX_PAIRS];
  bool face_up[2 * MAX_PAIRS];
} Memory;

static bool takes_turns(const Game *game) {
  return game_seat_count(game) > 1;
}

static bool is_playing(const Game *game, int seat) {
  return game_outcome(game, seat) == OUTCOME_NONE;
}

static void start(Game *game) {
  Memory *memory = game_state(game);
  memory->card_count = 2 * (int)game_setting(game, PAIRS);
  for (int card = 0; card < memory->card_count; card++)
    memory->faces[card] = (uint8_t)(card / 2);
  game_shuffle(game, memory->faces, (size_t)memory->card_count, sizeof memory->faces[0]);
  if (takes_turns(game)) {
    for (int seat = 0; seat < game_seat_count(game); seat++)
      game_set_seat_clock(game, seat, game_setting(game, BANK));
    memory->turn = (int)game_random_below(game, (uint64_t)game_seat_count(game));
    game_run_seat_clock(game, memory->turn, true);
  }
}

// Of those still playing, the ones with the most pairs win.
static void declare_winners(Game *game) {
  int64_t best = 0;
  for (int seat = 0; seat < game_seat_count(game); seat++) {
    if (is_playing(game, seat))
      best = max_i64(best, game_score(game, seat));
  }
  for (int seat = 0; seat < game_seat_count(game); seat++)
    game_end_seat(game, seat, game_score(game, seat) == best ? OUTCOME_WON : OUTCOME_LOST);
}

static void finish_move(Game *game, int seat) {
  Memory *memory = game_state(game);
  memory->moves++;
  if (memory->faces[memory->selected[0]] != memory->faces[memory->selected[1]]) {
    memory->mismatch_since = game_clock(game, CLOCK_SIMULATION);
    game_after(game, CLOCK_SIMULATION, MISMATCH_SECONDS, 0);
    game_run_seat_clock(game, seat, false);
    return;
  }
  memory->selected_count = 0;
  game_set_score(game, seat, game_score(game, seat) + 1);
  if (++memory->pairs == memory->card_count / 2)
    declare_winners(game);
}

static void input(Game *game, int seat, const cJSON *data) {
  Memory *memory = game_state(game);
  double card = json_get_number(data, "card");
  if (!(card >= 0 && card < memory->card_count) || card != floor(card)) {
    game_refuse(game, ERROR_BAD_INPUT, "\"card\" must be the index of a card, counted from 0.");
  } else if (seat != memory->turn) {
    game_refuse(game, ERROR_OUT_OF_TURN, "It is not your turn.");
  } else if (memory->selected_count == 2) {
    game_refuse(game, ERROR_INPUT_REFUSED, "Wait until the two cards have turned back.");
  } else if (memory->face_up[(int)card]) {
    game_refuse(game, ERROR_INPUT_REFUSED, "That card is face up already.");
  } else {
    memory->face_up[(int)card] = true;
    memory->selected[memory->selected_count++] = (int)card;
    if (memory->selected_count == 2)
      finish_move(game, seat);
  }
}

static void pass_turn(Game *game) {
  Memory *memory = game_state(game);
  while (memory->selected_count > 0)
    memory->face_up[memory->selected[--memory->selected_count]] = false;
  if (!takes_turns(game))
    return;
  do
    memory->turn = (memory->turn + 1) % game_seat_count(game);
  while (!is_playing(game, memory->turn));
  game_run_seat_clock(game, memory->turn, true);
}

static void turn_back(Game *game, int tag, bool last) {
  (void)tag, (void)last;
  pass_turn(game);
}

static void seat_clock_spent(Game *game, int seat) {
  game_end_seat(game, seat, OUTCOME_TIMEOUT);
  int playing = 0;
  for (int other = 0; other < game_seat_count(game); other++)
    playing += is_playing(game, other);
  if (playing > 1)
    pass_turn(game);
  else
    declare_winners(game);
}

static void view_players(Game *game, View *view) {
  view_open_array(view, "players");
  for (int seat = 0; seat < game_seat_count(game); seat++) {
    Track bank = game_seat_clock(game, seat);
    view_open_object(view, NULL);
    view_number(view, "pairs", (double)game_score(game, seat));
    view_track(view, "bank", &bank);
    if (game_outcome(game, seat) == OUTCOME_TIMEOUT)
      view_bool(view, "out", true);
    view_close(view);
  }
  view_close(view);
}

static void write_view(Game *game, int viewer, View *view) {
  (void)viewer;
  const Memory *memory = game_state(game);
  view_number(view, "moves", memory->moves);
  view_number(view, "pairs", memory->pairs);
  view_open_array(view, "selected");
  for (int i = 0; i < memory->selected_count; i++)
    view_number(view, NULL, memory->selected[i]);
  view_close(view);

  view_open_array(view, "cards");
  for (int card = 0; card < memory->card_count; card++) {
    if (memory->face_up[card])
      view_number(view, NULL, memory->faces[card]);
    else
      view_null(view, NULL);
  }
  view_close(view);

  if (memory->selected_count == 2) {
    Track wait =
        track_tween(CLOCK_SIMULATION, memory->mismatch_since, 1, 0, MISMATCH_SECONDS, EASE_LINEAR);
    view_track(view, "mismatch", &wait);
  }
  if (takes_turns(game)) {
    view_number(view, "turn", memory->turn);
    view_players(game, view);
  }
}

static const GameProgram program = {
    .hooks = {.start = start,
              .input = input,
              .view = write_view,
              .timer = turn_back,
              .seat_clock_spent = seat_clock_spent},
    .state_size = sizeof(Memory),
    .settings = settings,
    .setting_count = COUNT_OF(settings),
    .max_seats = LIMIT_SEATS,
};

const GameType memory_game = {.name = "memory", .version = 1, .program = &program};
