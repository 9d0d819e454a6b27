#include "contest/lobby.h"

#include <ctype.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "contest/crowd.h"
#include "contest/launch.h"
#include "proto/memory.h"
#include "store/boards.h"

enum { CODE_LENGTH = 6, NAMES_SHOWN = 16 };
// No vowels, so no words, and nothing that looks like something else.
static const char code_letters[] = "BCDFGHJKMNPQRSTVWXZ23456789";

// How long a started lobby is remembered, to tell latecomers, and an empty one kept.
#define REMEMBERED_NS (600 * SECOND_NS)
#define HOSTED_EMPTY_NS (24 * 3600 * SECOND_NS)
// A phone drops its connection while its owner sends the link from another app.
#define PRIVATE_EMPTY_NS (600 * SECOND_NS)
// News of arrivals goes out no faster than this for each player there.
#define NEWS_PER_PLAYER_NS (2 * MILLISECOND_NS)

typedef enum { LOBBY_MATCHED, LOBBY_PRIVATE, LOBBY_HOSTED } LobbyKind;

typedef struct {
  Hall *hall;
  Id id; // the code's bytes
  char code[CODE_LENGTH + 1];
  char challenge[LIMIT_CHALLENGE_NAME_BYTES + 1];
  LobbyKind kind;
  enum { WAITING, LAUNCHING, STARTED } state;
  Id heat; // 0 for the seats of one session
  size_t capacity, count, started_count;
  Entrant **entrants;
  Crowd crowd;
  Alarm alarm;
  int64_t wait_ns, countdown_ns;
  int64_t launch_ns, news_ns, expires_ns; // instants, or NEVER_NS
} Lobby;

Hall *lobby_hall(const Contest *contest) {
  return contest->halls[0];
}

Applicant applicant_of(const Challenge *challenge, const Message *join) {
  Applicant applicant = {.plain = join->plain};
  snprintf(applicant.challenge, sizeof applicant.challenge, "%s", challenge->name);
  snprintf(applicant.lobby, sizeof applicant.lobby, "%s", join->lobby ? join->lobby : "");
  return applicant;
}

// Codes are typed in any case, with spaces or dashes.
static Id id_of_code(const char *code) {
  Id id = 0;
  int length = 0;
  for (; *code; code++) {
    if (isalnum((unsigned char)*code) && ++length <= CODE_LENGTH)
      id = id << 8 | toupper((unsigned char)*code);
  }
  return length == CODE_LENGTH ? id : -1;
}

// hall->lobby_players has a key for each waiting player, and for each challenge's matching lobby.
static Id key_of(const Hall *hall, const char *challenge, const char *player) {
  char text[sizeof(Applicant)];
  int length = snprintf(text, sizeof text, "%s %s", challenge, player);
  uint64_t hash;
  crypto_shorthash((uint8_t *)&hash, (const uint8_t *)text, (size_t)length,
                   hall->contest->secrets.token_key);
  return (Id)(hash >> 1 | 1);
}

static void stop_matching(Lobby *lobby) {
  Id key = key_of(lobby->hall, lobby->challenge, "");
  if (id_map_get(&lobby->hall->lobby_players, key) == lobby)
    id_map_remove(&lobby->hall->lobby_players, key);
}

static void remove_entrant(Lobby *lobby, size_t index, const Failure *failure) {
  Entrant *entrant = lobby->entrants[index];
  if (failure)
    client_turn_away(lobby->hall, entrant->client, failure);
  id_map_remove(&lobby->hall->lobby_players,
                key_of(lobby->hall, lobby->challenge, entrant->applicant.player.id));
  free(entrant);
  lobby->count--;
  memmove(&lobby->entrants[index], &lobby->entrants[index + 1],
          (lobby->count - index) * sizeof(Entrant *));
}

static void empty(Lobby *lobby, const Failure *failure) {
  while (lobby->count > 0)
    remove_entrant(lobby, lobby->count - 1, failure);
  crowd_free(&lobby->crowd);
  crowd_init(&lobby->crowd, lobby->hall);
  stop_matching(lobby);
}

static void lobby_free(Lobby *lobby, const Failure *failure) {
  empty(lobby, failure);
  id_map_remove(&lobby->hall->lobbies, lobby->id);
  alarm_clear(&lobby->alarm);
  free(lobby->entrants);
  free(lobby);
}

