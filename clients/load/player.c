#include "clients/load/player.h"

#include <math.h>

#include "proto/memory.h"
#include "proto/messages.h"

#define SETTLE_SPREAD_NS (250 * MILLISECOND_NS)
#define FIRST_RETRY_NS (100 * MILLISECOND_NS)
#define SHORT_WAIT_NS (5 * SECOND_NS)
#define BETWEEN_HABITS_NS (2 * SECOND_NS)
#define DEAF_NS (5 * SECOND_NS)
enum { SLOW_READER_BUFFER_BYTES = 2048, TRIES_A_CONNECTION = 4 };

// Alarms ring on whole milliseconds. Each keeps the one at which it was due, so that a delay of the
// tester's own is measured and never hidden.
static void set(Player *player, Alarm *alarm, int64_t due_ns) {
  int64_t due_ms = (due_ns + MILLISECOND_NS - 1) / MILLISECOND_NS;
  alarm_set(&player->crowd->alarms, alarm, due_ms * MILLISECOND_NS, false);
}

// From 0 to 1, and evenly spread over any run of numbers.
static double spread_of(const Player *player) {
  return fmod(player->number * 0.6180339887498949, 1);
}

static void set_seated(Player *player, bool seated) {
  if (player->role == ROLE_PLAYER)
    player->crowd->roll.seated += seated - player->seated;
  player->seated = seated;
}

static void hang_up(Player *player, bool politely) {
  link_close(&player->link, politely);
  set_seated(player, false);
  player->stay.has_state = player->stay.restarting = player->asking_again = false;
  player->stay.pace.deadline_at_ns = player->stay.last_state_ns = 0;
}

static void call_at(Player *player, int64_t due_ns) {
  set(player, &player->call, due_ns);
  if (!player->wanted_ns) {
    player->wanted_ns = player->call.at_ns;
    player->rejoining = player->stay.token != NULL;
  }
}

void player_retry(Player *player, int64_t delay_ns) {
  int64_t back_off_ns = FIRST_RETRY_NS << min_i64(player->failures++, 3);
  int64_t due_ns = monotonic_ns() + delay_ns + mind_random(&player->mind, back_off_ns);
  // The daemon closes a connection that takes too long to join, so it serves for a few tries only.
  player->asking_again = delay_ns && delay_ns <= SHORT_WAIT_NS && player->wanted_ns &&
                         player->failures % TRIES_A_CONNECTION;
  if (player->stay.restarting || player->asking_again) {
    set(player, &player->call, due_ns);
    return;
  }
  hang_up(player, true);
  call_at(player, due_ns);
}

static void write_off(Player *player) {
  Outbox *outbox = &player->stay.outbox;
  player->crowd->tally.counts[COUNT_LOST] += outbox->sent - outbox->answered;
  player_count_answers(player, outbox->sent, monotonic_ns());
}

static void end_stay(Player *player) {
  hang_up(player, true);
  free(player->stay.token);
  free(player->stay.node);
  outbox_clear(&player->stay.outbox);
  mind_forget(&player->mind);
  player->stay = (Stay){0};
  player->wanted_ns = 0;
  player->owed_clock = player->indulging = false;
  alarm_clear(&player->leave);
  alarm_clear(&player->habit);
  alarm_clear(&player->call);
}

void player_start_over(Player *player) {
  write_off(player);
  player_count_dropped(player);
  end_stay(player);
  player->visits++;
  call_at(player, monotonic_ns());
}

void player_move_on(Player *player) {
  player->stay.leaving = true;
  link_set_deaf(&player->link, false);
  set(player, &player->leave, monotonic_ns() + 20 * MILLISECOND_NS);
}

void player_give_up(Player *player) {
  write_off(player);
  end_stay(player);
  player->crowd->roll.given_up += !player->admitted;
  player->given_up = true;
}

