#include "cli/game_playtest.h"

#include <math.h>
#include <stdio.h>

#include "cli/game_monkey.h"
#include "core/replay.h"
#include "core/view_diff.h"
#include "games/lua/sandbox.h"
#include "text/file.h"
#include "text/unicode.h"
#include "text/words.h"

enum { MOVES_FILE_BYTES = 8 * 1024 * 1024, TICKS_PER_VIEW = 3 };
// Random play does each of these once in so many ticks.
enum { TICKS_PER_INPUT = 15, TICKS_PER_PAUSE = 900, TICKS_PER_RESUME = 30, TICKS_PER_STALL = 1800 };
#define TICK_NS (SECOND_NS / STEPS_PER_SECOND)

static const char *const move_types[] = {"input", "pause", "resume", NULL};
static const EventKind move_kinds[] = {EVENT_INPUT, EVENT_HOST_PAUSE, EVENT_HOST_RESUME};

typedef struct {
  const Playtest *playtest;
  Round *round;
  Buffer journal, json;
  View view;
  cJSON *seen[LIMIT_SEATS];
  Random random;
  const cJSON *next_move;
  int64_t now_ns, inputs, refused;
  bool paused;
} Play;

// Returns what is wrong with it, or NULL.
static const char *read_move(const cJSON *move, int seats, Event *event) {
  const char *type = json_get_text(move, "type");
  int index = type ? word_index(type, move_types) : 0;
  double at = json_get_number(move, "at");
  double seat = cJSON_HasObjectItem(move, "seat") ? json_get_number(move, "seat") : 1;
  if (index < 0)
    return "\"type\" must be input, pause or resume";
  if (!(at >= 0) || ns_from_seconds(at) < event->at_ns)
    return "\"at\" must be seconds from the start, and no earlier than the line before";
  if (!(seat >= 1 && seat <= seats) || seat != floor(seat))
    return "\"seat\" must be from 1 to the value of --seats";
  *event = (Event){move_kinds[index], ns_from_seconds(at), (int)seat - 1,
                   .data = cJSON_GetObjectItemCaseSensitive(move, "data")};
  return event->kind == EVENT_INPUT && !event->data ? "an input needs its \"data\"" : NULL;
}

cJSON *playtest_read_moves(const char *path, int seats, Failure *failure) {
  Buffer text = {0};
  bool read = file_read(path, MOVES_FILE_BYTES, &text, failure);
  const char *line = buffer_text(&text);
  size_t length = text.length;
  read = read && unicode_check_file(path, &line, &length, failure);
  cJSON *moves = cJSON_CreateArray();
  Event event = {0};
  for (int number = 1; read && *line; number++, line += length + (line[length] != '\0')) {
    length = strcspn(line, "\n");
    if (strspn(line, " \t\r") >= length)
      continue;
    Failure cause;
    cJSON *move = json_parse(line, length, &cause);
    const char *problem = move ? read_move(move, seats, &event) : cause.message;
    cJSON_AddItemToArray(moves, move);
    read = !problem || FAIL(failure, ERROR_BAD_FIELD, "%s:%d: %s", path, number, problem);
  }
  buffer_free(&text);
  if (read)
    return moves;
  cJSON_Delete(moves);
  return NULL;
}

static void apply(Play *play, Event event) {
  Failure refusal;
  if (event.kind == EVENT_INPUT)
    event.value = ++play->inputs;
  if (event.kind == EVENT_HOST_PAUSE || event.kind == EVENT_HOST_RESUME)
    play->paused = event.kind == EVENT_HOST_PAUSE;
  if (round_apply(play->round, &event, &play->journal, &refusal) || event.kind != EVENT_INPUT)
    return;
  play->refused++;
  if (play->playtest->moves)
    printf("%.3f refused: %s\n", seconds_from_ns(event.at_ns), refusal.message);
}

static void move_by_script(Play *play) {
  for (Event event = {0}; play->next_move; play->next_move = play->next_move->next) {
    read_move(play->next_move, play->playtest->seats, &event);
    if (event.at_ns > play->now_ns)
      return;
    apply(play, event);
  }
  if (play->paused)
    apply(play, (Event){EVENT_HOST_RESUME, play->now_ns});
}

static bool one_in(Play *play, uint64_t count) {
  return random_below(&play->random, count) == 0;
}

