// How a view lies in memory, for view.c and view_diff.c. A node is its kind (1 byte), the size of
// its key with the NUL (1 byte, less one), the key, and a payload: a double; a Track; or a 4-byte
// size and that many bytes for text, objects and arrays. The root's members lie one after another.
#pragma once

#include "core/view.h"

typedef enum {
  NODE_NULL,
  NODE_FALSE,
  NODE_TRUE,
  NODE_NUMBER,
  NODE_TRACK,
  NODE_TEXT, // from here on, payloads are sized
  NODE_ARRAY,
  NODE_OBJECT
} NodeKind;

enum { NODE_HEAD_BYTES = 2 };
typedef uint32_t NodeSize;

// Writes the members that a track has on the wire.
void view_track_members(View *view, const Track *track);
