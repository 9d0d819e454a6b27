// Allocation that cannot fail. Everything a client can grow has a limit, so running out of memory
// is a crash, from which the journal recovers.
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

__attribute__((returns_nonnull)) void *memory_zeroed(size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t size);
// The copy has a NUL after its `size` bytes.
__attribute__((returns_nonnull)) void *memory_copy(const void *bytes, size_t size);
// Starts to fetch what is about to be read. Thousands of sessions do not stay in the cache.
static inline void memory_prefetch(const void *bytes, size_t size) {
  for (size_t offset = 0; bytes && offset < size; offset += 64)
    __builtin_prefetch((const char *)bytes + offset);
  __asm__ volatile(""); // or GCC drops calls to a function that does nothing else
}
// NULL stays NULL.
char *string_copy(const char *text);
