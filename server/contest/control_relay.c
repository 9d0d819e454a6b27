#include "contest/control_relay.h"

#include <stdlib.h>

#include "contest/cluster.h"
#include "contest/orders.h"
#include "proto/memory.h"
#include "store/relay.h"

// A node that has not answered by then is about to lose its lease.
#define ANSWER_WITHIN_NS ((NODE_LEASE_MS + 1000) * MILLISECOND_NS)
#define COLLECT_PERIOD_NS (50 * MILLISECOND_NS)

// A command given at this node.
typedef struct Dispatch {
  StoreJob job;
  Hall *hall;
  Control *control, here;
  Id id;
  int64_t only_node; // the one node that is to obey it, or 0 for all
  bool sent;
  Buffer answers;
  int64_t awaited, give_up_ns;
  Alarm alarm;
} Dispatch;

static void write_command(Buffer *out, const Control *control, int64_t only_node) {
  json_open_object(out, NULL);
  json_integer(out, "kind", control->kind);
  json_integer(out, "node", only_node);
  json_text(out, "session", id_format(control->session).text);
  json_text(out, "heat", id_format(control->heat).text);
  json_text(out, "attempt", id_format(control->attempt).text);
  json_text(out, "challenge", control->challenge);
  json_text(out, "lobby", control->lobby);
  json_text(out, "player", control->player);
  json_number(out, "value", control->value);
  json_integer(out, "limit", (int64_t)control->limit);
  json_close_object(out);
}

// The control borrows from `json`.
static Control read_command(const cJSON *json) {
  return (Control){.kind = (ControlKind)json_get_number(json, "kind"),
                   .session = id_parse(json_get_text(json, "session")),
                   .heat = id_parse(json_get_text(json, "heat")),
                   .attempt = id_parse(json_get_text(json, "attempt")),
                   .challenge = json_get_text(json, "challenge"),
                   .lobby = json_get_text(json, "lobby"),
                   .player = json_get_text(json, "player"),
                   .value = json_get_number(json, "value"),
                   .limit = (size_t)json_get_number(json, "limit")};
}

// An answer is the count matched, then the JSON array of items.
static void add_answer(Control *control, const char *answer) {
  char *items;
  control->matched += strtoul(answer, &items, 10);
  size_t length = strlen(items);
  if (length > 2)
    json_raw(&control->items, NULL, items + 1, length - 2);
}

static void finish_dispatch(Dispatch *dispatch) {
  Control *control = dispatch->control;
  control->items = (Buffer){0};
  json_open_array(&control->items, NULL);
  control->matched = dispatch->here.matched;
  if (dispatch->here.items.length > 2)
    json_raw(&control->items, NULL, dispatch->here.items.bytes + 1,
             dispatch->here.items.length - 2);
  for (size_t at = 0; at < dispatch->answers.length; at += strlen(dispatch->answers.bytes + at) + 1)
    add_answer(control, dispatch->answers.bytes + at);
  json_close_array(&control->items);
  control->unanswered_nodes = (size_t)dispatch->awaited;
  buffer_free(&dispatch->here.items);
  buffer_free(&dispatch->answers);
  free(dispatch);
  control->done(control);
}

static bool collect_answers(StoreJob *job, Sql *sql) {
  Dispatch *dispatch = (Dispatch *)job;
  return relay_collect(sql, dispatch->id, &dispatch->answers, &dispatch->awaited);
}

static bool forget_command(StoreJob *job, Sql *sql) {
  return relay_forget(sql, ((Dispatch *)job)->id);
}

static void after_forgetting(StoreJob *job) {
  finish_dispatch((Dispatch *)job);
}

static void after_collecting(StoreJob *job) {
  Dispatch *dispatch = (Dispatch *)job;
  Hall *hall = dispatch->hall;
  if (dispatch->awaited > 0 && hall->now_ns < dispatch->give_up_ns && !hall->stopped) {
    alarm_set_by(&hall->alarms, &dispatch->alarm, hall->now_ns + COLLECT_PERIOD_NS);
    return;
  }
  *job = (StoreJob){.mode = STORE_WRITE, .run = forget_command, .done = after_forgetting};
  contest_submit(hall, job);
}

static void collect(Alarm *alarm) {
  Dispatch *dispatch = CONTAINER_OF(alarm, Dispatch, alarm);
  if (!dispatch->sent) {
    finish_dispatch(dispatch);
    return;
  }
  dispatch->job = (StoreJob){.mode = STORE_READ, .run = collect_answers, .done = after_collecting};
  contest_submit(dispatch->hall, &dispatch->job);
}

static void after_obeying_here(Control *here) {
  collect(&CONTAINER_OF(here, Dispatch, here)->alarm);
}

static bool send_command(StoreJob *job, Sql *sql) {
  Dispatch *dispatch = (Dispatch *)job;
  const Control *control = dispatch->control;
  NodeRow holder = {0};
  if (control->kind == CONTROL_OPEN_LOBBY && control->challenge &&
      !cluster_hold_lobbies(sql, control->challenge, &holder))
    return false;
  dispatch->only_node = holder.id;
  Buffer body = {0};
  write_command(&body, control, holder.id);
  bool ok = relay_send(sql, dispatch->id, buffer_text(&body));
  buffer_free(&body);
  return ok;
}

