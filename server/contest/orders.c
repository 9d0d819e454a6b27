#include "contest/orders.h"

#include <stdlib.h>

#include "contest/audience.h"
#include "contest/heat.h"
#include "contest/lobby.h"
#include "contest/reports.h"
#include "contest/session.h"
#include "core/view_diff.h"
#include "proto/memory.h"

// A command takes effect this far ahead, so that every hall has it by that instant.
#define ORDER_LEAD_NS (25 * MILLISECOND_NS)

typedef struct {
  Control *control;
  Hall *home;
  int halls_left;
  Id heat;       // the filter, or the heat of the one session that is paused or resumed
  bool scouting; // this pass only finds that heat
  Id heat_found; // the home hall's own, while other halls read the rest
} Mission;

// One hall's part of a mission.
typedef struct Order {
  StoreJob job; // its task carries the order between halls
  struct Order *next;
  Mission *mission;
  Hall *hall;
  int64_t at_ns;
  size_t matched;
  Id heat_found;
  Buffer items;
} Order;

static bool matches(const Session *session, const Mission *mission) {
  const Control *control = mission->control;
  const RoundRow *row = &session->row;
  if (mission->heat && !control->heat)
    return row->heat == mission->heat;
  bool seated = false;
  for (int i = 0; i < row->seat_count; i++) {
    seated |= (!control->attempt || control->attempt == row->attempts[i].id) &&
              (!control->player || strcmp(control->player, row->attempts[i].player) == 0);
  }
  return seated && (!control->session || control->session == session->id) &&
         (!control->heat || control->heat == row->heat) &&
         (!control->challenge || strcmp(control->challenge, row->challenge) == 0);
}

static void describe_seats(Buffer *out, Session *session, bool with_views) {
  json_open_array(out, "seats");
  for (int i = 0; i < session->seat_count; i++) {
    const AttemptRow *attempt = &session->row.attempts[i];
    json_open_object(out, NULL);
    json_text(out, "attempt", id_format(attempt->id).text);
    json_text(out, "player", attempt->player);
    json_text(out, "name", attempt->name);
    json_bool(out, "connected", session->seats[i].client != NULL);
    json_integer(out, "score", round_result(session->round, i).score);
    if (with_views) {
      session_view(session, i, true);
      view_write_whole(out, "view", &session->hall->view.nodes);
    }
    json_close_object(out);
  }
  json_close_array(out);
}

static void describe(Buffer *out, Session *session, bool with_views) {
  const RoundRow *row = &session->row;
  RoundStatus status = round_status(session->round);
  const char *holders = holders_json(status.holders);
  json_open_object(out, NULL);
  json_text(out, "session", id_format(session->id).text);
  json_text(out, "challenge", row->challenge);
  json_text(out, "window", row->window);
  json_text(out, "game", game_name(session->rules).text);
  json_integer(out, "round", row->ordinal);
  if (row->heat)
    json_text(out, "heat", id_format(row->heat).text);
  json_bool(out, "ranked", row->ranked);
  json_bool(out, "paused", status.holders != 0);
  json_raw(out, "holders", holders, strlen(holders));
  json_number(out, "scale", status.scale);
  json_text(out, "deadline", clock_name(status.deadline));
  json_seconds(out, "deadlineRemaining", status.deadline_remaining_ns);
  json_seconds(out, "simulationSeconds", status.readings.ns[CLOCK_SIMULATION]);
  json_seconds(out, "activeSeconds", status.readings.ns[CLOCK_ACTIVE]);
  json_seconds(out, "wallSeconds", status.readings.ns[CLOCK_WALL]);
  json_seconds(out, "droppedSeconds", status.readings.dropped_ns);
  json_seconds(out, "outageSeconds", status.readings.outage_ns);
  json_integer(out, "spectators", (int64_t)audience_size(session->audience));
  describe_seats(out, session, with_views);
  json_close_object(out);
}

static Event event_of(const Control *control) {
  switch (control->kind) {
  case CONTROL_PAUSE:
    return (Event){EVENT_HOST_PAUSE};
  case CONTROL_RESUME:
    return (Event){EVENT_HOST_RESUME};
  case CONTROL_ADD_TIME:
    return (Event){EVENT_ADD_TIME, .value = ns_from_seconds(control->value)};
  case CONTROL_SCALE:
    return (Event){EVENT_HOST_SCALE, .value = scale_to_millionths(control->value)};
  case CONTROL_END:
    return (Event){EVENT_END, .value = OUTCOME_ABANDONED};
  case CONTROL_VOID:
    return (Event){EVENT_END, .value = OUTCOME_VOID};
  default:
    return (Event){EVENT_TICK};
  }
}

static void hide_name(Session *session, const Control *control) {
  for (int i = 0; i < session->seat_count; i++) {
    if (strcmp(control->player, session->row.attempts[i].player) == 0)
      session->row.attempts[i].name_hidden = control->value != 0;
  }
}