static void move_at_random(Play *play) {
  if (one_in(play, TICKS_PER_STALL)) {
    play->now_ns += SECOND_NS;
    apply(play, (Event){EVENT_STALL, play->now_ns, .value = SECOND_NS - GAP_CAP_NS});
  }
  if (one_in(play, play->paused ? TICKS_PER_RESUME : TICKS_PER_PAUSE))
    apply(play, (Event){play->paused ? EVENT_HOST_RESUME : EVENT_HOST_PAUSE, play->now_ns});
  for (int seat = 0; seat < play->playtest->seats && !play->paused; seat++) {
    if (!one_in(play, TICKS_PER_INPUT))
      continue;
    cJSON *data =
        monkey_input(&play->random, play->playtest->rules->program.shared, play->seen[seat]);
    apply(play, (Event){EVENT_INPUT, play->now_ns, seat, .data = data});
    cJSON_Delete(data);
  }
}

static void look(Play *play) {
  for (int viewer = SPECTATOR; viewer < play->playtest->seats; viewer++) {
    view_reset(&play->view, NULL);
    round_view(play->round, viewer, &play->view, &play->journal);
    if (viewer == SPECTATOR || round_fault(play->round))
      continue;
    play->json.length = 0;
    view_write_whole(&play->json, NULL, &play->view.nodes);
    cJSON_Delete(play->seen[viewer]);
    play->seen[viewer] = cJSON_ParseWithLength(play->json.bytes, play->json.length);
    if (play->playtest->print_views)
      printf("%.3f seat %d sees %s\n", seconds_from_ns(play->now_ns), viewer + 1,
             buffer_text(&play->json));
  }
}

static void play_round(Play *play) {
  look(play);
  for (int64_t tick = 1; !round_ended(play->round); tick++) {
    play->now_ns += TICK_NS;
    (play->playtest->moves ? move_by_script : move_at_random)(play);
    apply(play, (Event){EVENT_TICK, play->now_ns});
    if (tick % TICKS_PER_VIEW == 0 && !round_ended(play->round) &&
        round_take_changes(play->round) & CHANGED_VIEW)
      look(play);
  }
}

// The result of each seat; then, after a newline, its details and its last view.
static char *describe_end(Round *round, Buffer *out) {
  for (int seat = 0; seat < round_seat_count(round); seat++) {
    SeatResult result = round_result(round, seat);
    buffer_printf(out, "%s%s, score %lld, %.3f s", seat ? "; " : "", outcome_name(result.outcome),
                  (long long)result.score, seconds_from_ns(result.raw_ns));
  }
  View view = {0};
  for (int seat = 0; seat < round_seat_count(round); seat++) {
    view_reset(&view, NULL);
    round_details(round, seat, &view);
    round_view(round, seat, &view, NULL);
    buffer_add_byte(out, '\n');
    view_write_whole(out, NULL, &view.nodes);
  }
  view_free(&view);
  return buffer_text(out);
}

static void print_line(const char *line) {
  puts(line);
}

static bool judge(Play *play, const uint8_t seed[SEED_BYTES], long number, Failure *failure) {
  sandbox_print = NULL;
  Round *again = round_new(play->playtest->rules, seed, play->playtest->seats);
  replay_all(again, play->journal.bytes, play->journal.length);
  Buffer live = {0}, replayed = {0};
  bool agrees = strcmp(describe_end(play->round, &live), describe_end(again, &replayed)) == 0;
  const char *fault = round_fault(play->round);
  if (fault)
    failure_set(failure, ERROR_BAD_CONFIG, "the script failed; --seed %ld --rounds 1 repeats it",
                number);
  else if (!agrees)
    failure_set(failure, ERROR_BAD_CONFIG, "with --seed %ld the replay differs", number);
  else
    printf("seed %ld: %.*s (%lld inputs, %lld refused)\n", number, (int)strcspn(live.bytes, "\n"),
           live.bytes, (long long)play->inputs, (long long)play->refused);
  fflush(stdout);
  if (fault)
    fprintf(stderr, "%s\n", fault);
  else if (!agrees)
    fprintf(stderr, "live: %s\nreplay: %s\n", live.bytes, replayed.bytes);
  buffer_free(&live);
  buffer_free(&replayed);
  bool passed = agrees && !fault;
  round_free(again);
  return passed;
}

bool playtest_run(const Playtest *playtest, long seed_number, Failure *failure) {
  uint8_t seed[SEED_BYTES] = {0};
  Play play = {playtest, .next_move = playtest->moves ? playtest->moves->child : NULL};
  for (int i = 0; i < 4; i++)
    seed[i] = play.random.seed[i] = (uint8_t)(seed_number >> 8 * i);
  play.random.seed[SEED_BYTES - 1] = 1; // the player's chance is not the game's
  sandbox_print = print_line;
  play.round = round_new(playtest->rules, seed, playtest->seats);
  play_round(&play);
  bool passed = judge(&play, seed, seed_number, failure);
  for (int seat = 0; seat < playtest->seats; seat++)
    cJSON_Delete(play.seen[seat]);
  round_free(play.round);
  view_free(&play.view);
  buffer_free(&play.journal);
  buffer_free(&play.json);
  return passed;
}
