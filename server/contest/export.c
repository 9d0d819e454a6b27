#include "contest/export.h"

#include <strings.h>

#include "proto/json.h"
#include "store/attempts.h"
#include "text/calendar.h"
#include "text/table.h"

// A part costs a busy worker's turn of some milliseconds, and keeps players' reads waiting.
enum { PART_BYTES = 512 * 1024, ATTEMPTS_IN_A_QUERY = 200 };

typedef struct {
  enum { AS_HEADINGS, AS_CSV, AS_JSON } form;
  ExportPart *part;
  Buffer number; // scratch
  int count;
} Writer;

// Where to write a column's value as JSON; end_value then turns that into the writer's form.
static Buffer *begin_value(Writer *writer) {
  writer->number.length = 0;
  return &writer->number;
}

static void end_value(Writer *writer, const char *name) {
  Buffer *out = &writer->part->text;
  if (writer->form == AS_JSON) {
    json_raw(out, name, writer->number.bytes, writer->number.length);
    return;
  }
  buffer_add_text(out, writer->form == AS_HEADINGS ? name : buffer_text(&writer->number));
  buffer_add_byte(out, ',');
}

// NULL is null, or an empty cell.
static void put_text(Writer *writer, const char *name, const char *text) {
  Buffer *value = begin_value(writer);
  if (writer->form == AS_JSON)
    json_text(value, NULL, text);
  else if (text)
    table_write_cell(value, text);
  end_value(writer, name);
}

static void put_number(Writer *writer, const char *name, bool known, int64_t value,
                       void (*write)(Buffer *, const char *, int64_t)) {
  if (!known) {
    put_text(writer, name, NULL);
    return;
  }
  write(begin_value(writer), NULL, value);
  end_value(writer, name);
}

static void put_flag(Writer *writer, const char *name, bool value) {
  json_bool(begin_value(writer), NULL, value);
  end_value(writer, name);
}

// A spreadsheet would round an id such as 0123456789012345 or 12345678901234e5 as a number.
static void put_id(Writer *writer, const char *name, Id id) {
  char marked[1 + sizeof(IdText)] = "'";
  IdText plain = id_format(id);
  memcpy(marked + 1, plain.text, sizeof plain.text);
  const char *rest = plain.text + strspn(plain.text, "0123456789");
  rest += *rest == 'e' ? 1 + strspn(rest + 1, "0123456789") : 0;
  put_text(writer, name, !id ? NULL : writer->form == AS_CSV && !*rest ? marked : plain.text);
}

// Spreadsheets read the plain form as a date, but not ISO 8601. Both are UTC.
static void put_date(Writer *writer, const char *name, const char *heading, int64_t instant_ms) {
  if (writer->form == AS_JSON)
    put_text(writer, name, instant_ms ? date_format_iso(instant_ms).text : NULL);
  else
    put_text(writer, heading, instant_ms ? date_format(instant_ms).text : NULL);
}

static void put_columns(Writer *writer, const AttemptListing *listing) {
  const AttemptResult *result = &listing->attempt.result;
  bool over = result->outcome[0];
  put_id(writer, "attempt", listing->attempt.id);
  put_text(writer, "challenge", listing->challenge);
  put_text(writer, "window", listing->window);
  put_text(writer, "player", listing->attempt.player);
  put_text(writer, "name", listing->attempt.name);
  put_text(writer, "outcome", over ? result->outcome : "running");
  put_number(writer, "score", over, result->score, json_integer);
  put_number(writer, "seconds", over, result->ranking_ns, json_seconds);
  put_flag(writer, "best", listing->best);
  put_flag(writer, "ranked", listing->ranked);
  put_date(writer, "started", "startedUTC", listing->started_ms);
  put_date(writer, "finished", "finishedUTC", listing->finished_ms);
  put_number(writer, "rawSeconds", over, result->raw_ns, json_seconds);
  put_number(writer, "lagCreditSeconds", over, result->lag_credit_ns, json_seconds);
  put_number(writer, "extraSeconds", true, listing->attempt.extra_ns, json_seconds);
  put_number(writer, "simulationSeconds", over, result->simulation_ns, json_seconds);
  put_number(writer, "activeSeconds", over, result->active_ns, json_seconds);
  put_number(writer, "wallSeconds", over, result->wall_ns, json_seconds);
  put_number(writer, "droppedSeconds", over, result->dropped_ns, json_seconds);
  put_number(writer, "outageSeconds", over, result->outage_ns, json_seconds);
  put_id(writer, "session", listing->session);
  put_number(writer, "round", true, listing->ordinal, json_integer);
  put_number(writer, "seat", true, listing->seat, json_integer);
  put_id(writer, "heat", listing->heat);
}

static void put_line(Writer *writer, const AttemptListing *listing) {
  Buffer *out = &writer->part->text;
  if (writer->form != AS_JSON) {
    put_columns(writer, listing);
    out->length--; // the last comma
    buffer_add_text(out, "\r\n");
    return;
  }
  json_open_object(out, NULL);
  put_columns(writer, listing);
  const char *details = listing->attempt.result.details;
  if (details)
    json_raw(out, "details", details, strlen(details));
  json_close_object(out);
  buffer_add_byte(out, '\n');
}

static void visit(void *context, const AttemptListing *listing) {
  Writer *writer = context;
  put_line(writer, listing);
  writer->part->next = listing->key;
  writer->count++;
}

bool export_part(Sql *sql, const Export *export, ExportPart *part) {
  part->text.length = 0;
  part->next = export->after;
  Writer writer = {AS_HEADINGS, part};
  if (export->format == EXPORT_CSV && !export->after) {
    // Without the byte-order mark, Excel does not take the file as UTF-8.
    buffer_add_text(&part->text, "\xef\xbb\xbf");
    put_line(&writer, &(AttemptListing){0});
  }
  writer.form = export->format == EXPORT_CSV ? AS_CSV : AS_JSON;
  bool listed;
  do {
    AttemptQuery query = {export->challenge, export->window, .after = part->next,
                          .limit = ATTEMPTS_IN_A_QUERY};
    writer.count = 0;
    listed = attempts_list(sql, &query, visit, &writer);
    part->last = writer.count < ATTEMPTS_IN_A_QUERY;
  } while (!part->last && part->text.length < PART_BYTES);
  buffer_free(&writer.number);
  return listed;
}

bool export_format_parse(const char *text, ExportFormat *format, Failure *failure) {
  *format = text && strcasecmp(text, "jsonl") == 0 ? EXPORT_JSON_LINES : EXPORT_CSV;
  return !text || *format == EXPORT_JSON_LINES || strcasecmp(text, "csv") == 0 ||
         FAIL(failure, ERROR_BAD_FIELD, "the format must be csv or jsonl, not \"%.40s\"", text);
}
