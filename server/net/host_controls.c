#include "net/host_controls.h"

#include <stdio.h>

#include "contest/receipt.h"
#include "net/host_audit.h"
#include "store/attempts.h"
#include "store/boards.h"
#include "store/challenges.h"

// A challenge may have nobody playing, but a session or a lobby that is named must be there.
static bool found_target(HostCall *call) {
  for (int field = 0; field < FIELD_COUNT && !call->control.matched; field++) {
    if (field != FIELD_CHALLENGE && (call->given & call->action->targets & FIELD_BIT(field)))
      return FAIL(&call->refusal, ERROR_NOT_FOUND, "%s %s is not %s", host_field_names[field],
                  call->texts[field], field == FIELD_LOBBY ? "waiting with any player" : "running");
  }
  return true;
}

static void after_list(HostCall *call) {
  found_target(call);
  host_answer(call);
}

void host_list_live(HostCall *call) {
  host_control(call, after_list);
}

static void audit_command(HostCall *call) {
  if (call->control.unanswered_nodes)
    failure_set(
        &call->refusal, ERROR_BUSY,
        "it reached %zu sessions, but %zu other nodes did not answer and may not have obeyed",
        call->control.matched, call->control.unanswered_nodes);
  host_audit(call);
}

static void after_command(HostCall *call) {
  (call->control.unanswered_nodes || found_target(call) ? audit_command : host_answer)(call);
}

void host_command(HostCall *call) {
  host_control(call, after_command);
}

static bool set_paused(HostCall *call, Sql *sql) {
  return challenges_set_paused(sql, call->texts[FIELD_CHALLENGE],
                               call->action->control == CONTROL_PAUSE);
}

// The flag goes first, so that a round that starts meanwhile is caught by one or the other.
void host_hold(HostCall *call) {
  if (call->texts[FIELD_CHALLENGE])
    host_query(call, STORE_WRITE, set_paused, host_command);
  else
    host_command(call);
}

static bool refuse_attempt(HostCall *call) {
  failure_set(&call->refusal, ERROR_NOT_FOUND, "there is no attempt %s",
              call->texts[FIELD_ATTEMPT]);
  return true;
}

static bool void_finished(HostCall *call, Sql *sql) {
  VoidVerdict verdict;
  if (!attempts_void(sql, call->attempt, &verdict))
    return false;
  if (verdict == VOID_NOT_FOUND)
    return refuse_attempt(call);
  if (verdict == VOID_STILL_RUNNING)
    call->refusal = (Failure){ERROR_BUSY, 1, "the attempt is just starting or ending; try again"};
  call->control.matched = 1;
  json_integer(&call->reply, "matched", 1);
  return true;
}

static void after_void(HostCall *call) {
  if (call->attempt && !call->control.matched)
    host_query(call, STORE_WRITE, void_finished, host_audit);
  else
    after_command(call);
}

void host_void(HostCall *call) {
  host_control(call, after_void);
}

void host_open_lobby(HostCall *call) {
  const char *name = call->texts[FIELD_CHALLENGE];
  const Challenge *challenge = config_find(call->config, name);
  if (challenge && challenge_has_lobbies(challenge)) {
    host_command(call);
    return;
  }
  failure_set(&call->refusal, ERROR_BAD_FIELD,
              "%s has no lobbies: it sets neither heat nor players", name);
  host_answer(call);
}

static void note_listed(void *found, const AttemptListing *listing) {
  (void)listing;
  *(bool *)found = true;
}

static bool find_player(HostCall *call, Sql *sql) {
  bool found = false;
  if (!call->attempt) {
    AttemptQuery query = {.player = call->player, .limit = 1};
    bool ok = attempts_list(sql, &query, note_listed, &found);
    if (!found)
      failure_set(&call->refusal, ERROR_NOT_FOUND, "no attempt has the player id \"%s\"",
                  call->player);
    return ok;
  }
  RoundRow row = {0};
  bool ok = rounds_load_by_attempt(sql, call->attempt, &row);
  if (ok && row.number)
    snprintf(call->player, sizeof call->player, "%s",
             row.attempts[round_row_seat(&row, call->attempt)].player);
  else
    refuse_attempt(call);
  round_row_free(&row);
  return ok;
}

static bool set_hidden(HostCall *call, Sql *sql) {
  return find_player(call, sql) &&
         (call->refusal.code || boards_hide_name(sql, call->player, call->value != 0));
}

// The attempt only named the player, who may be playing another by now.
static void hide_in_play(HostCall *call) {
  call->attempt = 0;
  host_control(call, audit_command);
}

void host_unhide(HostCall *call) {
  host_query(call, STORE_WRITE, set_hidden, hide_in_play);
}

void host_hide(HostCall *call) {
  call->value = 1;
  host_unhide(call);
}

static bool set_frozen(HostCall *call, Sql *sql) {
  return challenges_set_frozen(sql, call->texts[FIELD_CHALLENGE], call->value != 0);
}

void host_unfreeze(HostCall *call) {
  host_query(call, STORE_WRITE, set_frozen, host_audit);
}

void host_freeze(HostCall *call) {
  call->value = 1;
  host_unfreeze(call);
}

static void after_reload(Request *request, const Failure *outcome) {
  HostCall *call = host_call_new(request, "reload");
  call->refusal = *outcome;
  host_audit(call);
}

void host_reload(HostCall *call) {
  request_reload(call->request, after_reload);
  host_free(call);
}

void host_drain(HostCall *call) {
  call->stops_daemon = store_is_shared(request_site(call->request)->contest->store);
  if (call->stops_daemon) {
    host_audit(call);
    return;
  }
  failure_set(&call->refusal, ERROR_BAD_CONFIG,
              "this daemon is not in a cluster, so no other could take its sessions");
  host_answer(call);
}
