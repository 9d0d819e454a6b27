// A player's side of docs/protocol.md.
#include <ctype.h>
#include <curl/curl.h>

#include "base/system_clock.h"
#include "clients/load/player.h"
#include "contest/ticket.h"
#include "proto/memory.h"
#include "proto/messages.h"
#include "text/calendar.h"

static Buffer *send_message(Player *player, const Message *message) {
  Buffer *text = &player->crowd->message;
  text->length = 0;
  message_write(text, message);
  link_send(&player->link, FRAME_TEXT, text->bytes, text->length);
  return text;
}

void player_send_bare(Player *player, MessageType type) {
  send_message(player, &(Message){type});
}

static void connected(Player *player) {
  // A URL's path is the prefix of a daemon behind a proxy, unless it is the endpoint itself.
  const char *prefix = player->link.target->path, *endpoint = strstr(prefix, "/v1/play");
  int length = endpoint ? (int)(endpoint - prefix) : (int)strlen(prefix);
  Buffer path = {0};
  buffer_printf(&path, "%.*s/v1/play", length - (length && prefix[length - 1] == '/'), prefix);
  if (player->stay.node) {
    char *node = curl_easy_escape(NULL, player->stay.node, 0);
    buffer_printf(&path, "?node=%s", node);
    curl_free(node);
  }
  link_upgrade(&player->link, buffer_text(&path));
  buffer_free(&path);
}

static void send_join(Player *player) {
  const Plan *plan = player->crowd->plan;
  bool probe = player->role == ROLE_PROBE;
  char name[64];
  snprintf(name, sizeof name, "%s-%06x-%d-%d", probe ? "probe" : "bot",
           player->crowd->commons->run_id, player->number, player->visits);
  Message join = {MESSAGE_JOIN, .challenge = probe ? plan->probe_challenge : plan->challenge,
                  .name = name, .lobby = probe ? NULL : plan->lobby, .plain = plan->plain};
  Buffer ticket = {0};
  if (plan->ticket_secret && !probe) {
    Ticket claims = {.expires_ms = real_clock.calendar_ms() + DAY_MS};
    memcpy(claims.player, name, sizeof name);
    ticket_sign(&ticket, &claims, join.challenge, plan->ticket_secret);
    join.ticket = buffer_text(&ticket);
    join.name = NULL;
  }
  send_message(player, &join);
  buffer_free(&ticket);
}

static void opened(Player *player) {
  Crowd *crowd = player->crowd;
  if (player->role == ROLE_SPECTATOR) {
    int row = player->number % crowd->plan->watched;
    Id heat = player->number / crowd->plan->watched % 2 ? crowd->commons->watched[row].heat : 0;
    send_message(player, &(Message){MESSAGE_WATCH, .heat = heat,
                                    .session = heat ? 0 : crowd->commons->watched[row].session,
                                    .key = crowd->plan->admin_token});
  } else if (player->stay.token) {
    send_message(player, &(Message){MESSAGE_REJOIN, .token = player->stay.token,
                                    .plain = crowd->plan->plain});
  } else {
    send_join(player);
  }
}

static void send_input(Player *player, const Buffer *data, int64_t due_ns) {
  Stay *stay = &player->stay;
  int64_t predicted_ns = 0;
  if (player->predictor) {
    double lead =
        seconds_from_ns(player->crowd->plan->lead_ns) * stay->pace.rates[CLOCK_SIMULATION];
    predicted_ns = ns_from_seconds(player->mind.seconds[CLOCK_SIMULATION] + lead);
    player->crowd->tally.counts[COUNT_PREDICTED]++;
  }
  const Buffer *text =
      send_message(player, &(Message){MESSAGE_INPUT, .seq = stay->outbox.sent + 1,
                                      .round = stay->round, .predicted_ns = predicted_ns,
                                      .data = {.text = data->bytes, .length = data->length}});
  outbox_add(&stay->outbox, due_ns, text->bytes, text->length);
}

static void resend(void *player, const char *message, size_t length) {
  link_send(&((Player *)player)->link, FRAME_TEXT, message, length);
}

