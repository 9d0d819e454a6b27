// Matches Lua patterns, and charges for each step. Lua's own matcher cannot be interrupted, and
// takes minutes over some short patterns.
#pragma once

#include <lua.h>
#include <stddef.h>

enum { MAX_CAPTURES = 32, CAPTURE_OPEN = -1, CAPTURE_POSITION = -2 };

typedef struct {
  const char *start;
  ptrdiff_t length;
} Capture;

typedef struct {
  lua_State *lua;
  const char *text, *text_end, *pattern, *pattern_end;
  int depth, capture_count;
  Capture captures[MAX_CAPTURES];
} Matcher;

// Returns the end of a match that begins exactly at `at`, or NULL. A bad pattern is a Lua error.
const char *matcher_run(Matcher *matcher, const char *at);