static bool has_enough_players(const Lobby *lobby) {
  return lobby->count >= (lobby->heat ? 1 : 2);
}

static const Buffer *encode(const Lobby *lobby) {
  Hall *hall = lobby->hall;
  hall->patch.length = 0;
  json_open_array(&hall->patch, NULL);
  for (size_t i = 0; i < lobby->count && i < NAMES_SHOWN; i++) {
    const Applicant *applicant = &lobby->entrants[i]->applicant;
    json_text(&hall->patch, NULL, applicant->name_hidden ? HIDDEN_NAME : applicant->player.name);
  }
  json_close_array(&hall->patch);
  bool timed = lobby->launch_ns != NEVER_NS && has_enough_players(lobby);
  int64_t launch_in_ns = max_i64(lobby->launch_ns - hall->now_ns, 0);
  return hall_encode(hall,
                     &(Message){.type = MESSAGE_LOBBY,
                                .lobby = lobby->code,
                                .challenge = lobby->challenge,
                                .players = (int64_t)lobby->count,
                                .capacity = (int64_t)lobby->capacity,
                                .names = {.text = hall->patch.bytes, hall->patch.length},
                                .heat = lobby->heat,
                                .starts_in_ns = timed ? launch_in_ns + lobby->countdown_ns : 0});
}

static void schedule(Lobby *lobby) {
  int64_t at_ns = lobby->expires_ns;
  if (lobby->state == WAITING && lobby->count > 0)
    at_ns = min_i64(lobby->news_ns, has_enough_players(lobby) ? lobby->launch_ns : NEVER_NS);
  alarm_set(&lobby->hall->alarms, &lobby->alarm, at_ns, false);
}

static void note_change(Lobby *lobby) {
  int64_t now_ns = lobby->hall->now_ns;
  lobby->news_ns = min_i64(lobby->news_ns, now_ns + (int64_t)lobby->count * NEWS_PER_PLAYER_NS);
  lobby->expires_ns = now_ns + (lobby->kind == LOBBY_HOSTED ? HOSTED_EMPTY_NS : PRIVATE_EMPTY_NS);
  if (lobby->count == 0 && lobby->kind == LOBBY_MATCHED)
    lobby->expires_ns = now_ns;
  schedule(lobby);
}

static void remove_client(Lobby *lobby, const Client *client, const Failure *failure) {
  for (size_t i = 0; i < lobby->count; i++) {
    if (lobby->entrants[i]->client == client) {
      Client *leaving = lobby->entrants[i]->client;
      remove_entrant(lobby, i, failure);
      crowd_remove(&lobby->crowd, leaving);
      note_change(lobby);
      return;
    }
  }
}

static void on_launched(void *context, const Failure *failure, const Client *culprit) {
  Lobby *lobby = context;
  if (lobby->hall->stopped || (failure && !culprit)) {
    lobby_free(lobby, failure);
  } else if (failure) {
    lobby->state = WAITING;
    lobby->launch_ns = NEVER_NS;
    remove_client(lobby, culprit, failure);
    note_change(lobby);
    Id key = key_of(lobby->hall, lobby->challenge, "");
    if (lobby->kind == LOBBY_MATCHED && id_map_get(&lobby->hall->lobby_players, key))
      lobby_free(lobby, &(Failure){ERROR_BUSY, 0.1, "A player could not start. Join again."});
    else if (lobby->kind == LOBBY_MATCHED)
      id_map_put(&lobby->hall->lobby_players, key, lobby);
  } else {
    lobby->started_count = lobby->count;
    empty(lobby, NULL);
    lobby->state = STARTED;
    lobby->expires_ns = lobby->hall->now_ns + REMEMBERED_NS;
    schedule(lobby);
  }
}

static void start(Lobby *lobby) {
  Hall *hall = lobby->hall;
  Config *config = contest_config(hall->contest);
  const Challenge *challenge = config_find(config, lobby->challenge);
  Failure failure = {ERROR_UNKNOWN_CHALLENGE, .message = "This challenge has been changed."};
  bool fits =
      challenge && (lobby->heat ? challenge->heat > 0 : challenge->players >= (int)lobby->count);
  lobby->state = LAUNCHING;
  alarm_clear(&lobby->alarm);
  stop_matching(lobby);
  if (!fits || !launch(hall, challenge, lobby->heat, lobby->entrants, lobby->count,
                       lobby->countdown_ns, on_launched, lobby, &failure))
    lobby_free(lobby, &failure);
  config_release(config);
}