static void log_message(const Player *player, const Message *message) {
  FILE *log = player->crowd->commons->log;
  if (!log)
    return;
  Message shown = *message;
  shown.token = ""; // whoever has it can take the seat
  Buffer line = {0};
  message_write(&line, &shown);
  fprintf(log, "%s\n", buffer_text(&line));
  fflush(log);
  buffer_free(&line);
}

static void choose_bot(Player *player, const char *game) {
  const Plan *plan = player->crowd->plan;
  player->stay.bot = bot_named(player->role == ROLE_PROBE ? "idle" : plan->bot ? plan->bot : game);
  if (!player->stay.bot && plan->rate > 0)
    tally_error(&player->crowd->tally, "no_bot", "no bot knows this game: give --bot FILE.lua");
}

static void catch_up(Player *player, int64_t applied, int64_t now_ns) {
  Outbox *outbox = &player->stay.outbox;
  if (applied < outbox->stored) {
    player->crowd->tally.counts[COUNT_LOST] += outbox->stored - applied;
    tally_error(&player->crowd->tally, "stored_input_lost", "a rejoin went back before `stored`");
  }
  player_count_answers(player, applied, now_ns);
  outbox_each_after(outbox, applied, resend, player);
}

static void on_joined(Player *player, const Message *joined, int64_t now_ns) {
  Stay *stay = &player->stay;
  log_message(player, joined);
  if (!stay->token)
    choose_bot(player, joined->game);
  else if (player->wanted_ns)
    catch_up(player, joined->seq, now_ns);
  if (joined->round != stay->round) {
    stay->pace = (Pace){0};
    mind_forget(&player->mind);
  }
  free(stay->token);
  stay->token = string_copy(joined->token);
  stay->round = joined->round;
  stay->heat = joined->heat;
  stay->shared = joined->heat || joined->seats > 1;
  stay->counting_down = joined->starts_in_ns > 0;
  stay->has_state = stay->restarting = false;
  stay->last_state_ns = 0;
  player->mind.seat = (int)joined->seat;
  if (player->role == ROLE_PLAYER && player->number < player->crowd->plan->watched) {
    player->crowd->commons->watched[player->number].heat = joined->heat;
    player->crowd->commons->watched[player->number].session = joined->session;
  }
  if (stay->counting_down)
    player_admit(player, now_ns);
}

static void on_end(Player *player, const Message *clock, int64_t now_ns) {
  Pace *pace = &player->stay.pace;
  if (pace->deadline_at_ns && clock->deadline_remaining_ns == 0)
    player_time(player, TIMING_DEADLINE, now_ns - pace->deadline_at_ns);
  pace->ended_ns = now_ns;
}

// A clock that was slow to arrive puts the deadline too late, so the earliest estimate stands for
// as long as the pace does.
static void estimate_deadline(Pace *pace, const Pace *before, const Message *clock) {
  double rate = pace->rates[pace->deadline];
  if (rate == 0) {
    pace->deadline_at_ns = 0;
    return;
  }
  int64_t left_ns = ns_from_seconds(seconds_from_ns(clock->deadline_remaining_ns) / rate);
  int64_t at_ns = pace->read_ns + clock->starts_in_ns + left_ns;
  int64_t end_ns = pace->clocks_ns[CLOCK_WALL] + left_ns;
  bool same = before->deadline_at_ns && llabs(end_ns - before->end_wall_ns) < MILLISECOND_NS / 10;
  pace->deadline_at_ns = same ? min_i64(at_ns, before->deadline_at_ns) : at_ns;
  pace->end_wall_ns = end_ns;
}

// A clock that was slow to arrive was read earlier, as the one before it shows. Two machines'
// clocks part by up to a ten-thousandth.
static int64_t instant_of_reading(const Pace *before, const Message *clock, int64_t now_ns) {
  int64_t since_ns = clock->wall_ns - before->clocks_ns[CLOCK_WALL];
  if (!before->read_ns || before->starts_later || clock->ended)
    return now_ns;
  return min_i64(now_ns, before->read_ns + since_ns + since_ns / 10000);
}

