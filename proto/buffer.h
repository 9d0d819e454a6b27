// Growing bytes. `(Buffer){0}` is empty; its owner calls buffer_free.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct {
  char *bytes;
  size_t length, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

// Returns room for `extra` bytes after the end, without changing the length.
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
  if (!buffer->bytes || buffer->capacity - buffer->length < extra)
    buffer_grow(buffer, extra);
  return buffer->bytes + buffer->length;
}

static inline void buffer_add(Buffer *buffer, const void *bytes, size_t length) {
  if (length)
    memcpy(buffer_reserve(buffer, length), bytes, length);
  buffer->length += length;
}

static inline void buffer_add_byte(Buffer *buffer, char byte) {
  *buffer_reserve(buffer, 1) = byte;
  buffer->length++;
}

static inline void buffer_add_text(Buffer *buffer, const char *text) {
  buffer_add(buffer, text, strlen(text));
}

__attribute__((format(printf, 2, 3))) void buffer_printf(Buffer *buffer, const char *format, ...);
// Replaces the contents, keeping little spare room.
void buffer_copy(Buffer *buffer, const Buffer *from);
// The contents as a C string, valid until the buffer changes.
char *buffer_text(Buffer *buffer);
void buffer_free(Buffer *buffer);