static void ring(Alarm *alarm) {
  Lobby *lobby = CONTAINER_OF(alarm, Lobby, alarm);
  int64_t now_ns = lobby->hall->now_ns;
  if (lobby->state == LAUNCHING)
    return;
  if (lobby->count == 0) {
    lobby_free(lobby, NULL);
  } else if (now_ns >= lobby->launch_ns && has_enough_players(lobby)) {
    start(lobby);
  } else {
    crowd_broadcast(&lobby->crowd, DELIVER_NEWS, encode(lobby));
    lobby->news_ns = now_ns + HEARTBEAT_NS;
    schedule(lobby);
  }
}

static int64_t launch_instant_ns(const Hall *hall, const Challenge *challenge) {
  int64_t ahead_ms = challenge->starts_ms - hall->contest->clock->calendar_ms();
  if (challenge->starts_ms && ahead_ms > 0)
    return hall->now_ns + ns_from_seconds((double)ahead_ms / 1000) - challenge->countdown_ns;
  return NEVER_NS;
}

static Lobby *lobby_new(Hall *hall, const Challenge *challenge, LobbyKind kind) {
  Lobby *lobby = memory_zeroed(sizeof *lobby);
  *lobby = (Lobby){.hall = hall,
                   .kind = kind,
                   .heat = challenge->heat ? hall_new_id(hall) : 0,
                   .capacity = (size_t)(challenge->heat ? challenge->heat : challenge->players),
                   .alarm = {.ring = ring},
                   .countdown_ns = challenge->countdown_ns,
                   .launch_ns = launch_instant_ns(hall, challenge),
                   // Seats are waited for until they are filled.
                   .wait_ns = challenge->heat && kind != LOBBY_HOSTED ? challenge->lobby_wait_ns
                                                                      : NEVER_NS,
                   .news_ns = NEVER_NS};
  if (lobby->launch_ns != NEVER_NS)
    lobby->wait_ns = NEVER_NS;
  snprintf(lobby->challenge, sizeof lobby->challenge, "%s", challenge->name);
  do {
    for (int i = 0; i < CODE_LENGTH; i++)
      lobby->code[i] = code_letters[randombytes_uniform(sizeof code_letters - 1)];
    lobby->id = id_of_code(lobby->code);
  } while (id_map_get(&hall->lobbies, lobby->id));
  id_map_put(&hall->lobbies, lobby->id, lobby);
  if (kind == LOBBY_MATCHED)
    id_map_put(&hall->lobby_players, key_of(hall, lobby->challenge, ""), lobby);
  crowd_init(&lobby->crowd, hall);
  note_change(lobby);
  return lobby;
}

static void on_left(Hall *hall, const Errand *errand) {
  Lobby *lobby = id_map_get(&hall->lobbies, errand->target);
  if (lobby)
    remove_client(lobby, errand->client, NULL);
}

static void on_caught_up(Hall *hall, const Errand *errand) {
  Lobby *lobby = id_map_get(&hall->lobbies, errand->target);
  if (lobby && lobby->state == WAITING)
    deliver(hall, errand->client, DELIVER_NEWS, encode(lobby));
}

static const Role waiting_role = {on_left, on_caught_up};

static Lobby *find_by_code(Hall *hall, const Applicant *applicant, Failure *failure) {
  Lobby *lobby = id_map_get(&hall->lobbies, id_of_code(applicant->lobby));
  if (!lobby || strcmp(lobby->challenge, applicant->challenge) != 0)
    failure_set(failure, ERROR_UNKNOWN_LOBBY, "This challenge has no lobby with that code.");
  else if (lobby->count + lobby->started_count == lobby->capacity)
    failure_set(failure, ERROR_LOBBY_FULL, "That lobby is full.");
  else if (lobby->state != WAITING)
    failure_set(failure, ERROR_LOBBY_STARTED, "That lobby has started without you.");
  else
    return lobby;
  return NULL;
}

