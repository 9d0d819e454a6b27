#include "games/quiz/quiz.h"

#include <math.h>
#include <stdlib.h>

#include "games/quiz/answer_key.h"
#include "games/quiz/deal.h"

enum { SAMPLE, SHUFFLE, SHUFFLE_CHOICES, QUESTION_SECONDS, POINTS, SPEED_BONUS };
static const GameSetting settings[] = {
    [SAMPLE] = {"sample", SETTING_WHOLE, 0, 0, 1e6},
    [SHUFFLE] = {"shuffle", SETTING_FLAG, 1, 0, 1},
    [SHUFFLE_CHOICES] = {"shuffle_choices", SETTING_FLAG, 1, 0, 1},
    [QUESTION_SECONDS] = {"question_seconds", SETTING_SECONDS, 0, 0, 86400},
    [POINTS] = {"points", SETTING_WHOLE, 1, 0, LIMIT_QUESTION_POINTS},
    [SPEED_BONUS] = {"speed_bonus", SETTING_WHOLE, 0, 0, LIMIT_QUESTION_POINTS},
};

// Figures are a view, and must fit in one.
enum { DETAIL_TEXT_BYTES = 200, DETAIL_OVERHEAD_BYTES = 96 };

// What became of one question.
typedef struct {
  const Question *question;
  char *typed;
  double seconds;
  int points;
  unsigned chosen; // a bit for each choice, in the file's order
  bool answered, right;
} Reply;

typedef struct {
  const Question *question; // NULL once the seat is done
  uint32_t position;        // how many are behind it
  double asked_at;          // on the active clock
  double limit_seconds;     // 0 for none
  TimerId timer;
  uint8_t order[LIMIT_CHOICES]; // the choice that is shown at each place
  Buffer replies;
} Player;

typedef struct {
  Deal deal;
  double duration_seconds;
  Player *players;
} Quiz;

static Player *player_at(Game *game, int seat) {
  return &((Quiz *)game_state(game))->players[seat];
}

static Reply *replies_of(const Player *player, size_t *count) {
  *count = player->replies.length / sizeof(Reply);
  return (Reply *)(void *)player->replies.bytes;
}

static int points_of(const Game *game, const Question *question) {
  return (int)(question->points < 0 ? game_setting(game, POINTS) : question->points);
}

static void ask(Game *game, int seat) {
  const Quiz *quiz = game_state(game);
  const Bank *bank = game_shared(game);
  Player *player = player_at(game, seat);
  uint32_t from = player->question ? (uint32_t)(player->question - bank->questions) + 1 : 0;
  const Question *question = &bank->questions[deal_question(&quiz->deal, player->position, from)];
  player->question = question;
  for (int i = 0; i < question->choice_count; i++)
    player->order[i] = (uint8_t)i;
  if (question->right_is_first || (game_setting(game, SHUFFLE_CHOICES) && !question->keeps_order))
    deal_choices(&quiz->deal, player->position, player->order, question->choice_count);
  player->asked_at = game_clock(game, CLOCK_ACTIVE);
  player->limit_seconds =
      question->seconds < 0 ? game_setting(game, QUESTION_SECONDS) : question->seconds;
  if (player->limit_seconds)
    player->timer = game_after(game, CLOCK_ACTIVE, player->limit_seconds, seat);
}

static void start(Game *game) {
  Quiz *quiz = game_state(game);
  uint32_t size = ((const Bank *)game_shared(game))->count;
  uint32_t sample = (uint32_t)game_setting(game, SAMPLE);
  quiz->deal =
      deal_new(game, size, sample && sample < size ? sample : size, game_setting(game, SHUFFLE));
  quiz->duration_seconds = game_deadline_remaining(game);
  quiz->players = memory_zeroed((size_t)game_seat_count(game) * sizeof(Player));
  for (int seat = 0; seat < game_seat_count(game); seat++)
    ask(game, seat);
}

static void record(Game *game, int seat, Reply reply) {
  const Quiz *quiz = game_state(game);
  Player *player = player_at(game, seat);
  reply.question = player->question;
  reply.seconds = game_clock(game, CLOCK_ACTIVE) - player->asked_at;
  if (reply.right) {
    double allowed = player->limit_seconds ? player->limit_seconds : quiz->duration_seconds;
    double bonus = game_setting(game, SPEED_BONUS) * fmax(0, 1 - reply.seconds / allowed);
    reply.points = points_of(game, reply.question) + (int)lround(bonus);
    game_set_score(game, seat, game_score(game, seat) + reply.points);
  }
  buffer_add(&player->replies, &reply, sizeof reply);
  game_cancel(game, player->timer);
}

