// One request for a host's action: its checked fields, and the steps that an action is made of.
#pragma once

#include "net/host_actions.h"

// Runs on a store thread, and may run again. Returns false only if SQL failed.
typedef bool HostQuery(HostCall *call, Sql *sql);
typedef void HostStep(HostCall *call);

struct HostCall {
  StoreJob job;
  Request *request;
  const HostAction *action;
  Config *config;

  const char *texts[FIELD_COUNT]; // NULL for a field that is absent, or is a JSON number
  unsigned given;
  Id session, heat, attempt;
  double value;          // `seconds` or `value`
  int64_t limit, before; // 0 if absent

  Window window; // the present one, for an action that needs it
  Control control;
  char player[LIMIT_PLAYER_ID_BYTES + 1]; // whom it concerns, if anyone
  Buffer reply;                           // the members of an open object
  Failure refusal;                        // set by a step that turns the call down
  bool stops_daemon;                      // once it has been answered
  HostQuery *query;
  HostStep *next;
};

// Checks the request against the action of that name, and runs it.
void host_call(Request *request, const char *name, bool changes);
// A call with no fields, which has not been run.
HostCall *host_call_new(Request *request, const char *name);

// The most rows to list.
int host_limit(const HostCall *call);

// A step ends by calling exactly one of the functions below, or host_audit.

// Empties the reply and runs `query`; then `next`, unless the call has been refused.
void host_query(HostCall *call, StoreMode mode, HostQuery *query, HostStep *next);
// Sends the action's `control` to the live sessions or lobbies that the fields name.
void host_control(HostCall *call, HostStep *next);
// Answers with the refusal if there is one, else the reply. Frees the call.
void host_answer(HostCall *call);
// For a call whose request has been answered in some other way.
void host_free(HostCall *call);

// The action's list, newest first. Offer it one row more than the limit, so that it knows whether
// to end with `next`.
typedef struct {
  HostCall *call;
  int offered;
  int64_t last_key;
} HostPage;

HostPage host_page_open(HostCall *call);
// Returns where to write the row, or NULL if the page is full.
Buffer *host_page_row(HostPage *page, int64_t key);
void host_page_close(HostPage *page);
