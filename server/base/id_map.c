#include "base/id_map.h"

#include <stdlib.h>

#include "proto/memory.h"

static size_t home_of(const IdMap *map, Id id) {
  return (size_t)((uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

static struct IdSlot *slot_of(const IdMap *map, Id id) {
  size_t i = home_of(map, id);
  while (map->slots[i].id && map->slots[i].id != id)
    i = (i + 1) & (map->capacity - 1);
  return &map->slots[i];
}

void *id_map_get(const IdMap *map, Id id) {
  return map->capacity ? slot_of(map, id)->value : NULL;
}

void id_map_prefetch(const IdMap *map, Id id) {
  if (map->capacity)
    memory_prefetch(&map->slots[home_of(map, id)], 1);
}

void id_map_put(IdMap *map, Id id, void *value) {
  if (2 * (map->count + 1) > map->capacity) {
    IdMap old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = memory_zeroed(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
      if (old.slots[i].id)
        *slot_of(map, old.slots[i].id) = old.slots[i];
    }
    free(old.slots);
  }
  *slot_of(map, id) = (struct IdSlot){id, value};
  map->count++;
}

void id_map_remove(IdMap *map, Id id) {
  if (!id_map_get(map, id))
    return;
  size_t mask = map->capacity - 1, hole = (size_t)(slot_of(map, id) - map->slots);
  // Moves back each later slot that a search could no longer reach across the hole.
  for (size_t i = (hole + 1) & mask; map->slots[i].id; i = (i + 1) & mask) {
    if (((i - home_of(map, map->slots[i].id)) & mask) >= ((i - hole) & mask)) {
      map->slots[hole] = map->slots[i];
      hole = i;
    }
  }
  map->slots[hole] = (struct IdSlot){0};
  map->count--;
}

void id_map_each(IdMap *map, void (*visit)(void *value, void *context), void *context) {
  size_t count = 0;
  Id *ids = memory_zeroed(map->count * sizeof *ids);
  for (size_t i = 0; i < map->capacity; i++) {
    if (map->slots[i].id)
      ids[count++] = map->slots[i].id;
  }
  for (size_t i = 0; i < count; i++) {
    void *value = id_map_get(map, ids[i]);
    if (value)
      visit(value, context);
  }
  free(ids);
}

void id_map_free(IdMap *map) {
  free(map->slots);
  *map = (IdMap){0};
}