void player_admit(Player *player, int64_t now_ns) {
  if (!player->wanted_ns)
    return;
  Crowd *crowd = player->crowd;
  spread_add(&crowd->tally.timings[player->rejoining ? TIMING_REJOIN : TIMING_JOIN],
             now_ns - player->wanted_ns);
  crowd->tally.counts[player->rejoining ? COUNT_REJOINS : COUNT_JOINS]++;
  if (!player->admitted) {
    crowd->roll.admitted++;
    crowd->roll.latest_admission_ns = now_ns;
  }
  // First stays are cut short at random, so that leavers come at a steady rate from the start.
  int64_t stay_ns = crowd->plan->churn_ns;
  if (stay_ns && player->role == ROLE_PLAYER && !player->rejoining)
    set(player, &player->leave,
        now_ns + (player->admitted ? stay_ns : mind_random(&player->mind, stay_ns)));
  if ((player->pauser || player->slow_reader) && !player->rejoining)
    set(player, &player->habit, now_ns + mind_random(&player->mind, BETWEEN_HABITS_NS));
  player->admitted = true;
  player->wanted_ns = player->failures = 0;
  set_seated(player, true);
  alarm_clear(&player->call);
}

// Whoever stops reading on purpose says nothing about the server's speed.
void player_time(Player *player, Timing timing, int64_t duration_ns) {
  if (!player->slow_reader)
    spread_add(&player->crowd->tally.timings[timing], duration_ns);
}

void player_count_state(Player *player, int64_t now_ns) {
  if (player->stay.last_state_ns)
    player_time(player, TIMING_GAP, now_ns - player->stay.last_state_ns);
  player->stay.last_state_ns = now_ns;
  player->stay.has_state = true;
  player->crowd->tally.counts[COUNT_STATES]++;
}

void player_count_answers(Player *player, int64_t seq, int64_t now_ns) {
  Timing timing = player->predictor ? TIMING_CONFIRM : TIMING_INPUT;
  outbox_answer(&player->stay.outbox, seq, now_ns,
                player->slow_reader ? NULL : &player->crowd->tally.timings[timing]);
}

void player_count_dropped(Player *player) {
  Pace *pace = &player->stay.pace;
  if (pace->read_ns)
    spread_add(&player->crowd->tally.timings[TIMING_DROPPED],
               pace->dropped_ns - pace->dropped_counted_ns);
  pace->dropped_counted_ns = pace->dropped_ns;
}

static void on_call(Alarm *alarm) {
  Player *player = CONTAINER_OF(alarm, Player, call);
  Crowd *crowd = player->crowd;
  int64_t now_ns = monotonic_ns();
  if (player->stay.restarting) {
    player_send_bare(player, MESSAGE_RESTART);
  } else if (player->asking_again) {
    player->asking_again = false;
    set(player, alarm, now_ns + crowd->plan->timeout_ns);
    crowd->commons->dialect->opened(player);
  } else if (player->link.poll) {
    tally_error(&crowd->tally, "join_timeout", "a join had no answer within --timeout");
    player_retry(player, 0);
  } else if (player->role == ROLE_SPECTATOR &&
             !crowd->commons->watched[player->number % crowd->plan->watched].session) {
    player->wanted_ns = 0;
    call_at(player, now_ns + FIRST_RETRY_NS);
  } else {
    spread_add(&crowd->tally.timings[TIMING_CONNECT_LAG], now_ns - alarm->at_ns);
    set(player, alarm, now_ns + crowd->plan->timeout_ns);
    if (link_connect(&player->link, &crowd->loop, player->slow_reader * SLOW_READER_BUFFER_BYTES))
      crowd->commons->dialect->connected(player);
  }
}

