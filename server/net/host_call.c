#include "net/host_call.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/memory.h"
#include "store/attempts.h"
#include "text/calendar.h"
#include "text/quantity.h"
#include "text/words.h"

enum { MOST_ROWS = 10000 };

static bool read_id(const char *text, Id *id, Failure *failure) {
  *id = id_parse(text);
  return *id || FAIL(failure, ERROR_BAD_FIELD, "an id is 16 hexadecimal digits");
}

// A number comes as `text`, or else as `number` from JSON.
static bool read_number(const char *text, double *number, double least, double most, bool whole,
                        Failure *failure) {
  if (text && !number_parse(text, number, failure))
    return false;
  return (*number >= least && *number <= most && (!whole || *number == floor(*number))) ||
         FAIL(failure, ERROR_BAD_FIELD, "it must be a %snumber from %.15g to %.15g",
              whole ? "whole " : "", least, most);
}

static bool read_count(const char *text, double number, double most, int64_t *count,
                       Failure *failure) {
  if (!read_number(text, &number, 1, most, true, failure))
    return false;
  *count = (int64_t)number;
  return true;
}

static bool read_seconds(const char *text, double *seconds, Failure *failure) {
  int64_t duration_ns;
  if (text && !duration_parse(text, &duration_ns, failure))
    return false;
  if (text)
    *seconds = seconds_from_ns(duration_ns);
  return read_number(NULL, seconds, 0.001, LIMIT_ROUND_HOURS * 3600, false, failure);
}

static bool read_window(const char *text, Failure *failure) {
  Date date;
  if (text && (!*text || (strlen(text) == 10 && date_parse(text, "", &date, failure) &&
                          strncmp(date_format(date.local_ms).text, text, 10) == 0)))
    return true;
  return FAIL(failure, ERROR_BAD_FIELD, "it is the date on which it opens, such as 2027-03-01");
}

static bool read_value(HostCall *call, HostField field, double number, Failure *failure) {
  const char *text = call->texts[field];
  switch (field) {
  case FIELD_SESSION:
    return read_id(text, &call->session, failure);
  case FIELD_HEAT:
    return read_id(text, &call->heat, failure);
  case FIELD_ATTEMPT:
    return read_id(text, &call->attempt, failure);
  case FIELD_WINDOW:
    return read_window(text, failure);
  case FIELD_SECONDS:
    call->value = number;
    return read_seconds(text, &call->value, failure);
  case FIELD_VALUE:
    call->value = number;
    return read_number(text, &call->value, 0, LIMIT_SCALE, false, failure);
  case FIELD_LIMIT:
    return read_count(text, number, MOST_ROWS, &call->limit, failure);
  case FIELD_BEFORE:
    return read_count(text, number, 9e15, &call->before, failure);
  default:
    return (text && *text && strlen(text) <= LIMIT_PLAYER_ID_BYTES) ||
           FAIL(failure, ERROR_BAD_FIELD, "it must be text of 1 to %d bytes",
                LIMIT_PLAYER_ID_BYTES);
  }
}

// A mistyped or repeated field could widen a command or turn it on someone else.
static bool check_members(const cJSON *body, Failure *failure) {
  if (body && !cJSON_IsObject(body))
    return FAIL(failure, ERROR_MALFORMED, "the body must be a JSON object");
  for (const cJSON *member = body ? body->child : NULL; member; member = member->next) {
    Nearest nearest = {member->string};
    bool known = false;
    for (int field = 0; field < FIELD_COUNT; field++) {
      known |= strcmp(member->string, host_field_names[field]) == 0;
      nearest_offer(&nearest, host_field_names[field]);
    }
    if (!known)
      return FAIL(failure, ERROR_BAD_FIELD, "there is no field \"%.40s\"%s", member->string,
                  nearest.hint);
    if (cJSON_GetObjectItemCaseSensitive(body, member->string) != member)
      return FAIL(failure, ERROR_BAD_FIELD, "%s is given twice", member->string);
  }
  return true;
}

static bool read_fields(HostCall *call, Failure *failure) {
  const cJSON *body = request_json(call->request);
  if (!check_members(body, failure))
    return false;
  for (int field = 0; field < FIELD_COUNT; field++) {
    const char *name = host_field_names[field];
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(body, name);
    call->texts[field] = member ? cJSON_GetStringValue(member) : request_query(call->request, name);
    if (!member && !call->texts[field])
      continue;
    call->given |= FIELD_BIT(field);
    if (!read_value(call, (HostField)field, cJSON_GetNumberValue(member), failure))
      return FAIL(failure, ERROR_BAD_FIELD, "%s: %s", name, failure->message);
  }
  if (call->texts[FIELD_PLAYER])
    snprintf(call->player, sizeof call->player, "%s", call->texts[FIELD_PLAYER]);
  if (call->texts[FIELD_WINDOW] && !call->texts[FIELD_CHALLENGE])
    return FAIL(failure, ERROR_BAD_FIELD, "a window needs its challenge");
  return host_action_accepts(call->action, call->given, "", failure);
}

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
  if (!call->action || call->refusal.code || !read_fields(call, &call->refusal))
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
