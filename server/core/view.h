// What one viewer sees: a JSON object that a game writes member by member. The engine keeps the
// last one sent, and sends the difference (view_diff.h).
#pragma once

#include "core/track.h"
#include "proto/buffer.h"
#include "proto/limits.h"

// Owned by the engine and reused from view to view. `(View){0}` is ready for view_reset.
typedef struct View {
  Buffer nodes;
  const Readings *plain; // if set, tracks are written as their values at these readings
  uint32_t open[LIMIT_JSON_DEPTH];
  int depth;
  const char *fault; // the first limit that was passed; later writes are ignored
} View;

// For games. `key` is NULL inside an array. A member must not be written twice. An array is sent
// whole when any of it changes, so keep things that come and go in an object, under ids.
void view_open_object(View *view, const char *key);
void view_open_array(View *view, const char *key);
void view_close(View *view);
// NaN and infinities are null. In an object, null is the same as leaving the member out.
void view_number(View *view, const char *key, double value);
void view_bool(View *view, const char *key, bool value);
void view_null(View *view, const char *key);
void view_text(View *view, const char *key, const char *text);
void view_track(View *view, const char *key, const Track *track);
// An id as a key, valid until the end of the calling statement.
#define VIEW_ID(id) (view_id_key(id).text)
typedef struct {
  char text[11];
} ViewIdKey;
ViewIdKey view_id_key(uint32_t id);

// For the engine.
void view_reset(View *view, const Readings *plain);
void view_free(View *view);