static bool is_for_this_node(const Hall *hall, int64_t only_node) {
  return !only_node || only_node == store_node(hall->contest->store);
}

static void after_sending(StoreJob *job) {
  Dispatch *dispatch = (Dispatch *)job;
  Hall *hall = dispatch->hall;
  dispatch->sent = !job->failure.code;
  dispatch->give_up_ns = hall->now_ns + ANSWER_WITHIN_NS;
  if (is_for_this_node(hall, dispatch->only_node))
    orders_send(hall, &dispatch->here);
  else
    collect(&dispatch->alarm);
}

void control_submit(Hall *hall, Control *control) {
  control->unanswered_nodes = 0;
  if (!hall->contest->state->cluster) {
    orders_send(hall, control);
    return;
  }
  Dispatch *dispatch = memory_zeroed(sizeof *dispatch);
  *dispatch = (Dispatch){{.mode = STORE_WRITE, .run = send_command, .done = after_sending},
                         hall,
                         control,
                         *control,
                         hall_new_id(hall),
                         .awaited = 1,
                         .alarm = {.ring = collect}};
  dispatch->here.done = after_obeying_here;
  contest_submit(hall, &dispatch->job);
}

struct Inbox {
  StoreJob job;
  Hall *hall;
  bool looking, heard;
  Buffer found; // of Duty *
  IdMap duties; // those that are under way, or that a look begun before their answer may find
};

// A command given at another node.
typedef struct {
  StoreJob job;
  Inbox *inbox;
  Id id;
  cJSON *json;
  Control control;
  Buffer answer;
  bool answered;
} Duty;

static void duty_free(void *value, void *unused) {
  (void)unused;
  Duty *duty = value;
  cJSON_Delete(duty->json);
  buffer_free(&duty->answer);
  free(duty);
}

static bool store_answer(StoreJob *job, Sql *sql) {
  Duty *duty = (Duty *)job;
  return relay_answer(sql, duty->id, duty->answer.bytes);
}

static void after_answering(StoreJob *job) {
  ((Duty *)job)->answered = true;
}

static void answer(Control *control) {
  Duty *duty = CONTAINER_OF(control, Duty, control);
  buffer_printf(&duty->answer, "%zu%s", control->matched, buffer_text(&control->items));
  buffer_text(&duty->answer);
  buffer_free(&control->items);
  duty->job = (StoreJob){.mode = STORE_JOURNAL, .run = store_answer, .done = after_answering};
  contest_submit(duty->inbox->hall, &duty->job);
}

static void note_command(void *context, Id id, const char *body) {
  Inbox *inbox = context;
  Duty *duty = memory_zeroed(sizeof *duty);
  *duty = (Duty){.inbox = inbox, .id = id, .json = json_parse(body, strlen(body), &(Failure){0})};
  buffer_add(&inbox->found, &duty, sizeof duty);
}

static bool find_commands(StoreJob *job, Sql *sql) {
  return relay_receive(sql, note_command, job);
}

static void take_up(Inbox *inbox, Duty *duty) {
  id_map_put(&inbox->duties, duty->id, duty);
  duty->control = read_command(duty->json);
  duty->control.done = answer;
  if (is_for_this_node(inbox->hall, (int64_t)json_get_number(duty->json, "node")))
    orders_send(inbox->hall, &duty->control);
  else
    answer(&duty->control);
}

static void after_looking(StoreJob *job) {
  Inbox *inbox = (Inbox *)job;
  inbox->looking = false;
  inbox->heard = !job->failure.code;
  for (size_t i = 0; i < inbox->found.length / sizeof(Duty *); i++) {
    Duty *duty = ((Duty **)inbox->found.bytes)[i];
    if (!duty->json || inbox->hall->stopped || id_map_get(&inbox->duties, duty->id))
      duty_free(duty, NULL);
    else
      take_up(inbox, duty);
  }
  inbox->found.length = 0;
}

static void forget_if_answered(void *value, void *context) {
  Duty *duty = value;
  if (!duty->answered)
    return;
  id_map_remove(&((Inbox *)context)->duties, duty->id);
  duty_free(duty, NULL);
}

bool inbox_poll(Inbox *inbox) {
  bool heard = inbox->heard;
  inbox->heard = false;
  if (!inbox->looking) {
    id_map_each(&inbox->duties, forget_if_answered, inbox);
    inbox->looking = true;
    contest_submit(inbox->hall, &inbox->job);
  }
  return heard;
}

Inbox *inbox_new(Hall *hall) {
  Inbox *inbox = memory_zeroed(sizeof *inbox);
  *inbox = (Inbox){{.mode = STORE_READ, .run = find_commands, .done = after_looking}, hall};
  return inbox;
}

void inbox_free(Inbox *inbox) {
  id_map_each(&inbox->duties, duty_free, NULL);
  id_map_free(&inbox->duties);
  buffer_free(&inbox->found);
  free(inbox);
}
