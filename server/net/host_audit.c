#include "net/host_audit.h"

#include <sodium.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "store/audit.h"
#include "text/calendar.h"

// Owns its texts, as it may outlive the call.
typedef struct {
  StoreJob job;
  Id id;
  const char *action;
  char *source, *challenge, *player;
  Buffer details;
  HostCall *waiting;
} Record;

static bool write_record(StoreJob *job, Sql *sql) {
  Record *record = (Record *)job;
  return audit_add(sql, &(AuditEntry){.id = record->id,
                                      .actor = record->source,
                                      .action = record->action,
                                      .challenge = record->challenge,
                                      .player = record->player,
                                      .details = record->details.bytes});
}

static void after_record(StoreJob *job) {
  Record *record = (Record *)job;
  if (record->waiting)
    host_answer(record->waiting);
  free(record->source);
  free(record->challenge);
  free(record->player);
  buffer_free(&record->details);
  free(record);
}

static Record *record_new(const char *action, const char *source, const Failure *outcome) {
  Record *record = memory_zeroed(sizeof *record);
  *record = (Record){.job = {.mode = STORE_RESULT, .run = write_record, .done = after_record},
                     .action = action,
                     .source = string_copy(source)};
  randombytes_buf(&record->id, sizeof record->id);
  json_open_object(&record->details, NULL);
  if (outcome->code)
    json_text(&record->details, "refused", outcome->message);
  return record;
}

static void record_submit(Hall *hall, Record *record) {
  json_close_object(&record->details);
  buffer_text(&record->details);
  contest_submit(hall, &record->job);
}

void host_audit(HostCall *call) {
  Record *record = record_new(call->action->name, request_address(call->request), &call->refusal);
  record->challenge = string_copy(call->texts[FIELD_CHALLENGE]);
  record->player = string_copy(call->player);
  for (int field = 0; field < FIELD_COUNT; field++) {
    if (!(call->given & FIELD_BIT(field)))
      continue;
    if (field == FIELD_SECONDS || field == FIELD_VALUE)
      json_number(&record->details, host_field_names[field], call->value);
    else
      json_text(&record->details, host_field_names[field], call->texts[field]);
  }
  if (call->control.done)
    json_integer(&record->details, "matched", (int64_t)call->control.matched);
  Hall *hall = request_hall(call->request);
  if (store_healthy(hall_contest(hall)->store, &(Failure){0}))
    record->waiting = call;
  else
    host_answer(call);
  record_submit(hall, record);
}

typedef struct {
  Task task;
  Hall *hall;
  Record *record;
} Handover;

static void submit_from_hall(Task *task) {
  Handover *handover = (Handover *)task;
  record_submit(handover->hall, handover->record);
  free(handover);
}

void host_audit_signal(Contest *contest, const Failure *outcome) {
  Handover *handover = memory_zeroed(sizeof *handover);
  *handover = (Handover){
      {.run = submit_from_hall}, contest->halls[0], record_new("reload", "SIGHUP", outcome)};
  contest_post(handover->hall, &handover->task);
}

static void write_entry(void *context, const AuditEntry *entry) {
  HostPage *page = context;
  Buffer *out = host_page_row(page, entry->number);
  if (!out)
    return;
  const char *details = *entry->details ? entry->details : "{}";
  json_open_object(out, NULL);
  json_integer(out, "number", entry->number);
  json_text(out, "date", date_format_iso(entry->at_ms).text);
  json_text(out, "action", entry->action);
  json_text(out, "source", entry->actor);
  json_raw(out, "details", details, strlen(details));
  json_close_object(out);
}

static bool query_entries(HostCall *call, Sql *sql) {
  HostPage page = host_page_open(call);
  bool ok = audit_list(sql, call->before, host_limit(call) + 1, write_entry, &page);
  host_page_close(&page);
  return ok;
}

void host_list_audit(HostCall *call) {
  host_query(call, STORE_READ, query_entries, host_answer);
}