static void read_clocks(Player *player, int64_t now_ns) {
  const Pace *pace = &player->stay.pace;
  double elapsed = seconds_from_ns(now_ns - pace->read_ns);
  for (int i = 0; i < CLOCK_KIND_COUNT; i++)
    player->mind.seconds[i] = seconds_from_ns(pace->clocks_ns[i]) + elapsed * pace->rates[i];
  player->mind.deadline_remaining_seconds =
      fmax(0, seconds_from_ns(pace->remaining_ns) - elapsed * pace->rates[pace->deadline]);
}

static void make_move(Player *player, int64_t due_ns) {
  Crowd *crowd = player->crowd;
  Stay *stay = &player->stay;
  if (!stay->has_state || !stay->bot || !stay->bot->move || stay->pace.paused || stay->pace.ended ||
      stay->leaving || (player->pauser && player->indulging))
    return;
  int64_t now_ns = monotonic_ns();
  read_clocks(player, now_ns);
  player->mind.waiting = stay->outbox.answered < stay->outbox.sent;
  crowd->data.length = 0;
  Failure failure;
  if (!stay->bot->move(&player->mind, &crowd->data, &failure)) {
    tally_error(&crowd->tally, "bot_failed", failure.message);
  } else if (crowd->data.length) {
    spread_add(&crowd->tally.timings[TIMING_SEND_LAG], now_ns - due_ns);
    crowd->tally.counts[COUNT_INPUTS]++;
    crowd->commons->dialect->send_input(player, &crowd->data, due_ns);
  }
}

static void on_move(Alarm *alarm);

static void warm_next_mover(const Crowd *crowd, int depth) {
  const Alarm *next = alarms_peek(&crowd->alarms);
  if (next && next->ring == on_move)
    player_warm(&CONTAINER_OF(next, Player, move)->link, depth);
}

static void on_move(Alarm *alarm) {
  Player *player = CONTAINER_OF(alarm, Player, move);
  if (player->crowd->settling) {
    // A rejoin that is under way brings a clock, and a ping before its answer would be refused.
    if (player->owed_clock && player->seated)
      player_send_bare(player, MESSAGE_PING);
    return;
  }
  warm_next_mover(player->crowd, 0);
  make_move(player, alarm->at_ns);
  warm_next_mover(player->crowd, 1);
  set(player, alarm, player->next_move_ns += ns_from_seconds(1 / player->crowd->plan->rate));
}

static void start_moving(Player *player) {
  double rate = player->crowd->plan->rate;
  alarm_clear(&player->move);
  if (rate == 0 || player->role == ROLE_SPECTATOR)
    return;
  int64_t period_ns = (int64_t)(1e9 / rate), now_ns = monotonic_ns();
  int64_t due_ns = now_ns - now_ns % period_ns + (int64_t)(spread_of(player) * (double)period_ns);
  set(player, &player->move, player->next_move_ns = due_ns + (due_ns < now_ns ? period_ns : 0));
}

static void on_habit(Alarm *alarm) {
  Player *player = CONTAINER_OF(alarm, Player, habit);
  bool able = player->stay.has_state && !player->stay.pace.ended && !player->stay.leaving;
  bool was = player->indulging;
  player->indulging = !was && able && !player->crowd->settling;
  if (player->slow_reader)
    link_set_deaf(&player->link, player->indulging);
  else if (able && was != player->indulging)
    player_send_bare(player, was ? MESSAGE_RESUME : MESSAGE_PAUSE);
  player->crowd->tally.counts[COUNT_PAUSES] += player->pauser && player->indulging;
  int64_t spell_ns = player->slow_reader ? DEAF_NS : player->crowd->plan->pause_ns;
  set(player, alarm, alarm->at_ns + (player->indulging ? spell_ns : BETWEEN_HABITS_NS));
}

static void on_leave(Alarm *alarm) {
  Player *player = CONTAINER_OF(alarm, Player, leave);
  if (player->crowd->settling || player->stay.outbox.answered < player->stay.outbox.sent)
    player_move_on(player);
  else
    player_start_over(player);
}