static void on_clock(Player *player, const Message *clock, int64_t now_ns) {
  Pace *pace = &player->stay.pace, before = *pace;
  bool ends = clock->ended && !pace->ended;
  if (ends)
    on_end(player, clock, now_ns);
  pace->read_ns = instant_of_reading(&before, clock, now_ns);
  pace->starts_later = clock->starts_in_ns > 0;
  pace->clocks_ns[CLOCK_SIMULATION] = clock->simulation_ns;
  pace->clocks_ns[CLOCK_ACTIVE] = clock->active_ns;
  pace->clocks_ns[CLOCK_WALL] = clock->wall_ns;
  pace->rates[CLOCK_WALL] = !clock->ended;
  pace->rates[CLOCK_ACTIVE] = !clock->ended && !clock->paused;
  pace->rates[CLOCK_SIMULATION] = pace->rates[CLOCK_ACTIVE] * clock->scale;
  pace->deadline = clock_named(clock->deadline) % CLOCK_KIND_COUNT;
  pace->remaining_ns = clock->deadline_remaining_ns;
  pace->dropped_ns = clock->dropped_ns;
  pace->paused = clock->paused;
  pace->ended = clock->ended;
  estimate_deadline(pace, &before, clock);
  if (ends || player->owed_clock)
    player_count_dropped(player);
  player->owed_clock = false;
  if (clock->ended)
    player_admit(player, now_ns);
}

static void count_start(Player *player, int64_t now_ns) {
  Commons *commons = player->crowd->commons;
  Id heat = player->stay.heat;
  uv_mutex_lock(&commons->heats_lock);
  if (commons->heats[heat % HEAT_ROWS].id != heat)
    commons->heats[heat % HEAT_ROWS].first_state_ns = now_ns;
  commons->heats[heat % HEAT_ROWS].id = heat;
  int64_t first_ns = commons->heats[heat % HEAT_ROWS].first_state_ns;
  uv_mutex_unlock(&commons->heats_lock);
  player_time(player, TIMING_START, now_ns - first_ns);
}

static void on_state(Player *player, const Message *state, int64_t now_ns) {
  Stay *stay = &player->stay;
  if (stay->counting_down) {
    stay->counting_down = false;
    stay->pace.read_ns = now_ns;
    if (stay->heat)
      count_start(player, now_ns);
  }
  player_admit(player, now_ns);
  player_count_state(player, now_ns);
  player_count_answers(player, state->seq, now_ns);
  player->crowd->tally.counts[COUNT_MISPREDICTED] += state->missed_by_ns != 0;
  outbox_store(&stay->outbox, state->stored);
  if (stay->bot && stay->bot->reads_view) {
    mind_see(&player->mind, state->view.tree, state->full);
    if (stay->bot->notice)
      stay->bot->notice(&player->mind);
  }
}

static void on_result(Player *player, const Message *result, int64_t now_ns) {
  Tally *tally = &player->crowd->tally;
  Stay *stay = &player->stay;
  log_message(player, result);
  player_admit(player, now_ns);
  if (result->attempt != stay->last_result) {
    tally->counts[COUNT_ROUNDS] += player->role == ROLE_PLAYER;
    tally->counts[COUNT_SCORE] += player->role == ROLE_PLAYER ? result->score : 0;
    if (player->role == ROLE_PLAYER)
      census_add(&tally->outcomes, result->outcome, "", 1);
    if (stay->pace.ended_ns)
      player_time(player, TIMING_RESULT, now_ns - stay->pace.ended_ns);
    if (strcmp(result->outcome, "void") == 0)
      tally_error(tally, "void", result->message ? result->message : "a round was void");
  }
  stay->last_result = result->attempt;
  stay->pace.ended_ns = 0;
  stay->pace.ended = true;
  player->owed_clock = false;
  stay->restarting = !stay->shared && !stay->leaving;
  if (!stay->restarting) {
    player_move_on(player);
  } else if (player->role == ROLE_PROBE) {
    // Probes that share a commit would stay in step, and all sample the same instants.
    player->failures = 0;
    player_retry(player, 0);
  } else {
    player_send_bare(player, MESSAGE_RESTART);
  }
}

