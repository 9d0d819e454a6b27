// The daemon's log: one JSON object a line on standard error, so users' text stays text.
#pragma once

#include <stddef.h>

typedef enum { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR } LogLevel;

// LOG(LOG_LEVEL_ERROR, "storage_failed", "cause", text, ...): an event, then keys and texts.
#define LOG(level, ...) log_write(level, (const char *const[]){__VA_ARGS__, NULL})
void log_write(LogLevel level, const char *const *event_and_pairs);
