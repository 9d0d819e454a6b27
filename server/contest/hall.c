#include <sodium.h>
#include <stdlib.h>

#include "contest/heat.h"
#include "contest/journal_writer.h"
#include "contest/lobby.h"
#include "contest/orders.h"
#include "contest/session.h"
#include "proto/memory.h"

// While rounds run, the loop turns at least this often, so that a longer gap is a real stall.
#define BUSY_TURN_NS (10 * MILLISECOND_NS)
#define IDLE_TURN_NS SECOND_NS
// Sockets are polled again after this much work on tasks, and as much on alarms.
#define TICK_BUDGET_NS (3 * MILLISECOND_NS)

Hall *hall_new(Contest *contest, int index) {
  Hall *hall = memory_zeroed(sizeof *hall);
  hall->contest = contest;
  hall->index = index;
  hall->mailbox = mailbox_new();
  hall->journal_writer = journal_writer_new(hall);
  hall->figures.ticked_ns = hall->door.noted_ns = hall->now_ns = hall->turn_ns =
      contest->clock->monotonic_ns();
  return hall;
}

void hall_free(Hall *hall) {
  sessions_stop(hall);
  id_map_free(&hall->sessions);
  id_map_free(&hall->revivals);
  id_map_free(&hall->heats);
  id_map_free(&hall->lobbies);
  id_map_free(&hall->lobby_players);
  journal_writer_free(hall->journal_writer);
  mailbox_free(hall->mailbox);
  view_free(&hall->view);
  buffer_free(&hall->patch);
  buffer_free(&hall->text);
  buffer_free(&hall->record);
  free(hall);
}

Contest *hall_contest(const Hall *hall) {
  return hall->contest;
}

Mailbox *hall_mailbox(Hall *hall) {
  return hall->mailbox;
}

const Figures *hall_figures(const Hall *hall) {
  return &hall->figures;
}

Hall *hall_of(const Contest *contest, Id id) {
  return contest->halls[id % contest->hall_count];
}

Id hall_new_id(const Hall *hall) {
  uint64_t bits;
  randombytes_buf(&bits, sizeof bits);
  Id halls = hall->contest->hall_count;
  return (1 + (Id)(bits % (uint64_t)(INT64_MAX / halls - 1))) * halls + hall->index;
}

const Buffer *hall_encode(Hall *hall, const Message *message) {
  hall->text.length = 0;
  message_write(&hall->text, message);
  return &hall->text;
}

void hall_note_idle(Hall *hall, int64_t total_idle_ns) {
  door_note_idle(&hall->door, hall->now_ns, total_idle_ns, hall->figures.running_rounds);
}

bool hall_has_room(Hall *hall, const Config *config, Failure *failure) {
  if (!store_healthy(hall->contest->store, failure)) {
    explain_storage(failure, failure);
    return false;
  }
  int64_t rounds = hall->figures.running_rounds;
  if (hall->contest->state->sessions >= config->server.max_sessions)
    failure_set(failure, ERROR_BUSY, "The server is full. Try again in a moment.");
  else if (!door_admits(&hall->door, hall->now_ns, rounds))
    failure_set(failure, ERROR_BUSY, "The server is busy. Try again in a moment.");
  else
    return true;
  int64_t spread_ms = door_refuse(&hall->door, hall->now_ns, rounds) / MILLISECOND_NS;
  failure->retry_after_seconds = 1 + randombytes_uniform((uint32_t)spread_ms) / 1000.0;
  figure_add(&hall->figures.busy_total, 1);
  return false;
}

void hall_look_at_clock(Hall *hall) {
  hall->now_ns = hall->contest->clock->monotonic_ns();
  if (!hall->woke_ns)
    hall->woke_ns = hall->now_ns;
  int64_t gap_ns = hall->now_ns - hall->turn_ns;
  if (gap_ns > GAP_CAP_NS && hall->figures.running_rounds > 0) {
    figure_add(&hall->figures.stalls_total, 1);
    histogram_add(&hall->figures.loop_gap_seconds, gap_ns);
    sessions_cross_gap(hall, gap_ns);
  }
  if (gap_ns > GAP_CAP_NS)
    hall->turn_ns = hall->now_ns;
  if (hall->orders)
    orders_carry_out(hall);
}

static void run_tasks(Hall *hall) {
  Task **end = &hall->tasks;
  while (*end)
    end = &(*end)->next;
  *end = mailbox_take(hall->mailbox);
  for (int64_t until_ns = hall->now_ns + TICK_BUDGET_NS; hall->tasks && hall->now_ns < until_ns;) {
    Task *task = hall->tasks;
    hall->tasks = task->next;
    task->run(task);
  }
}

// Returns whether it rang any and had time for all.
static bool ring_alarms(Hall *hall, bool urgent_only) {
  bool any = false;
  for (int64_t until_ns = hall->now_ns + TICK_BUDGET_NS; hall->now_ns < until_ns; any = true) {
    Alarm *alarm = alarms_take(&hall->alarms, hall->now_ns, urgent_only);
    if (!alarm)
      return any;
    alarm->ring(alarm);
    hall_look_at_clock(hall);
  }
  return false;
}

int64_t hall_tick(Hall *hall) {
  hall_look_at_clock(hall);
  if (hall->figures.running_rounds > 0)
    histogram_add(&hall->figures.loop_gap_seconds, hall->now_ns - hall->turn_ns);
  hall->turn_ns = hall->now_ns;
  atomic_store_explicit(&hall->figures.ticked_ns, hall->now_ns, memory_order_relaxed);
  // What a deadline sends waits for no other work: the worker writes it before the next tick.
  hall->hurried = !hall->hurried && ring_alarms(hall, true);
  if (hall->hurried)
    return hall->now_ns;
  run_tasks(hall);
  ring_alarms(hall, false);
  hall->woke_ns = 0;
  if (hall->tasks)
    return hall->now_ns;
  bool busy = hall->figures.running_rounds > 0 || hall->orders || hall->stopped;
  return alarms_next_ns(&hall->alarms, hall->now_ns + (busy ? BUSY_TURN_NS : IDLE_TURN_NS), false);
}

int64_t hall_next_urgent_ns(const Hall *hall, int64_t within_ns) {
  return alarms_next_ns(&hall->alarms, hall->now_ns + within_ns, true);
}

void hall_stop(Hall *hall) {
  if (hall->stopped)
    return;
  hall_look_at_clock(hall);
  journal_writer_flush(hall->journal_writer);
  hall->stopped = true;
  orders_carry_out(hall);
  sessions_stop(hall);
  lobbies_stop(hall);
  heats_stop(hall);
  hall->contest->state->halls_running--;
}