static void reach_session(void *value, void *context) {
  Order *order = context;
  const Control *control = order->mission->control;
  Session *session = value;
  if (session->phase == PHASE_STARTING || !matches(session, order->mission))
    return;
  // The console asks all the time, and must not have every recovered round replayed at once.
  if (session->phase == PHASE_DORMANT && control->kind == CONTROL_LIST)
    return;
  session_find(order->hall, session->id);
  if (control->kind == CONTROL_HIDE_NAME) {
    hide_name(session, control);
    return;
  }
  Event event = order->mission->scouting ? (Event){EVENT_TICK} : event_of(control);
  Failure refusal;
  bool applied = session_apply_at(session, event, order->at_ns, &refusal);
  bool listed = applied && !order->mission->scouting && event.kind == EVENT_TICK &&
                (!control->limit || order->matched < control->limit);
  if (listed)
    describe(&order->items, session, control->kind == CONTROL_INSPECT);
  if (event.kind != EVENT_TICK || (session->round && round_ended(session->round)) || listed)
    session_update_by(session, order->hall->now_ns);
  order->matched += applied;
  order->heat_found = session->row.heat;
}

static void send_orders(Mission *mission);

static void gather(Task *task) {
  Order *order = (Order *)task;
  Mission *mission = order->mission;
  Control *control = mission->control;
  if (mission->scouting && order->heat_found)
    mission->heat_found = order->heat_found;
  if (order->items.length && (!control->limit || control->matched < control->limit))
    json_raw(&control->items, NULL, order->items.bytes, order->items.length);
  control->matched += mission->scouting ? 0 : order->matched;
  buffer_free(&order->items);
  free(order);
  if (--mission->halls_left > 0)
    return;
  if (mission->scouting) {
    mission->scouting = false;
    mission->heat = mission->heat_found;
    send_orders(mission);
    return;
  }
  json_close_array(&control->items);
  free(mission);
  control->done(control);
}

static void report_back(StoreJob *job) {
  job->task.run = gather;
  contest_post(((Order *)job)->mission->home, &job->task);
}

static bool follow_journal(StoreJob *job, Sql *sql) {
  (void)job, (void)sql;
  return true;
}

static void carry_out(Hall *hall, Order *order) {
  const Mission *mission = order->mission;
  const Control *control = mission->control;
  if (hall->stopped) {
    report_back(&order->job);
    return;
  }
  if (control->kind <= CONTROL_HIDE_NAME)
    id_map_each(&hall->sessions, reach_session, order);
  if (control->kind >= CONTROL_HIDE_NAME && hall == lobby_hall(hall->contest))
    order->matched = lobbies_obey(hall, control, &order->items);
  if (control->kind == CONTROL_HIDE_NAME || control->kind == CONTROL_VOID)
    heats_reload(hall);
  if (mission->scouting || event_of(control).kind == EVENT_TICK || !order->matched) {
    report_back(&order->job);
    return;
  }
  journal_writer_flush(hall->journal_writer);
  order->job = (StoreJob){.mode = STORE_WRITE, .run = follow_journal, .done = report_back};
  contest_submit(hall, &order->job);
}

void orders_carry_out(Hall *hall) {
  while (hall->orders && (hall->stopped || hall->orders->at_ns <= hall->now_ns)) {
    Order *order = hall->orders;
    hall->orders = order->next;
    carry_out(hall, order);
  }
}

static void receive_order(Task *task) {
  Order *order = (Order *)task;
  Order **link = &order->hall->orders;
  while (*link && (*link)->at_ns <= order->at_ns)
    link = &(*link)->next;
  order->next = *link;
  *link = order;
  orders_carry_out(order->hall);
}

static void send_orders(Mission *mission) {
  Contest *contest = mission->home->contest;
  int64_t now_ns = contest->clock->monotonic_ns();
  bool changes = !mission->scouting && event_of(mission->control).kind != EVENT_TICK;
  mission->halls_left = contest->hall_count;
  for (int i = 0; i < contest->hall_count; i++) {
    Order *order = memory_zeroed(sizeof *order);
    *order = (Order){.job.task.run = receive_order,
                     .mission = mission,
                     .hall = contest->halls[i],
                     .at_ns = now_ns + (changes ? ORDER_LEAD_NS : 0)};
    contest_post(order->hall, &order->job.task);
  }
}

void orders_send(Hall *hall, Control *control) {
  control->matched = 0;
  control->items = (Buffer){0};
  json_open_array(&control->items, NULL);
  Mission *mission = memory_zeroed(sizeof *mission);
  *mission = (Mission){control, hall, .heat = control->heat};
  mission->scouting = (control->kind == CONTROL_PAUSE || control->kind == CONTROL_RESUME) &&
                      !control->heat && (control->session || control->attempt);
  send_orders(mission);
}
