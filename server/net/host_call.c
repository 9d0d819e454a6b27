#include "net/host_call.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "net/host_fields.h"
#include "proto/memory.h"
#include "store/attempts.h"
#include "text/words.h"

static void forgive(void *call, const AttemptListing *listing) {
  (void)listing;
  ((HostCall *)call)->refusal.code = ERROR_NONE;
}

// A challenge that has left the config still has its results, and perhaps running sessions.
static bool find_old_challenge(HostCall *call, Sql *sql) {
  Nearest nearest = {call->texts[FIELD_CHALLENGE]};
  for (size_t i = 0; i < call->config->challenge_count; i++)
    nearest_offer(&nearest, call->config->challenges[i].name);
  failure_set(&call->refusal, ERROR_UNKNOWN_CHALLENGE, "there is no challenge \"%s\"%s",
              nearest.word, nearest.hint);
  return attempts_list(sql, &(AttemptQuery){.challenge = nearest.word, .limit = 1}, forgive, call);
}

HostCall *host_call_new(Request *request, const char *name) {
  HostCall *call = memory_zeroed(sizeof *call);
  call->request = request;
  call->config = contest_config(request_site(request)->contest);
  call->action = host_action_find(name, &call->refusal);
  json_open_object(&call->reply, NULL);
  return call;
}

void host_call(Request *request, const char *name, bool changes) {
  HostCall *call = host_call_new(request, name);
  if (call->action && call->action->changes != changes) {
    request_add_header(request, "Allow", changes ? "GET, HEAD" : "POST");
    failure_set(&call->refusal, ERROR_BAD_METHOD, "%s takes %s", name, changes ? "GET" : "POST");
  }
  if (!call->action || call->refusal.code || !host_read_fields(call, &call->refusal))
    host_answer(call);
  else if (call->texts[FIELD_CHALLENGE] && !config_find(call->config, call->texts[FIELD_CHALLENGE]))
    host_query(call, STORE_READ, find_old_challenge, call->action->run);
  else
    call->action->run(call);
}

static bool run_query(StoreJob *job, Sql *sql) {
  HostCall *call = (HostCall *)job;
  call->refusal.code = ERROR_NONE;
  call->reply.length = 0;
  json_open_object(&call->reply, NULL);
  return call->query(call, sql);
}

static void after_query(StoreJob *job) {
  HostCall *call = (HostCall *)job;
  if (job->failure.code)
    call->refusal = job->failure;
  (call->refusal.code ? host_answer : call->next)(call);
}

void host_query(HostCall *call, StoreMode mode, HostQuery *query, HostStep *next) {
  call->job = (StoreJob){.mode = mode, .run = run_query, .done = after_query};
  call->query = query;
  call->next = next;
  contest_submit(request_hall(call->request), &call->job);
}

// Each hall lists up to the limit. Quotes in text are escaped, so only a session starts this way.
static void cut_sessions(Control *control) {
  char *cut = buffer_text(&control->items);
  for (size_t kept = 0; cut && kept < control->limit; kept++)
    cut = strstr(cut + 1, ",{\"session\":");
  if (cut) {
    control->items.length = (size_t)(cut - control->items.bytes);
    json_close_array(&control->items);
  }
}

static void after_control(Control *control) {
  if (control->kind == CONTROL_LIST && control->matched > control->limit)
    cut_sessions(control);
  HostCall *call = CONTAINER_OF(control, HostCall, control);
  json_integer(&call->reply, "matched", (int64_t)control->matched);
  if (control->unanswered_nodes)
    json_integer(&call->reply, "unansweredNodes", (int64_t)control->unanswered_nodes);
  if (call->action->list)
    json_raw(&call->reply, call->action->list, control->items.bytes, control->items.length);
  buffer_free(&control->items);
  call->next(call);
}

void host_control(HostCall *call, HostStep *next) {
  call->control = (Control){.kind = call->action->control,
                            .session = call->session,
                            .heat = call->heat,
                            .attempt = call->attempt,
                            .challenge = call->texts[FIELD_CHALLENGE],
                            .lobby = call->texts[FIELD_LOBBY],
                            .player = *call->player ? call->player : NULL,
                            .value = call->value,
                            .limit = (size_t)host_limit(call),
                            .done = after_control};
  call->next = next;
  control_submit(request_hall(call->request), &call->control);
}

int host_limit(const HostCall *call) {
  return call->limit ? (int)call->limit : 100;
}

void host_free(HostCall *call) {
  config_release(call->config);
  buffer_free(&call->reply);
  free(call);
}

void host_answer(HostCall *call) {
  json_close_object(&call->reply);
  if (call->refusal.code)
    respond_failure(call->request, &call->refusal);
  else
    respond_json(call->request, &call->reply);
  if (call->stops_daemon)
    kill(getpid(), SIGTERM);
  host_free(call);
}

HostPage host_page_open(HostCall *call) {
  json_open_array(&call->reply, call->action->list);
  return (HostPage){call};
}

Buffer *host_page_row(HostPage *page, int64_t key) {
  if (++page->offered > host_limit(page->call))
    return NULL;
  page->last_key = key;
  return &page->call->reply;
}

void host_page_close(HostPage *page) {
  json_close_array(&page->call->reply);
  if (page->offered > host_limit(page->call))
    json_integer(&page->call->reply, "next", page->last_key);
}