static Lobby *choose(Hall *hall, const Applicant *applicant, Failure *failure) {
  bool private = strcmp(applicant->lobby, "new") == 0;
  if (applicant->lobby[0] && !private)
    return find_by_code(hall, applicant, failure);
  Lobby *lobby =
      private ? NULL : id_map_get(&hall->lobby_players, key_of(hall, applicant->challenge, ""));
  if (lobby)
    return lobby;
  Config *config = contest_config(hall->contest);
  const Challenge *challenge = config_find(config, applicant->challenge);
  if (!challenge)
    failure_set(failure, ERROR_UNKNOWN_CHALLENGE, "This challenge has been removed.");
  else if (private && hall->lobbies.count >= (size_t)config->server.max_sessions)
    *failure = (Failure){ERROR_BUSY, 5, "There are too many lobbies. Try again in a moment."};
  else
    lobby = lobby_new(hall, challenge, private ? LOBBY_PRIVATE : LOBBY_MATCHED);
  config_release(config);
  return lobby;
}

static void on_enter(Hall *hall, const Errand *errand) {
  const Applicant *applicant = errand->bytes;
  Id key = key_of(hall, applicant->challenge, applicant->player.id);
  Failure failure = {ERROR_ALREADY_SEATED,
                     .message = "You are waiting for this challenge already."};
  Lobby *lobby = id_map_get(&hall->lobby_players, key) ? NULL : choose(hall, applicant, &failure);
  if (!lobby) {
    client_turn_away(hall, errand->client, &failure);
    return;
  }
  // The crowd holds the entrant's reference to the client.
  lobby->entrants = memory_resize(lobby->entrants, (lobby->count + 1) * sizeof(Entrant *));
  lobby->entrants[lobby->count++] =
      memory_copy(&(Entrant){errand->client, *applicant}, sizeof(Entrant));
  crowd_add(&lobby->crowd, errand->client);
  id_map_put(&hall->lobby_players, key, lobby);
  // A private lobby's wait begins when the first friend has come.
  if (lobby->count == (lobby->kind == LOBBY_PRIVATE ? 2 : 1) && lobby->wait_ns < NEVER_NS)
    lobby->launch_ns = hall->now_ns + lobby->wait_ns;
  client_place(hall, errand->client, &waiting_role, lobby->id, 0);
  deliver(hall, errand->client, DELIVER_NEWS, encode(lobby));
  if (lobby->count == lobby->capacity)
    start(lobby);
  else
    note_change(lobby);
}

void lobby_enter(Hall *from, Client *client, const Applicant *applicant) {
  errand_send(from, lobby_hall(from->contest),
              &(Errand){on_enter, client, .bytes = applicant, .length = sizeof *applicant});
}

typedef struct {
  const Control *control;
  Buffer *items;
  size_t matched;
} Survey;

static void obey(void *value, void *context) {
  Lobby *lobby = value;
  Survey *survey = context;
  const Control *control = survey->control;
  if (lobby->state != WAITING || (control->lobby && id_of_code(control->lobby) != lobby->id) ||
      (control->challenge && strcmp(control->challenge, lobby->challenge) != 0) ||
      (control->kind == CONTROL_START_LOBBY && !has_enough_players(lobby)))
    return;
  if (!control->limit || survey->matched < control->limit) {
    const Buffer *text = encode(lobby);
    json_raw(survey->items, NULL, text->bytes, text->length);
  }
  survey->matched++;
  if (control->kind == CONTROL_START_LOBBY)
    start(lobby);
}

static void hide_name(void *value, void *context) {
  Lobby *lobby = value;
  const Control *control = ((Survey *)context)->control;
  for (size_t i = 0; i < lobby->count; i++) {
    if (strcmp(lobby->entrants[i]->applicant.player.id, control->player) == 0) {
      lobby->entrants[i]->applicant.name_hidden = control->value != 0;
      note_change(lobby);
    }
  }
}

size_t lobbies_obey(Hall *hall, const Control *control, Buffer *items) {
  Survey survey = {control, items};
  if (control->kind != CONTROL_OPEN_LOBBY) {
    id_map_each(&hall->lobbies, control->kind == CONTROL_HIDE_NAME ? hide_name : obey, &survey);
    return survey.matched;
  }
  Config *config = contest_config(hall->contest);
  const Challenge *challenge = control->challenge ? config_find(config, control->challenge) : NULL;
  if (challenge && challenge_has_lobbies(challenge))
    obey(lobby_new(hall, challenge, LOBBY_HOSTED), &survey);
  config_release(config);
  return survey.matched;
}

static void stop(void *value, void *context) {
  (void)context;
  if (((Lobby *)value)->state != LAUNCHING)
    lobby_free(value, NULL);
}

void lobbies_stop(Hall *hall) {
  id_map_each(&hall->lobbies, stop, NULL);
}
