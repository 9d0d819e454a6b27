// Streams an export: one read job for each part, and only when the peer can take it.
#include <stdlib.h>

#include "contest/export.h"
#include "net/host_reports.h"
#include "proto/memory.h"

typedef struct {
  StoreJob job;
  HostCall *call;
  Export export;
  ExportPart part;
} Stream;

static bool read_part(StoreJob *job, Sql *sql) {
  Stream *stream = (Stream *)job;
  return export_part(sql, &stream->export, &stream->part);
}

static void pass_on(Stream *stream, StreamState state) {
  Request *request = stream->call->request;
  Buffer text = stream->part.text;
  stream->part.text = (Buffer){0};
  stream->export.after = stream->part.next;
  if (state == STREAM_BROKEN)
    buffer_free(&text);
  if (state != STREAM_MORE) {
    host_free(stream->call);
    free(stream);
  }
  stream_part(request, &text, state);
}

static void after_part(StoreJob *job) {
  Stream *stream = (Stream *)job;
  pass_on(stream, job->failure.code ? STREAM_BROKEN : stream->part.last ? STREAM_END : STREAM_MORE);
}

static void on_room(void *context, bool gone) {
  Stream *stream = context;
  if (gone)
    pass_on(stream, STREAM_BROKEN);
  else
    contest_submit(request_hall(stream->call->request), &stream->job);
}

void host_export(HostCall *call) {
  Export export = {.challenge = call->texts[FIELD_CHALLENGE], .window = call->texts[FIELD_WINDOW]};
  if (!export_format_parse(call->texts[FIELD_FORMAT], &export.format, &call->refusal)) {
    host_answer(call);
    return;
  }
  Stream *stream = memory_zeroed(sizeof *stream);
  *stream = (Stream){{.mode = STORE_READ, .run = read_part, .done = after_part}, call, export};
  respond_stream(call->request,
                 export.format == EXPORT_CSV ? "text/csv; charset=utf-8" : "application/x-ndjson",
                 on_room, stream);
}