void player_warm(const void *link, int depth) {
  const Player *player = CONTAINER_OF(link, Player, link);
  if (depth == 0) {
    memory_prefetch(player, sizeof *player);
  } else if (depth == 1) {
    memory_prefetch(player->stay.outbox.inputs.bytes, 256);
    tls_trace_warm(&player->link.trace);
  }
}

static void on_posted(Link *link, const char *body, size_t length) {
  Player *player = CONTAINER_OF(link, Player, link);
  player->crowd->commons->dialect->posted(player, body, length);
}

static void on_opened(Link *link) {
  Player *player = CONTAINER_OF(link, Player, link);
  player->crowd->commons->ever_connected = true;
  player->crowd->commons->dialect->opened(player);
}

static void on_received(Link *link, const char *bytes, size_t length) {
  Player *player = CONTAINER_OF(link, Player, link);
  player->crowd->commons->dialect->received(player, bytes, length);
}

static void on_lost(Link *link, const char *cause, bool local) {
  Player *player = CONTAINER_OF(link, Player, link);
  Crowd *crowd = player->crowd;
  crowd->roll.local_failures += local;
  tally_error(&crowd->tally, player->wanted_ns ? "connect_failed" : "disconnected", cause);
  player->stay.restarting = false;
  // That node may be the one that has stopped.
  free(player->stay.node);
  player->stay.node = NULL;
  if (local || !crowd->commons->ever_connected)
    player_give_up(player);
  else
    player_retry(player, 0);
}

Player *player_new(Crowd *crowd, Role role, int number, int64_t arrival_ns) {
  static const LinkEvents events = {on_posted, on_opened, on_received, on_lost};
  const Plan *plan = crowd->plan;
  Player *player = memory_zeroed(sizeof *player);
  *player = (Player){
      crowd,
      role,
      number,
      .link = {&events, &plan->target, &crowd->tally.counts[COUNT_BYTES_DOWN], &crowd->sweep},
      .call.ring = on_call,
      .move.ring = on_move,
      .habit.ring = on_habit,
      .leave.ring = on_leave,
      .mind = {.random = (uint64_t)plan->seed << 34 | (uint64_t)role << 32 | (uint64_t)number,
               .lua = crowd->lua}};
  double percentile = 100 * fmod(number * 0.7548776662466927, 1);
  player->pauser = role == ROLE_PLAYER && percentile < plan->pausers;
  player->slow_reader = role == ROLE_PLAYER && 100 - percentile <= plan->slow_readers;
  player->predictor = 100 * fmod(number * 0.5698402909980532, 1) < plan->predictors;
  call_at(player, arrival_ns);
  start_moving(player);
  return player;
}

static void settle(Player *player) {
  link_set_deaf(&player->link, false);
  player->owed_clock = player->stay.token && !player->stay.pace.ended;
  player->stay.last_state_ns = 0;
  set(player, &player->move, monotonic_ns() + (int64_t)(spread_of(player) * SETTLE_SPREAD_NS));
}

void player_obey(Player *player, Order order) {
  if (order == ORDER_SETTLE) {
    settle(player);
  } else if (order == ORDER_WRITE_OFF) {
    write_off(player);
    if (!player_is_settled(player))
      tally_error(&player->crowd->tally, "no_answer",
                  "a ping, rejoin or result was still awaited --timeout after the end");
  } else if (order == ORDER_PLAY) {
    start_moving(player);
  } else if (player->seated && (player->stay.token || player->role == ROLE_SPECTATOR)) {
    hang_up(player, false);
    call_at(player, monotonic_ns());
  }
}

bool player_is_settled(const Player *player) {
  const Stay *stay = &player->stay;
  return stay->outbox.answered == stay->outbox.sent && !player->owed_clock &&
         !stay->pace.ended_ns && !(player->wanted_ns && player->rejoining);
}

void player_free(Player *player) {
  end_stay(player);
  alarm_clear(&player->move);
  free(player);
}
