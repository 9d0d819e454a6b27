#include "proto/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/memory.h"

void buffer_grow(Buffer *buffer, size_t extra) {
  size_t needed = buffer->length + extra;
  buffer->capacity = needed + needed / 2 + 32;
  buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0)
    abort();
  buffer_add(buffer, text, (size_t)length);
  free(text);
}

void buffer_copy(Buffer *buffer, const Buffer *from) {
  if (buffer->capacity < from->length) {
    buffer->capacity = from->length;
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
  }
  buffer->length = 0;
  buffer_add(buffer, from->bytes, from->length);
}

char *buffer_text(Buffer *buffer) {
  *buffer_reserve(buffer, 1) = '\0';
  return buffer->bytes;
}

void buffer_free(Buffer *buffer) {
  free(buffer->bytes);
  *buffer = (Buffer){0};
}
