// Every attempt as CSV or JSON Lines, a part at a time, for `tickd export` and the admin API.
#pragma once

#include "proto/buffer.h"
#include "store/store.h"

typedef enum { EXPORT_CSV, EXPORT_JSON_LINES } ExportFormat;

typedef struct {
  ExportFormat format;
  const char *challenge, *window; // NULL for all; a window needs a challenge
  int64_t after;                  // 0, and then each part's `next`
} Export;

// The caller frees `text`.
typedef struct {
  Buffer text;
  int64_t next;
  bool last;
} ExportPart;

// "csv" (also for NULL) or "jsonl".
bool export_format_parse(const char *text, ExportFormat *format, Failure *failure);
// Sets `part` to the next attempts, about 512 KiB of them. Returns false only if SQL failed.
bool export_part(Sql *sql, const Export *export, ExportPart *part);