static void move_on(Game *game, int seat, Reply reply) {
  Player *player = player_at(game, seat);
  record(game, seat, reply);
  if (++player->position < ((Quiz *)game_state(game))->deal.count) {
    ask(game, seat);
  } else {
    player->question = NULL;
    game_end_seat(game, seat, OUTCOME_WON);
  }
}

static void time_out_question(Game *game, int seat, bool last) {
  (void)last;
  if (game_outcome(game, seat) == OUTCOME_NONE)
    move_on(game, seat, (Reply){0});
}

// Cuts between characters. The caller frees it.
static char *shortened(const char *text) {
  size_t length = strnlen(text, DETAIL_TEXT_BYTES);
  while (length && ((uint8_t)text[length] & 0xc0) == 0x80)
    length--;
  return memory_copy(text, length);
}

static bool choose(const Player *player, const cJSON *place, Reply *reply) {
  double index = cJSON_GetNumberValue(place);
  if (!(index >= 0 && index < player->question->choice_count) || index != floor(index))
    return false;
  reply->chosen |= 1U << player->order[(int)index];
  return true;
}

// Returns what the input lacks, or NULL.
static const char *read_reply(const Player *player, const cJSON *data, Reply *reply) {
  const Question *question = player->question;
  if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(data, "skip")))
    return NULL;
  reply->answered = true;
  if (question->kind == QUESTION_TEXT) {
    const char *typed = json_get_text(data, "text");
    if (!typed)
      return "This question takes a \"text\".";
    reply->right = answer_key_accepts(question->spellings, typed);
    reply->typed = shortened(typed);
    return NULL;
  }
  const cJSON *places = cJSON_GetObjectItemCaseSensitive(data, "choices");
  if (question->kind == QUESTION_SINGLE) {
    if (!choose(player, cJSON_GetObjectItemCaseSensitive(data, "choice"), reply))
      return "\"choice\" must be the index of a choice, from 0.";
  } else {
    const cJSON *place = cJSON_IsArray(places) ? places->child : NULL;
    while (place && choose(player, place, reply))
      place = place->next;
    if (place || !cJSON_IsArray(places))
      return "\"choices\" must be an array of indexes of choices, from 0.";
  }
  reply->right = reply->chosen == question->right_choices;
  return NULL;
}

static void input(Game *game, int seat, const cJSON *data) {
  const Player *player = player_at(game, seat);
  double number = json_get_number(data, "question");
  Reply reply = {0};
  const char *lack = NULL;
  if (!(number >= 1 && number <= player->position + 1))
    game_refuse(game, ERROR_BAD_INPUT, "\"question\" must be the number of the present question.");
  else if (number != player->position + 1)
    game_refuse(game, ERROR_INPUT_REFUSED, "That question is over.");
  else if ((lack = read_reply(player, data, &reply)))
    game_refuse(game, ERROR_BAD_INPUT, lack);
  else
    move_on(game, seat, reply);
}

static void finish(Game *game) {
  for (int seat = 0; seat < game_seat_count(game); seat++) {
    if (player_at(game, seat)->question)
      record(game, seat, (Reply){0});
    player_at(game, seat)->question = NULL;
  }
}

static void view_question(Game *game, const Player *player, View *view) {
  static const char *const kinds[] = {"single", "multiple", "text"};
  const Question *question = player->question;
  view_open_object(view, "question");
  view_text(view, "text", question->text);
  view_text(view, "kind", kinds[question->kind]);
  view_number(view, "points", points_of(game, question));
  if (question->choice_count) {
    view_open_array(view, "choices");
    for (int i = 0; i < question->choice_count; i++)
      view_text(view, NULL, question->choices[player->order[i]]);
    view_close(view);
  }
  if (player->limit_seconds) {
    Track remaining = track_motion(CLOCK_ACTIVE, player->asked_at, player->limit_seconds, -1);
    remaining.motion.min = 0;
    view_number(view, "seconds", player->limit_seconds);
    view_track(view, "remaining", &remaining);
  }
  view_close(view);
}

static void view_last_reply(const Player *player, View *view) {
  size_t count;
  const Reply *replies = replies_of(player, &count);
  if (!count)
    return;
  Reply last = replies[count - 1];
  view_open_object(view, "last");
  view_number(view, "number", (double)count);
  view_text(view, "result", last.right ? "right" : last.answered ? "wrong" : "unanswered");
  view_number(view, "points", last.points);
  view_close(view);
}