static void on_error(Player *player, const Message *error, int64_t now_ns) {
  (void)now_ns;
  Tally *tally = &player->crowd->tally;
  ErrorCode code = ERROR_CODE_COUNT - 1;
  while (code > ERROR_NONE && strcmp(error_name(code), error->code) != 0)
    code--;
  // An input or a pause can cross a pause or the round's end on the wire.
  if ((error->seq && code != ERROR_BAD_INPUT) || code == ERROR_ROUND_OVER) {
    tally->counts[COUNT_REFUSED]++;
    return;
  }
  if (player->stay.restarting &&
      (code == ERROR_NO_ATTEMPTS_LEFT || code == ERROR_RESTART_REFUSED)) {
    player_move_on(player);
    return;
  }
  // A second `moved` to the same node means that the proxy does not route by it.
  if (code == ERROR_MOVED && error->node &&
      (!player->stay.node || strcmp(player->stay.node, error->node) != 0)) {
    free(player->stay.node);
    player->stay.node = string_copy(error->node);
    player_retry(player, 0);
    return;
  }
  if (code == ERROR_BUSY)
    tally->counts[COUNT_BUSY]++;
  else
    tally_error(tally, error->code, error->message);
  if (error->seq || !(player->wanted_ns || player->stay.restarting))
    return;
  if (code == ERROR_BUSY || error->retry_after_ns)
    player_retry(player, error->retry_after_ns);
  else if (player->stay.token)
    player_start_over(player);
  else
    player_give_up(player);
}

static void on_lobby(Player *player, const Message *lobby, int64_t now_ns) {
  (void)lobby;
  player_admit(player, now_ns);
}

static void spectate(Player *player, const Message *message, int64_t now_ns) {
  const Crowd *crowd = player->crowd;
  if (message->type == MESSAGE_WATCHING) {
    player->stay.session = message->session;
    player_admit(player, now_ns);
  } else if (message->type == MESSAGE_ERROR) {
    on_error(player, message, now_ns);
  } else if (message->final ||
             (player->stay.session &&
              player->stay.session !=
                  crowd->commons->watched[player->number % crowd->plan->watched].session)) {
    player_retry(player, SECOND_NS);
  }
}

// Reads the digits that end `*length` bytes, and the key before them.
static bool take_last(const char *bytes, size_t *length, const char *key, int64_t *value) {
  size_t end = *length, key_length = strlen(key);
  while (*length && isdigit((unsigned char)bytes[*length - 1]))
    --*length;
  if (*length == end || *length < key_length)
    return false;
  *value = strtoll(bytes + *length, NULL, 10);
  return memcmp(bytes + (*length -= key_length), key, key_length) == 0;
}

// Building the tree of a view that nobody reads would be a third of the tester's work.
static bool skim_state(Message *state, const char *bytes, size_t length) {
  static const char start[] = "{\"type\":\"state\",";
  *state = (Message){MESSAGE_STATE};
  return length > sizeof start && memcmp(bytes, start, strlen(start)) == 0 &&
         bytes[--length] == '}' && take_last(bytes, &length, ",\"stored\":", &state->stored) &&
         take_last(bytes, &length, ",\"seq\":", &state->seq);
}

static void received(Player *player, const char *bytes, size_t length) {
  static void (*const handlers[MESSAGE_TYPE_COUNT])(Player *, const Message *, int64_t) = {
      [MESSAGE_JOINED] = on_joined, [MESSAGE_STATE] = on_state, [MESSAGE_CLOCK] = on_clock,
      [MESSAGE_RESULT] = on_result, [MESSAGE_ERROR] = on_error, [MESSAGE_LOBBY] = on_lobby};
  int64_t now_ns = monotonic_ns();
  Message message;
  Failure failure;
  bool reads_view = player->stay.bot && player->stay.bot->reads_view;
  if ((reads_view || !skim_state(&message, bytes, length)) &&
      !message_read(&message, FROM_DAEMON, bytes, length, &failure)) {
    tally_error(&player->crowd->tally, "unreadable", failure.message);
    return;
  }
  if (player->role == ROLE_SPECTATOR) {
    player->crowd->tally.counts[COUNT_SPECTATOR_MESSAGES]++;
    spectate(player, &message, now_ns);
  } else if (handlers[message.type]) {
    handlers[message.type](player, &message, now_ns);
  }
  message_free(&message);
}

const Dialect tickd_dialect = {"tickd", connected, NULL, opened, received, send_input};
