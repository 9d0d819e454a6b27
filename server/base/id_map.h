// A hash table from ids, which are never 0, to pointers that it does not own.
#pragma once

#include <stddef.h>

#include "proto/ids.h"

// `(IdMap){0}` is empty.
typedef struct {
  struct IdSlot {
    Id id;
    void *value;
  } * slots;
  size_t count, capacity;
} IdMap;

void *id_map_get(const IdMap *map, Id id);
// A hint that the id is about to be looked up.
void id_map_prefetch(const IdMap *map, Id id);
// The id must be new.
void id_map_put(IdMap *map, Id id, void *value);
void id_map_remove(IdMap *map, Id id);
// Calls `visit` for each value there now. It may add and remove; a value removed before its turn is
// skipped.
void id_map_each(IdMap *map, void (*visit)(void *value, void *context), void *context);
void id_map_free(IdMap *map);
