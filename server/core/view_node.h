// How a view lies in memory, for view.c and view_diff.c. A node is its kind (1 byte), the size of
// its key with the NUL (1 byte, less one), the key, and a payload: 8 bytes for a number; a 4-byte
// size and that many bytes for text, objects and arrays. The root's members lie one after another.
#pragma once

#include <stdint.h>

typedef enum {
  NODE_NULL,
  NODE_FALSE,
  NODE_TRUE,
  NODE_NUMBER,
  NODE_TEXT, // from here on, payloads are sized
  NODE_ARRAY,
  NODE_OBJECT
} NodeKind;

enum { NODE_HEAD_BYTES = 2 };
typedef uint32_t NodeSize;
