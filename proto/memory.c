#include "proto/memory.h"

#include <stdlib.h>
#include <string.h>

static void *or_abort(void *block) {
  if (!block)
    abort();
  return block;
}

void *memory_zeroed(size_t size) {
  return or_abort(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t size) {
  return or_abort(realloc(block, size ? size : 1));
}

void *memory_copy(const void *bytes, size_t size) {
  char *copy = or_abort(malloc(size + 1));
  if (size)
    memcpy(copy, bytes, size);
  copy[size] = '\0';
  return copy;
}

char *string_copy(const char *text) {
  return text ? memory_copy(text, strlen(text)) : NULL;
}
