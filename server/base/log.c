#include "base/log.h"

#include <stdio.h>

#include "proto/json.h"

void log_write(LogLevel level, const char *const *event_and_pairs) {
  static const char *const level_names[] = {"info", "warning", "error"};
  Buffer line = {0};
  json_open_object(&line, NULL);
  json_text(&line, "level", level_names[level]);
  json_text(&line, "event", event_and_pairs[0]);
  for (const char *const *pair = event_and_pairs + 1; pair[0]; pair += 2)
    json_text(&line, pair[0], pair[1]);
  json_close_object(&line);
  buffer_add_byte(&line, '\n');
  fwrite(line.bytes, 1, line.length, stderr);
  buffer_free(&line);
}
