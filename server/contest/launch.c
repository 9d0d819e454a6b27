#include "contest/launch.h"

#include <stdlib.h>

#include "contest/session.h"
#include "proto/memory.h"

typedef struct {
  Client *client;
  bool plain;
} Sitter;

// One session on its way to its hall.
typedef struct {
  Task task;
  Hall *hall;
  Plan plan;
  int64_t origin_ns;
  Sitter sitters[LIMIT_SEATS];
} Start;

typedef struct {
  StoreJob job;
  Hall *hall;
  Launched *done;
  void *context;
  size_t count;
  Start *starts[];
} Launch;

static void free_start(Start *start) {
  for (size_t i = 0; i < COUNT_OF(start->sitters); i++)
    client_release(start->sitters[i].client);
  plan_free(&start->plan);
  free(start);
}

static void begin_session(Task *task) {
  Start *start = (Start *)task;
  const RoundRow *row = &start->plan.row;
  if (!start->hall->stopped) {
    Session *session = session_new(start->hall, row->session, row->seat_count);
    for (int i = 0; i < session->seat_count; i++)
      session_seat(session, i, start->sitters[i].client, start->sitters[i].plain);
    session_begin(session, &start->plan, start->origin_ns);
    session_update(session, true);
  }
  free_start(start);
}

static bool store_plans(StoreJob *job, Sql *sql) {
  Launch *launch = (Launch *)job;
  for (size_t i = 0; i < launch->count; i++) {
    if (!plan_store(&launch->starts[i]->plan, sql))
      return false;
  }
  return true;
}

// A heat goes ahead without a player who has meanwhile spent their attempt elsewhere.
static void dispatch(Launch *launch, Start *start) {
  Hall *hall = launch->hall;
  if (start->plan.verdict.kind == START_OK) {
    start->origin_ns = max_i64(start->plan.row.origin_ns, hall->now_ns);
    contest_post(start->hall, &start->task);
    return;
  }
  Failure failure;
  explain_verdict(&start->plan.verdict, start->plan.attempts_allowed, &failure);
  client_turn_away(hall, start->sitters[0].client, &failure);
  free_start(start);
}

static void finish_launch(StoreJob *job) {
  Launch *launch = (Launch *)job;
  const Start *first = launch->starts[0];
  const Client *culprit = NULL;
  Failure failure = {0};
  if (job->failure.code) {
    explain_storage(&job->failure, &failure);
  } else if (!first->plan.row.heat && first->plan.verdict.kind != START_OK) {
    explain_verdict(&first->plan.verdict, first->plan.attempts_allowed, &failure);
    culprit = first->sitters[first->plan.verdict.seat].client;
  }
  launch->done(launch->context, failure.code ? &failure : NULL, culprit);
  for (size_t i = 0; i < launch->count; i++) {
    if (failure.code) {
      plan_withdraw(&launch->starts[i]->plan, launch->hall);
      free_start(launch->starts[i]);
    } else {
      dispatch(launch, launch->starts[i]);
    }
  }
  free(launch);
}

static Start *new_start(const Plan *model, Hall *hall) {
  Start *start = memory_zeroed(sizeof *start);
  *start = (Start){{.run = begin_session}, hall, *model};
  start->plan.row.session = hall_new_id(hall);
  start->plan.row.challenge = string_copy(model->row.challenge);
  start->plan.row.window = string_copy(model->row.window);
  rules_retain(model->rules);
  return start;
}

bool launch(Hall *hall, const Challenge *challenge, Id heat, Entrant *const *entrants, size_t count,
            int64_t countdown_ns, Launched *done, void *context, Failure *failure) {
  Plan model;
  if (!plan_draw_up(&model, hall, challenge, countdown_ns, failure))
    return false;
  model.row.heat = heat;
  Launch *own = memory_zeroed(sizeof *own + count * sizeof(Start *));
  *own = (Launch){
      {.mode = STORE_WRITE, .run = store_plans, .done = finish_launch}, hall, done, context};
  for (size_t i = 0; i < count; i++) {
    const Entrant *entrant = entrants[i];
    const Player *player = &entrant->applicant.player;
    if (heat || i == 0)
      own->starts[own->count++] = new_start(&model, client_hall(entrant->client));
    Start *start = own->starts[own->count - 1];
    start->sitters[start->plan.row.seat_count] =
        (Sitter){client_retain(entrant->client), entrant->applicant.plain};
    plan_add_seat(&start->plan, hall, player->id, player->name, player->extra_ns);
  }
  plan_free(&model);
  contest_submit(hall, &own->job);
  return true;
}
