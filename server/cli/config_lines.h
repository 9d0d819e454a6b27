// A config file's syntax: its headings and `key = value` lines, not yet understood.
#pragma once

#include <stddef.h>

#include "proto/errors.h"

typedef struct {
  int number;
  char *key;   // or what stands between a heading's brackets
  char *value; // without quotes or comment; NULL for a heading
} Line;

typedef struct {
  const char *path; // NULL for the demo
  Line *lines;
  size_t count;
} Lines;

// Fills in `lines`, whose `path` is set. Call lines_free whether or not it worked.
bool lines_parse(Lines *lines, const char *bytes, size_t length, Failure *failure);
void lines_free(Lines *lines);

// Sets "FILE:LINE: cause". The old message may be an argument.
__attribute__((format(printf, 4, 5))) void lines_blame(const Lines *lines, int number,
                                                       Failure *failure, const char *format, ...);
#define FAIL_AT(...) (lines_blame(__VA_ARGS__), false)

#define DEMO_FOLDER "demo/"
#define DEMO_CONFIG DEMO_FOLDER "tickd.ini"