static void view_players(Game *game, View *view) {
  view_open_array(view, "players");
  for (int seat = 0; seat < game_seat_count(game); seat++) {
    view_open_object(view, NULL);
    view_number(view, "answered", player_at(game, seat)->position);
    view_number(view, "score", (double)game_score(game, seat));
    view_close(view);
  }
  view_close(view);
}

// Spectators follow whoever is last, so they see no question that a player has yet to reach.
static int last_seat(Game *game) {
  int last = 0;
  for (int seat = 1; seat < game_seat_count(game); seat++) {
    if (player_at(game, seat)->position < player_at(game, last)->position)
      last = seat;
  }
  return last;
}

static void write_view(Game *game, int viewer, View *view) {
  uint32_t count = ((Quiz *)game_state(game))->deal.count;
  int seat = viewer == SPECTATOR ? last_seat(game) : viewer;
  const Player *player = player_at(game, seat);
  view_number(view, "number", player->position < count ? player->position + 1 : count);
  view_number(view, "count", count);
  view_number(view, "score", (double)game_score(game, seat));
  if (!player->question || game_outcome(game, seat) != OUTCOME_NONE)
    view_bool(view, "done", true);
  else if (game_time(game).paused)
    view_bool(view, "hidden", true);
  else
    view_question(game, player, view);
  if (viewer != SPECTATOR)
    view_last_reply(player, view);
  if (game_seat_count(game) > 1)
    view_players(game, view);
}

// Returns the bytes that it wrote.
static size_t view_shortened(View *view, const char *key, const char *text) {
  char *cut = shortened(text);
  size_t length = strlen(cut);
  view_text(view, key, cut);
  free(cut);
  return length;
}

static size_t view_reply(const Reply *reply, View *view) {
  Buffer chosen = {0};
  for (int i = 0; i < reply->question->choice_count; i++) {
    if (reply->chosen >> i & 1)
      buffer_printf(&chosen, "%s%s", chosen.length ? " | " : "", reply->question->choices[i]);
  }
  view_open_object(view, NULL);
  view_number(view, "id", reply->question->row);
  size_t size = DETAIL_OVERHEAD_BYTES + view_shortened(view, "text", reply->question->text);
  view_bool(view, "answered", reply->answered);
  view_bool(view, "correct", reply->right);
  view_number(view, "seconds", round(reply->seconds * 1000) / 1000);
  if (reply->answered)
    size += view_shortened(view, "answer", reply->typed ? reply->typed : buffer_text(&chosen));
  view_close(view);
  buffer_free(&chosen);
  return size;
}

static void details(Game *game, int seat, View *view) {
  size_t count, written = 0, size = 0;
  const Reply *replies = replies_of(player_at(game, seat), &count);
  view_open_array(view, "questions");
  while (written < count && size < LIMIT_VIEW_BYTES - 1024)
    size += view_reply(&replies[written++], view);
  view_close(view);
  if (written < count)
    view_number(view, "omitted", (double)(count - written));
}

static void destroy(Game *game) {
  for (int seat = 0; seat < game_seat_count(game); seat++) {
    size_t count;
    Reply *replies = replies_of(player_at(game, seat), &count);
    while (count > 0)
      free(replies[--count].typed);
    buffer_free(&player_at(game, seat)->replies);
  }
  free(((Quiz *)game_state(game))->players);
}

int64_t quiz_ample_duration_ns(const Rules *rules) {
  const Bank *bank = rules->program.shared;
  double usual = rules->settings[QUESTION_SECONDS].number, sample = rules->settings[SAMPLE].number;
  double total = 0, longest = 0;
  for (uint32_t i = 0; i < bank->count; i++) {
    double limit = bank->questions[i].seconds < 0 ? usual : bank->questions[i].seconds;
    total += limit ? limit : 60;
    longest = fmax(longest, limit ? limit : 60);
  }
  if (sample)
    total = fmin(total, sample * longest);
  return ns_from_seconds(fmin(total, LIMIT_ROUND_HOURS * 3600));
}

static bool load(GameProgram *program, const GameSource *source, Failure *failure) {
  *program = (GameProgram){
      .hooks = {.start = start,
                .input = input,
                .view = write_view,
                .finish = finish,
                .timer = time_out_question,
                .details = details,
                .destroy = destroy},
      .state_size = sizeof(Quiz),
      .settings = settings,
      .setting_count = COUNT_OF(settings),
      .max_seats = LIMIT_SEATS,
      .secret_source = true,
      .shared = bank_read(source, failure),
      .free_shared = bank_free,
  };
  return program->shared != NULL;
}

const GameType quiz_game = {
    .name = "quiz", .version = 1, .source_setting = "questions", .load = load};
